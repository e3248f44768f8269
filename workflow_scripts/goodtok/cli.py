"""The goodtok command."""

import atexit
import gc
import io
import json
import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from goodtok.cluster import dispatch
from goodtok.cluster.notes import SUPERVISOR, Interrupted, leave_note
from goodtok.commands.guard import guarded
from goodtok.commands.protected import refuse_part_of_another
from goodtok.errors import InputError
from goodtok.progress import BRIEF, CLEAR_LINE
from goodtok.study.training_logs import restore_log
from goodtok.version import __version__

log = logging.getLogger("goodtok")

# In the order of the help.
COMMAND_MODULES = (
    *("starters", "study", "status", "evaluation", "preflight", "models", "measuring", "tokenizers"),
    *("tasks", "sources", "corpus", "training", "artifacts"),
)
# A command is looked for in these first, since their jobs are short and they import little.
QUICK_MODULES = ("measuring", "tokenizers", "corpus")
OPTIONS_WITH_VALUES = ("--log", "--stamp")


@cache
def _commands_of(module: str) -> typer.Typer:
    own: typer.Typer = import_module(f"goodtok.commands.{module}").app
    for command in own.registered_commands:
        command.callback = command.callback and guarded(command.callback)
    return own


def app_of(modules: Sequence[str] = COMMAND_MODULES) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(start_logging)
    for module in modules:
        app.add_typer(_commands_of(module))
    return app


def _modules_for(arguments: list[str]) -> Sequence[str]:
    """Only that of the command, since setting up all of them takes longer than many a job."""
    while arguments[:1] and arguments[0] in OPTIONS_WITH_VALUES:
        arguments = arguments[2:]
    for module in (*QUICK_MODULES, *COMMAND_MODULES):
        names = (
            one.name or one.callback.__name__
            for one in _commands_of(module).registered_commands
            if one.callback
        )
        if arguments[:1] and any(name.replace("_", "-") == arguments[0] for name in names):
            return [module]
    return COMMAND_MODULES


def _print_version(asked: bool) -> None:
    if asked:
        print(f"goodtok {__version__}")
        raise typer.Exit


def start_logging(
    context: typer.Context,
    log_file: Annotated[
        Path | None, typer.Option("--log", help="Write progress here, not to stderr.")
    ] = None,
    stamp: Annotated[str | None, typer.Option(hidden=True)] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it, and exit.")
    ] = False,
) -> None:
    """Find out which tokenizer suits your language, or rebuild "How Good is Your Tokenizer?" (Rust et al.).

    Start with compare, trial, design, adapt or init. Leave the steps of the workflow to run.
    """
    log.setLevel(logging.INFO)
    terminal = logging.StreamHandler()
    if BRIEF in os.environ and sys.stderr.isatty():
        terminal.setFormatter(logging.Formatter(f"{CLEAR_LINE}%(message)s"))
    log.handlers = [terminal]
    if log_file:
        refuse_part_of_another(log_file, "--log")
        terminal.setLevel(logging.WARNING)
        log_file.parent.mkdir(parents=True, exist_ok=True)
        files = [log_file]
        if SUPERVISOR in os.environ:
            dispatch.begin_own(log_file)
            if context.invoked_subcommand in ("pretrain", "finetune"):
                files.append(restore_log(log_file))
        for file in files:
            handler = logging.FileHandler(file, encoding="utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            log.addHandler(handler)
    if stamp:
        from goodtok.study.stamps import write_stamp

        write_stamp(json.loads(stamp))


def collect_rarely() -> None:
    """Collecting while torch is imported, and once more at exit, takes a third of a short job's time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app_of(_modules_for(sys.argv[1:]))(prog_name="goodtok")
    except SystemExit as end:  # Typer ends every command so, also after Ctrl-C.
        is_stopped = end.code == 128 + signal.SIGINT
        dispatch.end_own(None if is_stopped or not end.code else f"exit status {end.code}", is_stopped)
        raise
    except (InputError, OSError) as error:
        log.error("goodtok: %s", error)
        is_stopped = isinstance(error, Interrupted)
        dispatch.end_own(None if is_stopped else str(error), is_stopped)
        if isinstance(error, InputError):
            leave_note(error)
        sys.exit(1)
    except Exception as error:
        log.exception("goodtok failed")
        dispatch.end_own("".join(traceback.format_exception_only(error)).strip())
        sys.exit(1)

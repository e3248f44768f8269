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
from pathlib import Path
from typing import Annotated

import typer

from goodtok.cluster import dispatch
from goodtok.cluster.notes import SUPERVISOR, Interrupted, leave_note
from goodtok.commands import (
    artifacts,
    corpus,
    evaluation,
    measuring,
    models,
    preflight,
    sources,
    starters,
    status,
    study,
    tasks,
    tokenizers,
    training,
)
from goodtok.commands.guard import guarded
from goodtok.commands.protected import refuse_part_of_another
from goodtok.errors import InputError
from goodtok.progress import BRIEF, CLEAR_LINE
from goodtok.study.training_logs import restore_log
from goodtok.version import __version__

log = logging.getLogger("goodtok")

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
COMMAND_MODULES = (
    starters,
    study,
    status,
    evaluation,
    preflight,
    models,
    measuring,
    tokenizers,
    tasks,
    sources,
    corpus,
    training,
    artifacts,
)
for module in COMMAND_MODULES:
    for command in module.app.registered_commands:
        command.callback = command.callback and guarded(command.callback)
    app.add_typer(module.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"goodtok {__version__}")
        raise typer.Exit


@app.callback()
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

    Start with compare, trial or init. The steps of the workflow are those that run starts for you.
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
        app(prog_name="goodtok")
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

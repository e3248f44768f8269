"""Commands for a whole study, in its folder."""

import json
import sys
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from goodtok.commands.options import STEPS, ConfigFiles, Json, Output, States, json_value
from goodtok.commands.traps import refuse_slips
from goodtok.errors import InputError, unknown
from goodtok.installation import run_workflow
from goodtok.paths import STATES
from goodtok.study.config import SHARED_FILES, config_files, load_config, merged_config, parse_config
from goodtok.study.grid import Grid

app = typer.Typer()

# Snakemake's own options that ask for its messages count too.
FULL_OUTPUT = {"--full-output", "--verbose", "--printshellcmds", "-p", "--quiet", "-q", "--show-failed-logs"}
RUN_HELP = """\
goodtok run [TARGET...] --cores N [--full-output] [--submit] [Snakemake's options]

  --full-output  Show all of Snakemake's messages, in place of the progress by stage.
  --submit       Run Snakemake itself as a SLURM job.
"""


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False
)
def run() -> None:
    """Run the workflow in the current folder. Takes Snakemake's arguments, --full-output and --submit."""
    # As typed: parsing would drop a --, which Snakemake needs between --config and targets.
    typed = sys.argv[sys.argv.index("run") + 1 :]
    arguments = [word for word in typed if word not in ("--submit", "--full-output")]
    refuse_slips(arguments)
    if {"--help", "-h"} & {*typed}:
        print(RUN_HELP, flush=True)
    if "--submit" not in typed:
        run_workflow(arguments, brief=not FULL_OUTPUT & {*typed})
    from goodtok.commands.submit import submit_workflow

    print(submit_workflow(arguments))


@app.command()
def clean(
    delete: Annotated[bool, typer.Option("--delete", help="Remove them.")] = False,
    states: States = Path(STATES),
) -> None:
    """List the training states that newer ones have replaced, with their sizes."""
    from goodtok.training.cleaning import remove_state, stale_states

    if not states.is_dir():
        raise typer.BadParameter(f"there is no {states}; run this in a study's folder")
    sizes = []
    for state in list(stale_states(states)):
        in_use = delete and not remove_state(state.folder)
        if not in_use:
            sizes.append(state.size)
        size = tqdm.format_sizeof(state.size, "B")
        print(f"{size:>8}  {state.folder}  {'in use, kept' if in_use else state.description}")
    if sizes:
        advice = "removed" if delete else "--delete removes them"
        print(f"{len(sizes)} stale states hold {tqdm.format_sizeof(sum(sizes), 'B')}; {advice}.")
    else:
        print("Nothing to remove.")


@app.command()
def upgrade(
    redo: Annotated[
        bool, typer.Option("--redo", help="Let the next run make its results again, without those faults.")
    ] = False,
    directory: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="The study's folder.")
    ] = Path(),
) -> None:
    """Say which faults of an older release this study's results rest on."""
    from goodtok.study.old_faults import fault_notice
    from goodtok.study.recorded import recorded_config
    from goodtok.study.upgrade import older_languages, stop_keeping

    with chdir(directory):
        if not Path("results").is_dir():
            raise InputError(
                f"{Path.cwd()} has no results; run this in a study's folder, or give --directory"
            )
        grid = Grid(parse_config(recorded_config().merged))
        if not older_languages(grid):
            print("This study keeps no result of an older release.")
        elif redo:
            stop_keeping(grid)
            print("Now give your usual command. It trains again wherever the corrected data differs.")
        else:
            print(fault_notice(grid) or "No result of this study's selection rests on a known fault.")


@app.command()
def pack(
    output: Annotated[Path, typer.Option(help="The zip file to write.")],
    extras: Annotated[
        list[str] | None, typer.Option("--with", help="predictions or weights; give it twice for both.")
    ] = None,
    licence: Annotated[
        str, typer.Option(help="Of the pack, such as CC-BY-4.0.")
    ] = "Not stated. Its inputs have their own.",
    configfile: Annotated[
        list[Path] | None, typer.Option(help="Without these, the config is that of the last run.")
    ] = None,
    config: Annotated[
        str | None, typer.Option(metavar="JSON", help="Settings that overrule the files.")
    ] = None,
    only_own_tokenizers: Annotated[
        bool, typer.Option("--only-own-tokenizers", help="Leave out those copied from a checkpoint.")
    ] = False,
) -> None:
    """Write the finished results of the study in this folder to one small file."""
    from goodtok.packs.contents import EXTRAS
    from goodtok.packs.packing import write_pack
    from goodtok.study.recorded import recorded_config

    chosen = [name.strip().lower() for names in extras or () for name in names.split(",")]
    if wrong := next((name for name in chosen if name not in EXTRAS), None):
        raise InputError(f"--with: {unknown('extra', wrong, EXTRAS)}")
    if output.suffix.lower() != ".zip":
        raise InputError(f"--output {output}: a pack is a zip file, so its name must end in .zip")
    if configfile or config:
        last = recorded_config()
        shared = {SHARED_FILES: last.command_line.get(SHARED_FILES, [])}
        files = configfile or map(Path, last.files)
        merged = merged_config(config_files(files), shared | json_value(config or "{}"))
    else:
        merged = recorded_config().merged
    summary = write_pack(merged, output, chosen, licence, only_own_tokenizers)
    print(f"Wrote {output}, {tqdm.format_sizeof(output.stat().st_size, 'B')}. {summary}")


@app.command()
def unpack(
    packs: list[Path],
    into: Annotated[Path, typer.Option(help="A new folder, or a study to add the results to.")],
) -> None:
    """Make a study from one or several packs."""
    from goodtok.packs import unpacking

    print(unpacking.unpack(packs, into))


@app.command(rich_help_panel=STEPS)
def plan(configfile: ConfigFiles, config: Json = "{}", output: Output = None) -> None:
    """Estimate the jobs, hours and disk of the selection, say what is done, and list the downloads."""
    from goodtok.artifacts.plan import write_plan

    print(write_plan(Grid(load_config(configfile, json.loads(config))), output))

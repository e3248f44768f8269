"""Commands for a whole study, in its folder."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from goodtok.commands.options import STEPS, ConfigFiles, Json, Output, States
from goodtok.files import text_output
from goodtok.installation import run_workflow, start_study
from goodtok.paths import STATES
from goodtok.study.config import load_config
from goodtok.study.grid import Grid

app = typer.Typer()


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False
)
def run() -> None:
    """Run the workflow in the current folder. Takes Snakemake's arguments."""
    # As typed: parsing would drop a --, which Snakemake needs between --config and targets.
    run_workflow(sys.argv[sys.argv.index("run") + 1 :])


@app.command()
def init(
    folder: Annotated[Path, typer.Argument()] = Path(),
    demo: Annotated[bool, typer.Option("--demo", help="The demo's config and data.")] = False,
) -> None:
    """Write a starting config, which every run in that folder reads."""
    config, *_ = start_study(folder, "demo" if demo else "starter")
    print(f"Wrote {config}. In that folder, run: goodtok run {'' if demo else 'plan '}--cores 2")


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
        sizes += [] if in_use else [state.size]
        size = tqdm.format_sizeof(state.size, "B")
        print(f"{size:>8}  {state.folder}  {'in use, kept' if in_use else state.description}")
    advice = "; removed" if delete else "; --delete removes them"
    print(
        f"{len(sizes)} stale states hold {tqdm.format_sizeof(sum(sizes), 'B')}{advice}."
        if sizes
        else "Nothing to remove."
    )


@app.command(rich_help_panel=STEPS)
def plan(configfile: ConfigFiles, config: Json = "{}", output: Output = None) -> None:
    """Estimate the jobs, hours and disk of the selection, and say what is done."""
    from goodtok.artifacts.plan import plan_page

    page = plan_page(Grid(load_config(configfile, json.loads(config))))
    with text_output(output) as file:
        file.write(page)
    if output:
        print(page)

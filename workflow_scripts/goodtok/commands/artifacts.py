"""Commands that gather a study's results. Run them in the study's folder."""

import json
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, ConfigFiles, Json, PathOption, settings
from goodtok.study.config import load_config
from goodtok.study.grid import Grid
from goodtok.study.rows import look_up

app = typer.Typer()

SpecJson = Annotated[
    str, typer.Option("--spec", metavar="JSON", help="What to show, as the rule gives it; - reads stdin.")
]
Stem = Annotated[Path, typer.Option(help="The path of the files to write, without their ending.")]
Name = Annotated[str, typer.Argument(help="Its path under results/ without an ending, as in tables/table2.")]


@app.command(rich_help_panel=STEPS)
def artifact(name: Name, spec: SpecJson, output: Stem) -> None:
    """Write a table, a figure, a page, or the CSV of all scores or tokenizer metrics."""
    from goodtok.artifacts.registry import BY_PATH

    chosen = look_up(BY_PATH, name, "artifact", "NAME")
    chosen.write(settings(chosen.spec_class, spec), output)


@app.command(rich_help_panel=STEPS)
def snapshot(configfile: ConfigFiles, output: PathOption, config: Json = "{}") -> None:
    """Make every table and figure from the runs finished so far."""
    from goodtok.artifacts.snapshot import write_snapshot

    write_snapshot(Grid(load_config(configfile, json.loads(config))), output)

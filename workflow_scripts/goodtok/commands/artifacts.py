"""Commands that gather a study's results. Run them in the study's folder."""

import json
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, ConfigFiles, Json, Output, PathOption, settings
from goodtok.study.config import load_config
from goodtok.study.grid import Grid
from goodtok.study.rows import look_up

app = typer.Typer()

SpecJson = Annotated[
    str, typer.Option("--spec", metavar="JSON", help="What to show, as the rule gives it; - reads stdin.")
]
Stem = Annotated[Path, typer.Option(help="The path of the files to write, without their ending.")]
Kind = Annotated[str, typer.Option(help="The class of the spec.")]


@app.command(rich_help_panel=STEPS)
def export_scores(spec: SpecJson, output: Output = None) -> None:
    """Combine the seeds of each cell into one CSV."""
    from goodtok.artifacts import exports

    exports.export_scores(settings(exports.AllScoresSpec, spec), output)


@app.command(rich_help_panel=STEPS)
def export_tokenizer_metrics(spec: SpecJson, output: Output = None) -> None:
    """Gather tokenizer metrics into one CSV."""
    from goodtok.artifacts import exports
    from goodtok.artifacts.specs import TokenizerMetricsSpec

    exports.export_tokenizer_metrics(settings(TokenizerMetricsSpec, spec), output)


@app.command(rich_help_panel=STEPS)
def table(spec: SpecJson, output: Stem, kind: Kind = "TableSpec") -> None:
    """Write a table as CSV, Markdown, LaTeX and HTML."""
    from goodtok.artifacts.registry import ARTIFACTS, write_artifact

    kinds = {artifact.spec_class.__name__: artifact.spec_class for artifact in ARTIFACTS}
    write_artifact(settings(look_up(kinds, kind, "kind", "--kind"), spec), output)


@app.command(rich_help_panel=STEPS)
def figure(spec: SpecJson, output: Stem, kind: Kind = "BarsSpec") -> None:
    """Draw a figure as PDF and PNG, with its values as CSV."""
    table(spec, output, kind)


@app.command(rich_help_panel=STEPS)
def snapshot(configfile: ConfigFiles, output: PathOption, config: Json = "{}") -> None:
    """Make every table and figure from the runs finished so far."""
    from goodtok.artifacts.snapshot import write_snapshot

    write_snapshot(Grid(load_config(configfile, json.loads(config))), output)

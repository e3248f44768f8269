"""Commands that gather a study's results. Run them in the study's folder."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.artifacts import exports
from goodtok.artifacts.score_table import write_score_table
from goodtok.commands.options import STEPS, Output, settings
from goodtok.study.artifacts import BarsSpec, ScoresSpec, TableSpec, TokenizerMetricsSpec

app = typer.Typer()

SpecJson = Annotated[str, typer.Option("--spec", metavar="JSON", help="What to show, as the rule gives it.")]
Stem = Annotated[Path, typer.Option(help="The path of the files to write, without their ending.")]


@app.command(rich_help_panel=STEPS)
def export_scores(spec: SpecJson, output: Output = None) -> None:
    """Combine the seeds of each cell into one CSV."""
    exports.export_scores(settings(ScoresSpec, spec), output)


@app.command(rich_help_panel=STEPS)
def export_tokenizer_metrics(spec: SpecJson, output: Output = None) -> None:
    """Gather tokenizer metrics into one CSV."""
    exports.export_tokenizer_metrics(settings(TokenizerMetricsSpec, spec), output)


@app.command(rich_help_panel=STEPS)
def table(spec: SpecJson, output: Stem) -> None:
    """Write a table of scores as CSV, Markdown and LaTeX."""
    write_score_table(settings(TableSpec, spec), output)


@app.command(rich_help_panel=STEPS)
def figure(spec: SpecJson, output: Stem) -> None:
    """Draw a figure as PDF and PNG, with its values as CSV."""
    from goodtok.artifacts.tokenizer_bars import draw_tokenizer_bars

    draw_tokenizer_bars(settings(BarsSpec, spec), output)

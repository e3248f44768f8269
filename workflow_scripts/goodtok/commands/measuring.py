"""Commands that measure and compare tokenizers."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from goodtok import api
from goodtok.commands.mixtures import files_and_mixing
from goodtok.commands.options import AsInPaper, Field, Lowercase, Output, Sources, Weights, label_and_name
from goodtok.errors import InputError
from goodtok.files import write_json

app = typer.Typer()


@app.command()
def measure(
    files: Annotated[list[Path], typer.Argument(help="CoNLL-U files or their folders, which are pooled.")],
    tokenizer: Annotated[
        str,
        typer.Option(
            help="A name on the hub, a folder, or a tokenizer.json, vocab.txt, .model or .tiktoken file."
        ),
    ],
    lowercase: Lowercase = None,
    as_in_paper: AsInPaper = False,
    output: Output = None,
) -> None:
    """Measure fertility, continued words, unknowns and sentence lengths on treebanks."""
    write_json(output, api.measure(files, tokenizer, lowercase=lowercase, as_in_paper=as_in_paper))


@app.command()
def compare(
    sources: Sources,
    tokenizer: Annotated[
        list[str],
        typer.Option("--tokenizer", "-t", help="As for measure, or LABEL=that. Give it for each one."),
    ],
    weight: Weights = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Also show the cost to a model of so many weights, such as 7B."),
    ] = None,
    parallel: Annotated[
        list[Path] | None,
        typer.Option(help="A translation. One file against several gives each language's cost."),
    ] = None,
    worst: Annotated[int, typer.Option(min=0, help="How many of the worst split words to list.")] = 5,
    encoding: str = "utf-8",
    field: Field = None,
    figure: Annotated[Path | None, typer.Option(help="Also draw this, as PDF, PNG and CSV.")] = None,
    output: Annotated[Path | None, typer.Option(help="Write a .md, .csv, .json, .tex or .html file.")] = None,
) -> None:
    """Compare tokenizers on your text, without any training."""
    from goodtok.artifacts.compare import check_ending, draw_comparison, figure_stem, write_comparison
    from goodtok.artifacts.compare_tables import caveats

    check_ending(output)
    stem = figure and figure_stem(figure, output)
    labelled: dict[str, str] = {}
    for label, name in map(label_and_name, tokenizer):
        if label in labelled:
            raise InputError(f"two tokenizers are called {label}")
        labelled[label] = name
    files, mixing = files_and_mixing(sources, weight)
    results, failures = api.compared(files, labelled, parallel, worst, encoding, field, mixing, target)
    for caveat in caveats(results) if output else ():
        logging.getLogger(__name__).warning("%s", caveat)
    write_comparison(results, output)
    if stem:
        draw_comparison(results, stem)
    if failures:
        raise api.IncompleteComparison(failures, results)

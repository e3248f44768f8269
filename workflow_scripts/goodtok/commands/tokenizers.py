"""Commands that make and measure tokenizers."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from goodtok import api
from goodtok.commands.options import STEPS, Field, Json, Output, PathOption, settings
from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.tokenizer.loading import load_tokenizer

app = typer.Typer()

Lowercase = Annotated[
    bool | None, typer.Option("--lowercase/--cased", help="Overrule the tokenizer's own casing.")
]


@app.command()
def measure(
    files: Annotated[list[Path], typer.Argument(help="CoNLL-U files, which are pooled.")],
    tokenizer: Annotated[
        str,
        typer.Option(
            help="A name on the hub, a folder, or a tokenizer.json, vocab.txt, .model or .tiktoken file."
        ),
    ],
    lowercase: Lowercase = None,
    output: Output = None,
) -> None:
    """Measure fertility, continued words, unknowns and sentence lengths on treebanks."""
    write_json(output, api.measure(files, tokenizer, lowercase=lowercase))


@app.command()
def compare(
    files: Annotated[list[Path], typer.Argument(help="CoNLL-U, plain text or JSON Lines, which are pooled.")],
    tokenizer: Annotated[
        list[str],
        typer.Option("--tokenizer", "-t", help="As for measure, or LABEL=that. Give it for each one."),
    ],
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
    for given in tokenizer:
        label, _, name = (given, "", given) if Path(given).exists() else given.partition("=")
        if label in labelled:
            raise InputError(f"two tokenizers are called {label}")
        labelled[label] = name or label
    results = api.compared(files, labelled, parallel, worst, encoding, field)
    for caveat in caveats(results) if output else ():
        logging.getLogger(__name__).warning("%s", caveat)
    write_comparison(results, output)
    if stem:
        draw_comparison(results, stem)


@app.command(rich_help_panel=STEPS)
def import_tokenizer(
    folder: Path, output: PathOption, lowercase: Lowercase = None, mecab_characters: bool = False
) -> None:
    """Copy a tokenizer, with its casing spelt out and the special tokens that it lacks."""
    load_tokenizer(folder, lowercase, mecab_characters).with_special_tokens().save(output)


@app.command(rich_help_panel=STEPS)
def train_tokenizer(
    corpus: list[Path],
    training: Json,
    output: PathOption,
    same_size_as: Annotated[Path | None, typer.Option(help="A tokenizer whose size it takes.")] = None,
) -> None:
    """Train a tokenizer on files of sentences."""
    from goodtok.tokenizer.train import train_tokenizer

    size = {"size": len(load_tokenizer(same_size_as))} if same_size_as else {}
    train_tokenizer(corpus, settings(TokenizerTraining, training).changed(size)).save(output)


@app.command(rich_help_panel=STEPS)
def prune_tokenizer(
    corpus: list[Path],
    tokenizer: PathOption,
    output: PathOption,
    keep_first: int = 0,
    size: int | None = None,
) -> None:
    """Keep the entries of a vocabulary that occur in files of sentences, or the most frequent."""
    from goodtok.tokenizer.prune import prune, shrink

    whole = load_tokenizer(tokenizer)
    (shrink(whole, corpus, size, keep_first) if size else prune(whole, corpus, keep_first)).save(output)

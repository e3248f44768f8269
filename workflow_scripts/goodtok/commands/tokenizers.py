"""Commands that make and measure tokenizers."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, Field, Json, Output, PathOption, settings
from goodtok.config.catalog import Checkpoint, TokenizerTraining
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.tokenizer.loading import load_tokenizer

log = logging.getLogger(__name__)

app = typer.Typer()

Lowercase = Annotated[
    bool | None, typer.Option("--lowercase/--cased", help="Overrule the tokenizer's own casing.")
]


@app.command()
def measure(
    files: Annotated[list[Path], typer.Argument(help="CoNLL-U files, which are pooled.")],
    tokenizer: Annotated[
        str, typer.Option(help="A name on the hub, a folder, a tokenizer.json or a vocab.txt.")
    ],
    lowercase: Lowercase = None,
    output: Output = None,
) -> None:
    """Measure fertility, continued words, unknowns and sentence lengths on treebanks."""
    from goodtok.tokenizer.measure import measure_treebanks

    found = measure_treebanks(load_tokenizer(_folder_of(tokenizer), lowercase), files)
    for remark in (*found["remarks"], *(f"{tokenizer} {warning}" for warning in found["warnings"])):
        log.warning("%s", remark)
    write_json(output, found)


@app.command()
def compare(
    files: Annotated[list[Path], typer.Argument(help="CoNLL-U, plain text or JSON Lines, which are pooled.")],
    tokenizer: Annotated[
        list[str],
        typer.Option("--tokenizer", "-t", help="As for measure, or LABEL=that. Give it for each one."),
    ],
    parallel: Annotated[
        list[Path] | None, typer.Option(help="Each file's translation, line by line.")
    ] = None,
    worst: Annotated[int, typer.Option(min=0, help="How many of the worst split words to list.")] = 5,
    encoding: str = "utf-8",
    field: Field = None,
    figure: Annotated[Path | None, typer.Option(help="Also draw this, as PDF, PNG and CSV.")] = None,
    output: Annotated[Path | None, typer.Option(help="Write a .md, .csv, .json, .tex or .html file.")] = None,
) -> None:
    """Compare tokenizers on your text, without any training."""
    from goodtok.artifacts.compare import (
        caveats,
        check_ending,
        draw_comparison,
        figure_stem,
        write_comparison,
    )
    from goodtok.tokenizer import compare

    check_ending(output)
    stem = figure and figure_stem(figure, output)
    Reading.parse({"encoding": encoding})
    text, other = compare.read_text(files, encoding, field), None
    if parallel:
        other = [line for lines in compare.read_lines(parallel, encoding, field) for line in lines]
        if len(other) != len(text.lines):
            raise InputError(
                f"{parallel[0]}: {len(other):,} parallel lines for the text's {len(text.lines):,}"
            )
    results = {}
    for given in tokenizer:
        label, _, name = (given, "", given) if Path(given).exists() else given.partition("=")
        if label in results:
            raise InputError(f"two tokenizers are called {label}")
        results[label] = compare.compare(load_tokenizer(_folder_of(name or label)), text, other, worst)
    for caveat in caveats(results):
        log.warning("%s", caveat)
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
def train_tokenizer(corpus: list[Path], training: Json, output: PathOption) -> None:
    """Train a tokenizer on files of sentences."""
    from goodtok.tokenizer.train import train_tokenizer

    train_tokenizer(corpus, settings(TokenizerTraining, training)).save(output)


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


def _folder_of(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    from goodtok.sources.hub import cached_tokenizer

    try:
        Checkpoint.parse({"hub": name})
    except InputError:
        raise InputError(f"{name}: no such file or folder") from None
    try:
        return cached_tokenizer(name)
    except InputError as error:
        raise InputError(f"{name} is no folder, and {error}") from None

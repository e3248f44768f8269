"""Commands that make and measure tokenizers."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from goodtok import api
from goodtok.commands.options import STEPS, Causal, Field, Json, Output, PathOption, label_and_name, settings
from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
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
    for label, name in map(label_and_name, tokenizer):
        if label in labelled:
            raise InputError(f"two tokenizers are called {label}")
        labelled[label] = name
    results = api.compared(files, labelled, parallel, worst, encoding, field)
    for caveat in caveats(results) if output else ():
        logging.getLogger(__name__).warning("%s", caveat)
    write_comparison(results, output)
    if stem:
        draw_comparison(results, stem)


@app.command(rich_help_panel=STEPS)
def import_tokenizer(
    folder: Path,
    output: PathOption,
    lowercase: Lowercase = None,
    mecab_characters: bool = False,
    causal: Causal = False,
) -> None:
    """Copy a tokenizer, with its casing spelt out and the special tokens that it lacks."""
    if causal:
        load_causal_tokenizer(folder, lowercase, mecab_characters).save(output)
    else:
        load_tokenizer(folder, lowercase, mecab_characters).with_special_tokens().save(output)


@app.command(rich_help_panel=STEPS)
def train_tokenizer(
    corpus: list[Path],
    training: Json,
    output: PathOption,
    same_size_as: Annotated[Path | None, typer.Option(help="A tokenizer whose size it takes.")] = None,
    causal: Causal = False,
) -> None:
    """Train a tokenizer on files of sentences."""
    from goodtok.tokenizer.train import train_tokenizer

    size = {"size": len(load_tokenizer(same_size_as))} if same_size_as else {}
    trained = train_tokenizer(corpus, settings(TokenizerTraining, training).changed(size))
    (CausalTokenizer.of(trained, {}) if causal else trained).save(output)


@app.command(rich_help_panel=STEPS)
def prune_tokenizer(
    corpus: list[Path],
    tokenizer: PathOption,
    output: PathOption,
    keep_first: int = 0,
    size: int | None = None,
    causal: Causal = False,
) -> None:
    """Keep the entries of a vocabulary that occur in files of sentences, or the most frequent."""
    from goodtok.tokenizer.prune import prune, shrink

    whole = (load_causal_tokenizer if causal else load_tokenizer)(tokenizer)
    (shrink(whole, corpus, size, keep_first) if size else prune(whole, corpus, keep_first)).save(output)


@app.command(rich_help_panel=STEPS)
def extend_tokenizer(
    corpus: list[Path],
    tokenizer: PathOption,
    output: PathOption,
    add: Annotated[int | None, typer.Option(min=1, help="The number of new entries.")] = None,
    size: Annotated[int | None, typer.Option(help="Or that of all entries.")] = None,
    causal: Causal = False,
) -> None:
    """Add entries to a BPE or a WordPiece, by going on with merges on files of sentences."""
    from goodtok.tokenizer.extend import extend

    if (add is None) == (size is None):
        raise InputError("give either --add or --size")
    old = (load_causal_tokenizer if causal else load_tokenizer)(tokenizer)
    extend(old, corpus, add or (size or 0) - len(old)).save(output)

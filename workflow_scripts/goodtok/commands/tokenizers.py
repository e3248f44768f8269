"""Commands that make and measure tokenizers."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, Json, Output, Place, settings
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.study.catalog import Checkpoint, TokenizerTraining
from goodtok.tokenizer.loading import load_tokenizer

app = typer.Typer()

Lowercase = Annotated[
    bool | None, typer.Option("--lowercase/--cased", help="Overrule the tokenizer's own casing.")
]


@app.command()
def measure(
    files: Annotated[list[Path], typer.Argument(help="CoNLL-U files, which are pooled.")],
    tokenizer: Annotated[str, typer.Option(help="A folder with vocab.txt, or a name on the hub.")],
    lowercase: Lowercase = None,
    output: Output = None,
) -> None:
    """Measure fertility, continued words, unknowns and sentence lengths on treebanks."""
    from goodtok.tokenizer.measure import measure_treebanks

    write_json(output, measure_treebanks(load_tokenizer(_folder_of(tokenizer), lowercase), files))


@app.command(rich_help_panel=STEPS)
def import_tokenizer(
    folder: Path, output: Place, lowercase: Lowercase = None, mecab_characters: bool = False
) -> None:
    """Copy a checkpoint's vocabulary, with its casing spelt out."""
    load_tokenizer(folder, lowercase, mecab_characters).save(output)


@app.command(rich_help_panel=STEPS)
def train_tokenizer(corpus: list[Path], training: Json, output: Place) -> None:
    """Train a WordPiece vocabulary on files of sentences."""
    from goodtok.tokenizer.train import train_wordpiece

    train_wordpiece(corpus, settings(TokenizerTraining, training)).save(output)


@app.command(rich_help_panel=STEPS)
def prune_tokenizer(corpus: list[Path], tokenizer: Place, output: Place, keep_first: int = 0) -> None:
    """Keep the entries of a vocabulary that occur in files of sentences."""
    from goodtok.tokenizer.prune import prune

    prune(load_tokenizer(tokenizer), corpus, keep_first).save(output)


def _folder_of(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    from goodtok.sources.hub import cached_tokenizer

    try:
        Checkpoint.parse({"hub": name})
    except InputError:
        raise InputError(f"{name}: no such folder") from None
    try:
        return cached_tokenizer(name)
    except InputError as error:
        raise InputError(f"{name} is no folder, and {error}") from None

"""Commands that make tokenizers."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import (
    STEPS,
    Causal,
    Field,
    Json,
    Lowercase,
    PathOption,
    settings,
)
from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.sources.named import tokenizer_path
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.counting import TextFiles
from goodtok.tokenizer.loading import load_tokenizer

app = typer.Typer()

NAMED = "A folder, a file or a name on the hub."
Named = Annotated[str, typer.Option(help=NAMED)]


@app.command(rich_help_panel=STEPS)
def import_tokenizer(
    tokenizer: Annotated[str, typer.Argument(help=NAMED)],
    output: PathOption,
    lowercase: Lowercase = None,
    mecab_characters: bool = False,
    causal: Causal = False,
) -> None:
    """Copy a tokenizer, with its casing spelt out and the special tokens that it lacks."""
    path = tokenizer_path(tokenizer)
    if causal:
        load_causal_tokenizer(path, lowercase, mecab_characters).save(output)
    else:
        load_tokenizer(path, lowercase, mecab_characters).with_special_tokens().save(output)


@app.command(rich_help_panel=STEPS)
def train_tokenizer(
    corpus: list[Path],
    training: Json,
    output: PathOption,
    same_size_as: Annotated[
        Path | None, typer.Option(help=f"A tokenizer whose size it takes. {NAMED}")
    ] = None,
    causal: Causal = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Train a tokenizer on text."""
    from goodtok.tokenizer.train import train_tokenizer

    asked = settings(TokenizerTraining, training)
    if causal:
        asked = asked.for_causal()
    if same_size_as:
        asked = asked.changed({"size": len(load_tokenizer(tokenizer_path(str(same_size_as))))})
    train_tokenizer(TextFiles(corpus, encoding, field), asked, causal).save(output)


@app.command(rich_help_panel=STEPS)
def prune_tokenizer(
    corpus: list[Path],
    tokenizer: Named,
    output: PathOption,
    keep_first: int = 0,
    size: Annotated[int | None, typer.Option(min=1, help="Keep only so many, the most frequent.")] = None,
    causal: Causal = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Keep the entries of a vocabulary that occur in a text, or the most frequent."""
    from goodtok.tokenizer.prune import prune, shrink

    whole = (load_causal_tokenizer if causal else load_tokenizer)(tokenizer_path(tokenizer))
    text = TextFiles(corpus, encoding, field)
    (shrink(whole, text, size, keep_first) if size else prune(whole, text, keep_first)).save(output)


@app.command(rich_help_panel=STEPS)
def extend_tokenizer(
    corpus: list[Path],
    tokenizer: Named,
    output: PathOption,
    add: Annotated[int | None, typer.Option(min=1, help="The number of new entries.")] = None,
    size: Annotated[int | None, typer.Option(help="Or that of all entries.")] = None,
    causal: Causal = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Add entries to a BPE or a WordPiece, by going on with merges on text."""
    from goodtok.tokenizer.extend import extend

    if (add is None) == (size is None):
        raise InputError("give either --add or --size")
    old = (load_causal_tokenizer if causal else load_tokenizer)(tokenizer_path(tokenizer))
    extend(old, TextFiles(corpus, encoding, field), add or (size or 0) - len(old)).save(output)

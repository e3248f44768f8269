"""Commands that make tokenizers."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import (
    STEPS,
    Causal,
    Json,
    Lowercase,
    PathOption,
    settings,
)
from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
from goodtok.tokenizer.loading import load_tokenizer

app = typer.Typer()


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

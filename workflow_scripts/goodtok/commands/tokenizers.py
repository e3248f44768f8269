"""Commands that make tokenizers."""

import json
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import (
    STEPS,
    Field,
    FormFlag,
    Json,
    Lowercase,
    MixtureJson,
    PathOption,
    form_of,
    json_value,
    settings,
)
from goodtok.config.catalog import TokenizerTraining
from goodtok.config.design import Design
from goodtok.config.mixture import Mixing, unlabelled
from goodtok.config.target import DEFAULT_TARGET, Target, checked_target
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.sources.named import tokenizer_path
from goodtok.tokenizer.causal import load_causal_tokenizer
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
    form_flag: FormFlag = False,
    subfolder: Annotated[str, typer.Option(help="Where it lies within that folder.")] = "",
) -> None:
    """Copy a tokenizer, with its casing spelt out and the special tokens that it lacks."""
    loaded = form_of(form_flag).load(tokenizer_path(tokenizer) / subfolder, lowercase, mecab_characters)
    loaded.with_special_tokens().save(output)


@app.command(rich_help_panel=STEPS)
def train_tokenizer(
    corpus: list[Path],
    training: Json,
    output: PathOption,
    same_size_as: Annotated[
        Path | None, typer.Option(help=f"A tokenizer whose size it takes. {NAMED}")
    ] = None,
    form_flag: FormFlag = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Train a tokenizer on text."""
    from goodtok.tokenizer.families import train_tokenizer

    form = form_of(form_flag)
    asked = form.with_defaults(settings(TokenizerTraining, training))
    if same_size_as:
        asked = asked.changed({"size": len(load_tokenizer(tokenizer_path(str(same_size_as))))})
    train_tokenizer(line_batches(corpus, encoding, field), asked, form).save(output)


@app.command(rich_help_panel=STEPS)
def screen_tokenizers(
    corpus: list[Path],
    design: Json,
    output: PathOption,
    target: str = DEFAULT_TARGET,
    rivals: Annotated[str, typer.Option(metavar="JSON", help="The label of each rival's folder.")] = "{}",
    mixture: MixtureJson = None,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Train a design's candidates, put them through the gates, and count them on held-out text."""
    from goodtok.corpus.mixture import Mixture
    from goodtok.screening.rounds import Screening
    from goodtok.screening.sizes import heldout_bytes
    from goodtok.screening.special import roles_of, special_tokens

    asked, size = settings(Design, design), checked_target(target) or DEFAULT_TARGET
    if not all(roles_of(asked.special).values()):
        asked = asked.changed({"special": special_tokens(asked)})
    others = {
        label: partial(load_causal_tokenizer, Path(folder)) for folder, label in json_value(rivals).items()
    }
    mixing = settings(Mixing, mixture) if mixture else unlabelled(corpus)
    mixed = Mixture(corpus, mixing, heldout_bytes(asked, Target.named(size)), encoding, field)
    Screening(mixed, asked, size).run(others, output)


@app.command(rich_help_panel=STEPS)
def prune_tokenizer(
    corpus: list[Path],
    tokenizer: Named,
    output: PathOption,
    keep_first: int = 0,
    size: Annotated[int | None, typer.Option(min=1, help="Keep only so many, the most frequent.")] = None,
    keep_for: Annotated[
        str | None, typer.Option(metavar="FOLDER,...", help="These datasets' train examples are text too.")
    ] = None,
    form_flag: FormFlag = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Keep the entries of a vocabulary that occur in a text, or the most frequent."""
    from goodtok.corpus.overlap import example_texts
    from goodtok.tokenizer.prune import prune, shrink

    whole = form_of(form_flag).load(tokenizer_path(tokenizer))
    examples = (
        example_texts(Path(folder, "train.jsonl")) for folder in (keep_for or "").split(",") if folder
    )
    text = chain(line_batches(corpus, encoding, field), examples)
    (shrink(whole, text, size, keep_first) if size else prune(whole, text, keep_first)).save(output)


@app.command(rich_help_panel=STEPS)
def extend_tokenizer(
    corpus: list[Path],
    tokenizer: Named,
    output: PathOption,
    add: Annotated[int | None, typer.Option(min=1, help="The number of new entries.")] = None,
    size: Annotated[int | None, typer.Option(help="Or that of all entries.")] = None,
    for_sources: Annotated[
        str | None, typer.Option(metavar="JSON", help="Read only these sources of a mixture's train.jsonl.")
    ] = None,
    form_flag: FormFlag = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Add entries to a BPE or a WordPiece, by going on with merges on text."""
    from goodtok.corpus.mixture import batches_of_sources
    from goodtok.tokenizer.extend import extend

    if (add is None) == (size is None):
        raise InputError("give either --add or --size")
    old = form_of(form_flag).load(tokenizer_path(tokenizer))
    text = (
        batches_of_sources(corpus, json.loads(for_sources))
        if for_sources
        else line_batches(corpus, encoding, field)
    )
    extend(old, text, add or (size or 0) - len(old)).save(output)

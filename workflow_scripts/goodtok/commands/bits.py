"""Commands that measure bits per byte."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, Field, Output, PathOption, Texts
from goodtok.config.catalog import MIN_CUT_BYTES
from goodtok.config.datasets import Reading
from goodtok.corpus.cuts import CUT_BYTES
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.paths import BITS_FORMAT
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.health import MAX_LOST_EXACTLY

log = logging.getLogger(__name__)

app = typer.Typer()

CutBytes = Annotated[
    int, typer.Option(min=MIN_CUT_BYTES, help="The longest stretch of a document that is scored at once.")
]


@app.command()
def bits(
    files: Texts,
    model: Annotated[str, typer.Option(help="A causal language model: a name on the hub, or a folder.")],
    cut_bytes: CutBytes = CUT_BYTES,
    encoding: str = "utf-8",
    field: Field = None,
    output: Output = None,
) -> None:
    """Measure a causal model's bits per byte on your text. Lower is better."""
    from goodtok.sources.named import tokenizer_path

    Reading.parse({"encoding": encoding})
    if missing := [file for file in files if not file.exists()]:
        raise InputError(f"{missing[0]} does not exist")
    refuse_unused_field(files, encoding, field)
    tokenizer = load_causal_tokenizer(tokenizer_path(model))
    from goodtok.training.bits import score_documents, scoring_model

    documents = (text for file in files for text in read_documents(file, encoding, field))
    found = score_documents(scoring_model(model), tokenizer, documents, cut_bytes)
    del found["tallies"]
    if found["lost"] > MAX_LOST_EXACTLY:
        log.warning(
            "The tokenizer loses %s. So this score is too low, and compares with none.", found["losses"]
        )
    write_json(output, found)


@app.command(rich_help_panel=STEPS)
def score_bits(
    heldout: list[Path],
    model: PathOption,
    tokenizer: PathOption,
    languages: Annotated[str, typer.Option(metavar="CODE,...", help="Of the files, in their order.")],
    cut_bytes: CutBytes,
    output: Output = None,
) -> None:
    """Measure a causal model's bits on each held-out document."""
    from goodtok.training.launch import equipped

    with equipped(1, 0, cpu_allowed=True):
        from goodtok.training.bits import score_documents, scoring_model

        loaded = scoring_model(model), load_causal_tokenizer(tokenizer)
        files = zip(languages.split(","), heldout, strict=True)
        texts = {code: score_documents(*loaded, read_documents(file), cut_bytes) for code, file in files}
    write_json(output, {"format": BITS_FORMAT, "entries": len(loaded[1]), "texts": texts})

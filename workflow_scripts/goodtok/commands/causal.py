"""Commands for causal language models."""

import logging
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from goodtok.commands.options import STEPS, Field, Output, PathOption, label_and_name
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

Texts = Annotated[list[Path], typer.Argument(help="Text, code, tables, JSON, Parquet, or folders of them.")]
CutBytes = Annotated[
    int, typer.Option(min=MIN_CUT_BYTES, help="The longest stretch of a document that is scored at once.")
]


@app.command()
def trial(
    files: Texts,
    directory: Annotated[Path, typer.Option(help="The folder of the study.")],
    tokenizer: Annotated[
        list[str] | None,
        typer.Option("--tokenizer", "-t", help="A name on the hub, a folder or a file, or LABEL=that."),
    ] = None,
    train: Annotated[
        list[int] | None,
        typer.Option(min=300, metavar="SIZE", help="Add a byte-level BPE of this size, trained on the text."),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0, help="How long the whole trial may take.")] = 15,
    equal: Annotated[
        Literal["compute", "text"], typer.Option(help="What all models get as much of.")
    ] = "compute",
    name: Annotated[
        str | None, typer.Option(help="The name of the text or its language, for tables.")
    ] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="All of this machine's, if left out.")] = None,
    run: Annotated[bool, typer.Option(help="Run the study, after writing it.")] = True,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Train small causal models on your text, three for each tokenizer, and print the verdict."""
    from goodtok.installation import run_workflow
    from goodtok.study.text_trial.request import Request
    from goodtok.study.text_trial.writing import prepare_trial

    Reading.parse({"encoding": encoding})
    cores = cores or len(os.sched_getaffinity(0))
    given = list(map(label_and_name, tokenizer or ()))
    request = Request(files, given, list(dict.fromkeys(train or ())), minutes, equal, name, encoding, field)
    print(prepare_trial(request, directory, cores), flush=True)
    if run:
        run_workflow(["verdict", "--cores", str(cores), "--directory", str(directory)], brief=True)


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
def divide_documents(
    files: list[Path],
    heldout_bytes: Annotated[int, typer.Option(min=1)],
    output: PathOption,
    sample_bytes: Annotated[int | None, typer.Option(min=1, help="Train on only about this much.")] = None,
    articles: Annotated[bool, typer.Option("--articles", help="The files are what extract prints.")] = False,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Write documents as they are, to heldout.jsonl and train.jsonl."""
    from goodtok.corpus.documents import write_documents
    from goodtok.formats.articles import read_articles

    def read(file: Path) -> Iterable[str]:
        return map("\n".join, read_articles(file)) if articles else read_documents(file, encoding, field)

    write_documents(lambda: chain.from_iterable(map(read, files)), output, heldout_bytes, sample_bytes)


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

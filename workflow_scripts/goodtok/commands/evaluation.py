"""Commands that evaluate a model as it was pretrained."""

import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from goodtok.commands.options import STEPS, Field, Output, PathOption, Texts
from goodtok.config.datasets import Reading
from goodtok.corpus.cuts import CUT_BYTES
from goodtok.errors import InputError
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.bits import CUT_OPTION
from goodtok.evaluations.evaluation import ModelEvaluation
from goodtok.files import write_json
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.health import MAX_LOST_EXACTLY

log = logging.getLogger(__name__)

app = typer.Typer()

CutBytes = Annotated[int, typer.Option(min=CUT_OPTION.least, help=CUT_OPTION.help)]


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
def generate(heldout: Path, model: PathOption, tokenizer: PathOption, output: Output = None) -> None:
    """Time a causal model's generation, and put a few fixed questions to a chat model."""
    from goodtok.training.launch import equipped

    with equipped(1, 0, cpu_allowed=True):
        from goodtok.training.bits import scoring_model
        from goodtok.training.generation import try_out

        found = try_out(scoring_model(model), load_causal_tokenizer(tokenizer), heldout)
    write_json(output, found)


def score_model(
    evaluation: ModelEvaluation,
    files: list[Path],
    model: PathOption,
    tokenizer: PathOption,
    languages: Annotated[str, typer.Option(metavar="CODE,...", help="Of the files, in their order.")],
    output: Output = None,
    **options: Any,
) -> None:
    from goodtok.training.launch import equipped

    with equipped(1, 0, cpu_allowed=True):
        from goodtok.training.bits import scoring_model

        score, loaded = (
            resolve_name(evaluation.scorer),
            (scoring_model(model), load_causal_tokenizer(tokenizer)),
        )
        by_language = zip(languages.split(","), files, strict=True)
        texts = {code: score(*loaded, file, **options) for code, file in by_language}
    write_json(output, {"format": evaluation.format, "entries": len(loaded[1]), "texts": texts})


def _command_of(evaluation: ModelEvaluation) -> Callable[..., None]:
    """`score_model`, with the evaluation's options in the signature from which typer makes the command."""

    def command(**given: Any) -> None:
        score_model(evaluation, **given)

    _, *shared, _ = inspect.signature(score_model).parameters.values()
    own = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=Annotated[kind, typer.Option(min=least, help=text)],
        )
        for name, kind, text, least in evaluation.options
    ]
    command.__name__ = evaluation.job_name
    command.__doc__ = f"Score a model on each of the {evaluation.items}: {evaluation.heading.lower()}."
    command.__signature__ = inspect.Signature([*shared, *own])  # type: ignore[attr-defined]
    return command


for _evaluation in MODEL_EVALUATIONS.values():
    app.command(rich_help_panel=STEPS)(_command_of(_evaluation))

"""Options that several commands share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from goodtok.config.base import Settings
from goodtok.errors import InputError
from goodtok.tokenizer.forms import CAUSAL, MASKED, Form

STEPS = "Steps of the workflow"

Output = Annotated[Path | None, typer.Option(help="Write the result here instead of printing it.")]
PathOption = Annotated[Path, typer.Option()]
Json = Annotated[str, typer.Option(metavar="JSON", help="Settings as they stand in config.yaml.")]
Setup = Annotated[str | None, typer.Option(metavar="JSON", help="Digests of the config, to record.")]
States = Annotated[Path, typer.Option(help="The folder of checkpoints and finished results.")]
ConfigFiles = Annotated[list[Path], typer.Option(help="The workflow's config.yaml, then your own.")]
Texts = Annotated[list[Path], typer.Argument(help="Text, code, tables, JSON, Parquet, or folders of them.")]
Field = Annotated[str | None, typer.Option(help="The column or key of the text: a name, or a number from 1.")]
MixtureJson = Annotated[
    str | None, typer.Option(metavar="JSON", help="The files' labels, and the weights of those labels.")
]
Sources = Annotated[
    list[Path],
    typer.Argument(metavar="SOURCE...", help="Text, code, tables or folders, each as PATH or LABEL=PATH."),
]
Weights = Annotated[
    list[str] | None,
    typer.Option(
        "--weight", metavar="LABEL=SHARE", help="A source's share of the bytes, such as 0.3 or 30%."
    ),
]
FormFlag = Annotated[
    bool, typer.Option("--causal", help="For a causal model: text as written, and ids that stay.")
]
Lowercase = Annotated[
    bool | None, typer.Option("--lowercase/--cased", help="Overrule the tokenizer's own casing.")
]
AsInPaper = Annotated[
    bool, typer.Option("--as-in-paper", help="Keep this step's known flaws, as the paper's own study does.")
]
Processes = Annotated[int, typer.Option(min=1, help="Worker processes. The output does not depend on it.")]

Parsed = TypeVar("Parsed", bound=Settings)


def settings(kind: type[Parsed], text: str) -> Parsed:
    """The text - stands for standard input, which holds more than an argument can."""
    text = sys.stdin.buffer.read().decode() if text == "-" else text
    return kind.parse(json_value(text), kind.__name__.lower())


def form_of(flag: bool) -> Form:
    return CAUSAL if flag else MASKED


def json_value(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{text!r} is not valid JSON: {error}") from None


def label_and_name(given: str) -> tuple[str, str]:
    """Of a tokenizer that is given as NAME or as LABEL=NAME."""
    label, _, name = (given, "", given) if Path(given).exists() else given.partition("=")
    return label, name or label

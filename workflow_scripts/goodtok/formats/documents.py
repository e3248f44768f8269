"""What every container gives: documents, each from a string or a chat."""

import ast
import json
from contextlib import suppress
from typing import Any, NamedTuple

from goodtok.errors import InputError
from goodtok.formats.fields import find_column

# What a turn of a chat, or a part of a turn, calls its text.
TURN_KEYS = ("content", "value", "text", "parts")


class TextReading(NamedTuple):
    """What is left unset is recognised from the file. `field` is a name, or a number from 1."""

    encoding: str = "utf-8"
    field: str | None = None
    separator: str | None = None
    header: bool | None = None
    quoting: bool | None = None


class Document(NamedTuple):
    where: str
    text: str
    id: Any = None


def text_of(value: Any, column: str, where: str) -> str:
    """A chat is its turns, each on a new line, without roles or a model's template."""
    if isinstance(value, str) and value.startswith("[") and find_column([column], "chat") is not None:
        value = _listed(value, where)
    if isinstance(value, list) and all(isinstance(turn, dict) for turn in value):
        return _said(value, where)
    if not isinstance(value, str | None):
        raise InputError(f"{where}: {column!r} must be a string or a chat, not {type(value).__name__}")
    return value or ""


def _said(value: Any, where: str) -> str:
    if isinstance(value, list):
        return "\n".join(filter(None, (_said(part, where) for part in value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    # A picture or a call of a tool has no text.
    if not value.keys() & {*TURN_KEYS, "type", "tool_calls", "function_call"}:
        raise InputError(f"{where}: a chat's turn needs the key content, but has {', '.join(value)}")
    return _said(next(filter(None, map(value.get, TURN_KEYS)), None), where)


def _listed(cell: str, where: str) -> Any:
    """A table holds a chat as JSON or, from pandas, in Python's notation."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return parse(cell)
    raise InputError(f"{where}: expected a chat as a JSON list, got {cell[:40]!r}")

"""What every container gives: documents, each from a string or a chat."""

import ast
import json
import math
import re
from contextlib import suppress
from typing import Any, NamedTuple

from goodtok.errors import InputError
from goodtok.formats.fields import find_column

# What a turn of a chat, or a part of a turn, calls its text.
TURN_KEYS = ("content", "value", "text", "parts")
TURNS_START = re.compile(r"""\[\s*\{\s*['"](role|from|content|value)['"]\s*:""")


class TextReading(NamedTuple):
    """What is left unset is recognised from the file. `field` is a name, or a number from 1."""

    encoding: str = "utf-8"
    field: str | None = None
    separator: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    # Whether a file without columns or keys is an error, if a field is given.
    needs_field: bool = False


class Document(NamedTuple):
    where: str
    text: str
    id: Any = None


def text_of(value: Any, column: str, where: str) -> str:
    """A chat is its turns, each on a new line, without roles or a model's template."""
    if isinstance(value, float) and math.isnan(value):  # What pandas writes for nothing.
        return ""
    if isinstance(value, str) and value.startswith("[") and _is_written_chat(value, column):
        value = _listed(value, where)
    if isinstance(value, list) and all(isinstance(turn, dict) for turn in value):
        return _said(value, where)
    if not isinstance(value, str | None):
        raise InputError(f"{where}: {column!r} must be a string or a chat, not {type(value).__name__}")
    return value or ""


def _is_written_chat(cell: str, column: str) -> bool:
    """What a column calls text stays text, whatever it looks like."""
    if find_column([column], "chat") is not None:
        return True
    return bool(TURNS_START.match(cell)) and find_column([column], "text") is None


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
    with suppress(ValueError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError):
        # NumPy puts a line break between the turns, and no comma.
        return ast.literal_eval(cell.replace("}\n {", "}, {"))
    raise InputError(
        f"{where}: the chat {cell[:40]!r} is neither JSON nor a plain Python list;"
        " save it as JSON Lines or Parquet"
    )

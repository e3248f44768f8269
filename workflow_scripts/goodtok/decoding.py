"""The one place where the bytes of a user's file become text."""

import io
from collections.abc import Iterator
from functools import partial
from typing import IO

from goodtok.errors import InputError

BYTE_ORDER_MARK = "\ufeff"


class NotText(InputError):
    pass


def not_text(where: str, encoding: str) -> NotText:
    return NotText(
        f"{where}: not {encoding.upper()} text; save it as UTF-8, or state its encoding, such as utf-16 or"
        " cp1252"
    )


def decoded_lines(file: IO[bytes], name: str, encoding: str = "utf-8", longest: int = -1) -> Iterator[str]:
    """With their ends as written. A line of more than `longest` characters comes in several parts."""
    try:
        text = io.TextIOWrapper(file, encoding, newline="")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None
    number = 0
    try:
        for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
            yield line.removeprefix(BYTE_ORDER_MARK) if number == 1 else line
    except UnicodeError as error:
        # A whole block is decoded at once, so the fault may lie some lines further on.
        ahead = error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise not_text(f"{name}:{number + ahead + 1}", encoding) from None


def decoded_text(data: bytes, name: str, encoding: str = "utf-8") -> str:
    try:
        return data.decode(encoding).removeprefix(BYTE_ORDER_MARK)
    except (UnicodeError, LookupError):  # Reading by lines names the place.
        return "".join(decoded_lines(io.BytesIO(data), name, encoding))


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

"""Lines of cells, where a quotation mark may be quoting or may be plain text."""

import csv
import io
import re

from goodtok.errors import InputError
from goodtok.formats.rows import Line, plain_rows, quoted_rows, swallows_rows


def split_line(line: str, separator: str) -> list[str]:
    """One line of token columns, without empty cells at its end. A lone " is a token."""
    if separator == " ":
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    line = line.rstrip(f" {separator}")
    if '"' not in line:
        return line.split(separator)
    # Between tabs, only a quoted quotation mark or comma, or a line quoted throughout, is taken as quoting.
    if separator == "\t":
        quoted = bool({'""""', '","'} & {*line.split("\t")}) or line[0] == line[-1] == '"'
    else:
        cell = f'(?:"(?:[^"]|"")*"|[^"{re.escape(separator)}]*)'
        quoted = bool(re.fullmatch(f"{cell}(?:{re.escape(separator)}{cell})*", line))
    return next(csv.reader([line], delimiter=separator)) if quoted else line.split(separator)


def split_table(text: str, separator: str, quoting: bool | None, name: str) -> list[Line]:
    """The rows that hold anything. Tab-separated files often have no quoting, so theirs must prove itself."""
    plain = list(plain_rows(text.split("\n"), separator))
    if quoting is False or '"' not in text:
        return plain
    unproven = quoting is None and separator == "\t"
    try:
        rows = list(quoted_rows(io.StringIO(text), separator, name))
    except InputError as error:
        if unproven:
            return plain
        raise InputError(f"{error}; if quotation marks are plain text, turn quoting off") from None
    return plain if unproven and swallows_rows(rows, plain) else rows

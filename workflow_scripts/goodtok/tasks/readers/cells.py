"""Lines of cells, where a quotation mark may be quoting or may be plain text."""

import csv
import io
import re
from typing import NamedTuple

from goodtok.archives import MAX_BYTES
from goodtok.errors import InputError

csv.field_size_limit(MAX_BYTES)


class Line(NamedTuple):
    number: int
    cells: list[str]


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
    plain = [Line(number, line.split(separator)) for number, line in enumerate(text.split("\n"), 1)]
    plain = [line for line in plain if "".join(line.cells).strip()]
    if quoting is False or '"' not in text:
        return plain
    unproven = quoting is None and separator == "\t"
    reader, rows, start = csv.reader(io.StringIO(text), delimiter=separator, strict=True), [], 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows.append(Line(start, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        if unproven:
            return plain
        raise InputError(
            f"{name}:{start}: broken quoting ({error}); if quotation marks are plain text, turn quoting off"
        ) from None
    swallows_rows = len(rows) < len(plain) and len({len(line.cells) for line in plain}) == 1
    return plain if unproven and swallows_rows else rows

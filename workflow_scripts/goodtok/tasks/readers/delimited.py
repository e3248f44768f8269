"""CSV or TSV: a text and its label in each row, or a record with lists in its cells."""

import ast
import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from goodtok.errors import InputError
from goodtok.formats.rows import Line, plain_rows, quoted_rows, trimmed
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.readers.objects import named_rows
from goodtok.tasks.records import Row, Rows

log = logging.getLogger(__name__)

LISTED_FIELDS = ("words", "tags", "heads", "relations")
QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')
LITERAL_PART = re.compile(
    r"""array\(|dtype=\S+?\)|\)|('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+|[\[\]{}:])"""
)


def table_lines(file: TaskFile, layout: FileLayout) -> Iterator[Line]:
    """The rows that hold anything, from the header on."""
    lines, separator = io.StringIO(file.text), layout.separator
    rows = quoted_rows(lines, separator, file.name) if layout.quoting else plain_rows(lines, separator)
    try:
        yield from (row for row in rows if row.number >= layout.header_line)
    except InputError as error:
        raise InputError(f"{error}; if quotation marks are plain text, turn quoting off") from None


def read_delimited(file: TaskFile, layout: FileLayout) -> Rows:
    if not (lines := [line for line in table_lines(file, layout) if line.number > layout.header_line]):
        return
    separator, width = layout.separator, layout.width
    text_column, label_column = layout.columns["text"], layout.columns["label"]
    labels = {line.cells[label_column] for line in lines if len(line.cells) == width}
    for number, cells in lines:
        where, extra = f"{file.name}:{number}", len(trimmed(cells)) - width
        if extra > 0:
            if file.reading.drop_ragged_rows:
                log.warning("%s: dropped a row with more than %d columns", where, width)
                continue
            end = text_column + extra + 1
            cells = [*cells[:text_column], separator.join(cells[text_column:end]), *cells[end:]]
            if (width > 2 and text_column < width - 1) or cells[label_column] not in labels:
                raise InputError(
                    f"{where}: {width + extra} columns, not {width}; quote a text with {separator!r}"
                )
            log.warning("%s: read an unquoted %r as part of the text", where, separator)
        if len(cells) <= max(text_column, label_column):
            raise InputError(f"{where}: {len(cells)} columns instead of {width}")
        text = _without_space(cells[text_column], layout) if layout.is_spaced else cells[text_column]
        yield Row(where, {"text": text, "label": cells[label_column]})


def _without_space(cell: str, layout: FileLayout) -> str:
    """The csv module could skip it, but would also skip those after the unquoted commas within a text."""
    cell = cell.removeprefix(" ")
    is_quoted = layout.quoting and QUOTED_CELL.fullmatch(cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def read_records(file: TaskFile, layout: FileLayout) -> Rows:
    """As pandas and the datasets library save lists: in Python's or NumPy's notation, in one cell."""
    header, *lines = table_lines(file, layout)
    (keys,) = layout.keys.values()
    # A column called "answer" holds one text.
    listed = {key for field, key in keys.items() if field in LISTED_FIELDS or field == key == "answers"}
    names, records = as_keys(header), []
    for number, cells in lines:
        where = f"{file.name}:{number}"
        if len(cells) != layout.width:
            raise InputError(f"{where}: {len(cells)} columns instead of {layout.width}")
        record = dict(zip(names, cells, strict=True))
        records.append((where, record | {key: _literal(record[key], where) for key in sorted(listed)}))
    return named_rows(records, layout.keys, file.reading)


def as_keys(header: Line) -> list[str]:
    return [cell.strip().casefold() for cell in header.cells]


def _literal(cell: str, where: str) -> Any:
    """NumPy leaves out the commas, and wraps a list within a dictionary as array([...], dtype=...)."""
    parts = [part for part in LITERAL_PART.findall(cell) if part]
    text = "".join(
        part if part in "[{:" or after == ":" else f"{part}," for part, after in pairwise([*parts, ""])
    )
    if cell.strip().startswith(("[", "{")) and not LITERAL_PART.sub("", cell).strip(", \n"):
        with suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(text.removesuffix(","))
    raise InputError(f"{where}: expected a list such as ['a', 'b'], got {cell[:40]!r}")

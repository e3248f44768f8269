"""Texts and labels as CSV or TSV."""

import logging
from collections import Counter

from goodtok.archives import Blob
from goodtok.errors import InputError
from goodtok.study.datasets import Reading
from goodtok.tasks import Task
from goodtok.tasks.readers.base import Row, Rows, find_column, require_column
from goodtok.tasks.readers.cells import Line, split_table

log = logging.getLogger(__name__)

SEPARATORS = "\t;,|"
# How far down a header may stand, below titles.
HEADER_ROWS = 10


def read_delimited(blob: Blob, reading: Reading, task: Task) -> Rows:
    text = blob.text(reading.encoding)
    separator = reading.separator or _separator(text, reading)
    lines = split_table(text, separator, reading.quoting, blob.name)
    if not lines:
        return
    header = next((n for n, line in enumerate(lines[:HEADER_ROWS]) if _is_header(line.cells, reading)), None)
    if header is None:
        width = Counter(len(_trimmed(line.cells)) for line in lines).most_common(1)[0][0]
        text_column, label_column = _unnamed_columns(lines, width, reading, blob.name)
    else:
        if header:
            log.warning(
                "%s: skipped what stands above the header in line %d", blob.name, lines[header].number
            )
        names, where = _trimmed(lines[header].cells), f"{blob.name}:{lines[header].number}"
        text_column = require_column(names, "text", reading.text_column, where)
        label_column = require_column(names, "label", reading.label_column, where)
        lines, width = lines[header + 1 :], len(names)
    labels = {line.cells[label_column] for line in lines if len(line.cells) == width}
    for number, cells in lines:
        where, extra = f"{blob.name}:{number}", len(_trimmed(cells)) - width
        if extra > 0:
            if reading.drop_ragged_rows:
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
        yield Row(where, {"text": cells[text_column], "label": cells[label_column]})


def _trimmed(cells: list[str]) -> list[str]:
    """Spreadsheets pad rows with empty cells."""
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    return cells


def _is_header(cells: list[str], reading: Reading) -> bool:
    wanted = {"text": reading.text_column, "label": reading.label_column}
    named = {field: None if name and name.isdigit() else name for field, name in wanted.items()}
    found = [find_column(cells, field, name) is not None for field, name in named.items()]
    # One usual name could be a one-word text or a title, unless a column's number stands for the other.
    return all(found) or (any(found) and named != wanted) or (found[1] and len(cells) > 1)


def _separator(text: str, reading: Reading) -> str:
    """The one that splits a header, or else the first that most lines hold."""
    lines = [line for line in text[: 2**20].split("\n") if line.strip()]
    for line in lines[:HEADER_ROWS]:
        for mark in SEPARATORS:
            if mark in line and _is_header(line.replace('"', "").split(mark), reading):
                return mark
    return next((mark for mark in SEPARATORS if 2 * sum(mark in line for line in lines) > len(lines)), "\t")


def _unnamed_columns(lines: list[Line], width: int, reading: Reading, name: str) -> tuple[int, int]:
    """Without a header of usual names: the numbers given, or of two columns the longer as the text."""
    where, numbers = f"{name}:{lines[0].number}", [str(column + 1) for column in range(width)]
    if reading.text_column and reading.label_column:
        return (
            require_column(numbers, "text", reading.text_column, where),
            require_column(numbers, "label", reading.label_column, where),
        )
    if width != 2:
        raise InputError(f"{where}: no header names a text and a label column; state them by name or number")
    pairs = [line.cells for line in lines if len(line.cells) >= 2]
    text, label = sorted((0, 1), key=lambda column: -sum(len(cells[column]) for cells in pairs))
    first, *others = (cells[label].strip().casefold() for cells in pairs)
    if first not in others and len(others) > 5 * len(set(others)):
        raise InputError(
            f"{where}: is {first!r} a header? No other row has that label. If so, state the columns by name"
        )
    return text, label

"""Texts and labels as CSV or TSV."""

import logging
import re
from collections import Counter

from goodtok.archives import Blob
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS, find_column, require_column
from goodtok.formats.rows import SEPARATORS, Line, trimmed
from goodtok.tasks import Task
from goodtok.tasks.readers.cells import split_table
from goodtok.tasks.records import Row, Rows, plain_label

log = logging.getLogger(__name__)

FASTTEXT = re.compile(r"__label__([^\s,;]+) (?!\s*__label__)(.*)")


def read_delimited(blob: Blob, reading: Reading, task: Task) -> Rows:
    text = blob.text(reading.encoding)
    if FASTTEXT.match(text.lstrip()):
        yield from _fasttext_rows(text, blob.name)
        return
    separator = reading.separator or _separator(text, reading)
    lines = split_table(text, separator, reading.quoting, blob.name)
    if not lines:
        return
    header = _find_header(lines, reading)
    if header is None:
        width = Counter(len(trimmed(line.cells)) for line in lines).most_common(1)[0][0]
        text_column, label_column = _unnamed_columns(lines, width, reading, blob.name)
    else:
        if header:
            log.warning(
                "%s: skipped what stands above the header in line %d", blob.name, lines[header].number
            )
        names, where = trimmed(lines[header].cells), f"{blob.name}:{lines[header].number}"
        text_column = require_column(names, "text", reading.text_column, where)
        label_column = require_column(names, "label", reading.label_column, where)
        lines, width = lines[header + 1 :], len(names)
    labels = {line.cells[label_column] for line in lines if len(line.cells) == width}
    for number, cells in lines:
        where, extra = f"{blob.name}:{number}", len(trimmed(cells)) - width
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


def _fasttext_rows(text: str, name: str) -> Rows:
    for number, line in enumerate(text.split("\n"), 1):
        if found := FASTTEXT.match(line.lstrip()):
            yield Row(f"{name}:{number}", {"text": found[2].strip(), "label": found[1]})
        elif line.strip():
            raise InputError(f"{name}:{number}: expected one __label__ and then a text, as on the first line")


def _find_header(lines: list[Line], reading: Reading) -> int | None:
    if reading.header is False:
        return None
    found = next((n for n, line in enumerate(lines[:HEADER_ROWS]) if _is_header(line.cells, reading)), None)
    return 0 if found is None and reading.header else found


def _is_header(cells: list[str], reading: Reading) -> bool:
    """By the label's column, since a text may be one word such as "comment"."""
    name = None if (reading.label_column or "").isdigit() else reading.label_column
    return len(cells) > 1 and find_column(cells, "label", name) is not None


def _separator(text: str, reading: Reading) -> str:
    """The one that splits a header, or else the first that most lines hold."""
    lines = [line for line in text[: 2**20].split("\n") if line.strip()]
    for line in lines[:HEADER_ROWS]:
        for mark in SEPARATORS:
            if mark in line and _is_header(line.replace('"', "").split(mark), reading):
                return mark
    return next((mark for mark in SEPARATORS if 2 * sum(mark in line for line in lines) > len(lines)), "\t")


def _unnamed_columns(lines: list[Line], width: int, reading: Reading, name: str) -> tuple[int, int]:
    """Without a header: the numbers given or, of two columns, the one whose values repeat as the label."""
    where, numbers = f"{name}:{lines[0].number}", [str(column + 1) for column in range(width)]
    rows = [line.cells for line in lines if len(line.cells) >= width]
    if reading.text_column and reading.label_column:
        text = require_column(numbers, "text", reading.text_column, where)
        label = require_column(numbers, "label", reading.label_column, where)
    elif width == 2:
        variety = [(len(set(column)), len("".join(column))) for column in zip(*rows, strict=False)]
        label, text = sorted((0, 1), key=variety.__getitem__)
    elif width == 3 and (found := _beside_ids(rows)):
        text, label = found
    else:
        raise InputError(f"{where}: no header names a text and a label column; state them by name or number")
    first, *others = (plain_label(cells[label]) for cells in rows)
    if reading.header is None and first not in others and len(others) > 3 * len(set(others)):
        raise InputError(
            f"{where}: is {first!r} a header? No other row has that label. State header and columns"
        )
    return text, label


def _beside_ids(rows: list[list[str]]) -> tuple[int, int] | None:
    """SemEval's layout: a number for each row, then its label and its text in either order."""
    ids, *others = (column for column in zip(*rows, strict=False))
    spaced = [any(" " in cell.strip() for cell in column) for column in others[:2]]
    numbered = all(map(str.isdigit, ids)) and 2 * len(set(ids)) > len(ids)
    return ((1, 2) if spaced[0] else (2, 1)) if numbered and sum(spaced) == 1 else None

"""A CSV or TSV file's separator, quoting, header and columns."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from statistics import mode

from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS, column_name, find_column, require_column
from goodtok.formats.rows import SEPARATORS, Line, swallows_rows, trimmed
from goodtok.formats.tables import most
from goodtok.tasks.guessing.objects import field_keys
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.readers.delimited import as_keys, table_lines
from goodtok.tasks.readers.texts import FASTTEXT
from goodtok.tasks.records import plain_label

log = logging.getLogger(__name__)


def delimited_layout(file: TaskFile, name: str) -> FileLayout:
    """A header is known by the label's column, since a text may be one word such as "comment"."""
    if FASTTEXT.match(file.text.lstrip()):
        return FileLayout("fasttext")
    reading, label_name = file.reading, column_name(file.reading.label_column)
    separator = reading.separator or _header_separator(file, "label", label_name)
    separator = separator or usual_separator(file.text.split("\n"), SEPARATORS) or "\t"
    layout = FileLayout(name, separator, _is_quoted(file, separator))
    if not (top := list(islice(table_lines(file, layout), HEADER_ROWS))):
        return layout
    named = None if reading.header is False else _naming_line(top, "label", label_name)
    if header := header_among(top, named, file):
        names, where = trimmed(header.cells), f"{file.name}:{header.number}"
        text = require_column(names, "text", reading.text_column, where)
        label = require_column(names, "label", reading.label_column, where)
        layout = replace(layout, header_line=header.number, width=len(names))
    else:
        lines = list(table_lines(file, layout))
        width = mode(len(trimmed(line.cells)) for line in lines)
        text, label = _unnamed_columns(lines, width, reading, file.name)
        layout = replace(layout, width=width)
    is_spaced = text > 0 and _is_spaced(file, layout)
    return replace(layout, columns={"text": text, "label": label}, is_spaced=is_spaced)


def records_layout(file: TaskFile, name: str) -> FileLayout:
    field = _first_field(file)
    if separator := records_separator(file):
        layout = FileLayout(name, separator, _is_quoted(file, separator))
        if header := _naming_line(table_lines(file, layout), field, file.reading.text_column):
            record = f"{file.name}:{header.number}", dict.fromkeys(as_keys(header))
            keys = field_keys([record], file.task, file.reading)
            return replace(layout, header_line=header.number, width=len(header.cells), keys=keys)
    raise InputError(f"{file.name}: none of its first {HEADER_ROWS} lines names a column of {field}")


def records_separator(file: TaskFile) -> str | None:
    return _header_separator(file, _first_field(file), file.reading.text_column)


def usual_separator(lines: list[str], marks: str) -> str | None:
    """The first that most lines hold."""
    lines = [line for line in lines if line.strip()]
    return next((mark for mark in marks if most(mark in line for line in lines)), None)


def _naming_line(lines: Iterable[Line], field: str, wanted: str | None) -> Line | None:
    return next((line for line in islice(lines, HEADER_ROWS) if _names(line.cells, field, wanted)), None)


def header_among(top: list[Line], named: Line | None, file: TaskFile) -> Line | None:
    """The line that names the columns or else, if the user says that there is a header, the first."""
    if named and named is not top[0]:
        log.warning("%s: skipped what stands above the header in line %d", file.name, named.number)
    return named or (top[0] if file.reading.header else None)


def _first_field(file: TaskFile) -> str:
    return "question" if file.task.answers_questions else "words"


def _header_separator(file: TaskFile, field: str, wanted: str | None) -> str | None:
    """The one by which a line near the top names a column of `field`."""
    top = [line.replace('"', "") for line in file.sample if line.strip()][:HEADER_ROWS]
    marks = file.reading.separator or SEPARATORS
    return next((mark for line in top for mark in marks if _names(line.split(mark), field, wanted)), None)


def _names(cells: list[str], field: str, wanted: str | None) -> bool:
    return len(cells) > 1 and find_column(cells, field, wanted) is not None


def _is_quoted(file: TaskFile, separator: str) -> bool:
    """Tab-separated files often have no quoting, so theirs must prove itself."""
    if file.reading.quoting is False or '"' not in file.text:
        return False
    if file.reading.quoting or separator != "\t":
        return True
    plain = FileLayout("delimited", separator)
    try:
        quoted = list(table_lines(file, replace(plain, quoting=True)))
    except InputError:
        return False
    return not swallows_rows(quoted, list(table_lines(file, plain)))


def _is_spaced(file: TaskFile, layout: FileLayout) -> bool:
    """If only some rows have the space, or it follows a tab, it is the text's own."""
    second_cells = ("".join(line.cells[1:2]) for line in table_lines(file, layout))
    return layout.separator != "\t" and all(cell.startswith(" ") for cell in second_cells if cell)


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

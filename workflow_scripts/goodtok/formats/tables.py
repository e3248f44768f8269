"""Text in a column of a CSV or TSV file: where the table starts, and which column it is."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee
from statistics import mode
from typing import NamedTuple

from goodtok.errors import InputError
from goodtok.formats.documents import Document, TextReading, text_of
from goodtok.formats.fields import (
    COLUMN_NAMES,
    HEADER_ROWS,
    column_name,
    require_text_column,
    text_columns,
    unclear_column,
)
from goodtok.formats.rows import (
    NO_SEPARATOR,
    SEPARATORS,
    Line,
    maybe_quoted_rows,
    plain_rows,
    quoted_rows,
    quotes_whole_cells,
    trimmed,
)

log = logging.getLogger(__name__)

# A column's name: a few words that do not end like a sentence.
NAME = re.compile(r"(?!\d+$)(?!.*(//|[.!?。]$))(\S{1,40}( \S{1,20}){0,3})?")
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z_.-]*\d?")
# A number, a date, an address, or an id such as doc-17.
KEY = re.compile(r"(?=.*\d)([!-~]+|[\d :./+TZ-]+)|\w+://\S+")
# The number of an item in a list, which is prose.
ITEM_NUMBER = re.compile(r"[(\[]?[\d.]+[.):\]]")
# A speaker's name has a capital, and a class seldom has.
CLASS = re.compile(r"[a-z_][a-z_-]+|(?i:pos|neg|positive|negative|neutral|true|false)")
COMPANIONS = {"id", "url", "title", "source", "date", *COLUMN_NAMES["label"]}


class Table(NamedTuple):
    separator: str
    # Its first rows, from the header on if it has one.
    rows: list[Line]
    has_header: bool


def find_table(sample: list[str], reading: TextReading, is_certain: bool) -> Table | None:
    """Unless it is certain that the file is a table, its first lines must be unlike prose."""
    marks = reading.separator or [mark for mark in SEPARATORS if any(mark in line for line in sample)]
    splits = {mark: list(_rows(iter(sample), mark, reading, "", strict=False)) for mark in marks}
    if reading.header is not False:
        for mark, rows in splits.items():
            for place in range(min(HEADER_ROWS, len(rows))):
                if _names_the_text(rows, place, reading, is_certain):
                    return Table(mark, rows[place:], True)
    is_numbered = (reading.field or "").isdigit()
    whole = list(_rows(iter(sample), NO_SEPARATOR, reading, "", strict=False))
    # Outside a .csv file, the word "text" is a header only if it was asked for, or if quoting follows.
    may_be_column = is_certain or reading.field or _is_quoted_column(sample, whole)
    if reading.header is not False and not is_numbered and may_be_column:
        for place, row in enumerate(whole[: HEADER_ROWS if is_certain else 1]):
            is_first = place == 0 or whole[place - 1].number < row.number - 1
            if is_first and text_columns(row.cells, reading.field):
                return Table(NO_SEPARATOR, whole[place:], True)
    for mark, rows in sorted(splits.items(), key=lambda split: -_regularity(split[1])):
        if _regularity(rows) > 0.5:
            table = _without_usual_names(mark, rows, reading)
            if is_certain or _is_unlike_prose(table, sample, is_numbered):
                return table
    return _without_usual_names(NO_SEPARATOR, whole, reading) if whole and is_certain else None


def table_documents(
    lines: Iterator[str], table: Table, column: int, name: str, reading: TextReading
) -> Iterator[Document]:
    first, names = table.rows[0], _column_names(table)
    width = len(names)
    if any(line.strip() for line in list(islice(lines, first.number - 1))) and table.has_header:
        log.warning("%s: skipped what stands above the header in line %d", name, first.number)
    is_spaced = table.has_header and width > 1 and all(cell.startswith(" ") for cell in names[1:])
    lines, as_written = tee(lines)
    rows = _rows(lines, table.separator, reading, name, first.number, is_spaced)
    written = enumerate(as_written, first.number)
    for number, cells in islice(rows, table.has_header, None):
        where = f"{name}:{number}"
        line = next(line for place, line in written if place == number)
        if len(cells) > width and len(filled := trimmed(cells)) > width:
            if is_spaced:
                filled = _with_inner_spaces(filled, column, line.rstrip("\r\n").split(table.separator))
            cells = _rejoined(filled, column, width, table.separator, where)
        if len(cells) <= column:
            raise InputError(f"{where}: {len(cells)} columns instead of {width} in the row {cells[0][:20]!r}")
        yield Document(where, text_of(cells[column], names[column], where))


def _rows(
    lines: Iterator[str],
    separator: str,
    reading: TextReading,
    name: str,
    first: int = 1,
    spaced: bool = False,
    strict: bool = True,
) -> Iterator[Line]:
    if reading.quoting is False:
        return plain_rows(lines, separator, first)
    if reading.quoting is None and not spaced and separator in ("\t", "|", NO_SEPARATOR):
        return maybe_quoted_rows(lines, separator, name, first, strict)
    return quoted_rows(lines, separator, name, first, spaced, strict)


def most(holds: Iterable[object]) -> bool:
    counts = Counter(map(bool, holds))
    return counts[True] > counts[False]


def _columns(rows: Sequence[Line], width: int) -> list[list[str]]:
    """The cells that hold anything."""
    whole = [row.cells for row in rows if len(row.cells) >= width]
    return [[text for cells in whole if (text := cells[column].strip())] for column in range(width)]


def _usual_width(rows: Sequence[Line]) -> int:
    return mode(len(row.cells) for row in rows)


def _width(table: Table) -> int:
    if table.has_header:
        return len(trimmed(table.rows[0].cells))
    return min(_usual_width(table.rows), max(len(trimmed(row.cells)) for row in table.rows))


def _regularity(rows: list[Line]) -> float:
    """The share of rows that have the usual number of cells, if that is more than one."""
    if not rows or (width := _usual_width(rows)) == 1:
        return 0
    return sum(len(row.cells) == width for row in rows) / len(rows)


def _could_be_names(cells: list[str]) -> bool:
    return all(NAME.fullmatch(cell.strip()) for cell in cells)


def _heads_keys(cells: list[str], below: Sequence[Line]) -> bool:
    """Whether a word stands above a column of numbers, ids or addresses."""
    return any(
        not KEY.fullmatch(cell.strip()) and len(column) > 0 and all(map(KEY.fullmatch, column))
        for cell, column in zip(cells, _columns(below, len(cells)), strict=True)
    )


def _heads_texts(cells: list[str], below: Sequence[Line]) -> bool:
    """Whether single words, which never recur, stand above sentences or above a few labels."""
    columns = _columns(below, len(cells))
    if any(
        len(cell.split()) > 1 or cell.strip() in column for cell, column in zip(cells, columns, strict=True)
    ):
        return False
    return any(
        len(column) > 1 and (most(" " in text for text in column) or len(column) > 3 * len(set(column)))
        for column in columns
    )


def _names_the_text(rows: list[Line], place: int, reading: TextReading, is_certain: bool) -> bool:
    """A word such as "comment" may also be a cell of a row, or stand between two commas of a sentence."""
    cells, below = rows[place].cells, rows[place + 1 :]
    if len(cells) < 2 or not text_columns(cells, column_name(reading.field)):
        return False
    if is_certain and place == 0 and (len(trimmed(cells)) > 1 or len(rows) == 1):
        return not any(cell.strip().isdigit() for cell in cells)
    if not _could_be_names(cells) or not most(len(row.cells) >= len(trimmed(cells)) for row in below):
        return False
    has_companion = any(cell.strip().casefold() in COMPANIONS for cell in cells)
    is_widest = all(len(trimmed(row.cells)) < len(trimmed(cells)) for row in rows[:place])
    fits = most(len(row.cells) == len(cells) for row in below)
    if len(trimmed(cells)) == 1:
        return fits and all(len(trimmed(row.cells)) == 1 for row in below)
    if is_certain:
        return is_widest or has_companion or _heads_keys(cells, below)
    is_tight = not any(cell.startswith(" ") for cell in cells)
    return _heads_keys(cells, below) or (fits and is_tight and (is_widest or has_companion))


def _without_usual_names(separator: str, rows: list[Line], reading: TextReading) -> Table:
    """It has a header if its first whole row is unlike those below."""
    if reading.header is not None:
        return Table(separator, rows, reading.header)
    width = _usual_width(rows)
    for place, (_, cells) in enumerate(rows[:HEADER_ROWS]):
        if len(cells) != width:
            continue
        below, is_named = rows[place + 1 :], bool(column_name(reading.field))
        if _could_be_names(cells) and (is_named or _heads_keys(cells, below) or _heads_texts(cells, below)):
            return Table(separator, rows[place:], True)
        if len(trimmed(cells)) > 1 or width == 1:
            break
    return Table(separator, rows, False)


def _is_quoted_column(sample: list[str], rows: list[Line]) -> bool:
    return any(row.cells != [sample[row.number - 1].rstrip("\r\n")] for row in rows)


def _is_unlike_prose(table: Table, sample: list[str], is_numbered: bool) -> bool:
    """If a column was asked for by its number, regular rows are enough."""
    rows, width = table.rows[table.has_header :], _width(table)
    if width < 2 or (_regularity(table.rows) < 0.9 and not (is_numbered and table.separator == "\t")):
        return False
    columns = _columns(rows, width)
    has_text_and_keys = 0 < len(_prose_columns(columns)) < width and any(
        _holds_keys_or_classes(column, place) for place, column in enumerate(columns)
    )
    if table.separator == "\t":
        is_indented = 2 * len(columns[0]) < len(rows)
        return is_numbered or (not is_indented and (table.has_header or has_text_and_keys))
    # In prose, a space follows a comma, unless that stands within a number.
    if most(any(cell.startswith(" ") for cell in row.cells[1:]) for row in table.rows):
        return False
    if is_numbered:
        return True
    if table.has_header:
        return all(IDENTIFIER.fullmatch(cell) for cell in table.rows[0].cells[:width] if cell)
    if table.separator != "|" and not quotes_whole_cells(sample, table.separator):
        return False
    cuts_numbers = most(re.search(r"\d,\d{3}\b", ",".join(row.cells)) for row in rows)
    return has_text_and_keys and len(rows) > 1 and not cuts_numbers


def _holds_keys_or_classes(column: list[str], place: int) -> bool:
    """A bullet, an item's number or a speaker before a line is part of it."""
    if most(KEY.fullmatch(cell) and not ITEM_NUMBER.fullmatch(cell) for cell in column):
        return True
    return len(set(column)) < len(column) and most(map((IDENTIFIER if place else CLASS).fullmatch, column))


def _prose_columns(columns: list[list[str]]) -> list[int]:
    """Those that hold neither keys nor labels."""
    worded = [[not (KEY.fullmatch(text) or IDENTIFIER.fullmatch(text)) for text in one] for one in columns]
    found = [place for place, cells in enumerate(worded) if most(cells)]
    found = found or [place for place, cells in enumerate(worded) if any(cells)]
    return [place for place in found if 2 * len(set(columns[place])) > len(columns[place])] or found


def _column_names(table: Table) -> list[str]:
    width = _width(table)
    return table.rows[0].cells[:width] if table.has_header else [str(n + 1) for n in range(width)]


def find_text_column(table: Table, name: str, reading: TextReading) -> int:
    names, where = [cell.strip() for cell in _column_names(table)], f"{name}:{table.rows[0].number}"
    if table.has_header or reading.field:
        return require_text_column(names, reading.field, where)
    columns = _columns(table.rows, len(names))
    if len(found := _prose_columns(columns) if len(names) > 1 else [0]) != 1:
        starts = (f"{place} ({''.join(column[:1])[:20]!r})" for place, column in enumerate(columns, 1))
        raise unclear_column(list(starts), where)
    if len(names) > 1:
        log.info("%s: the table has no header, and its text is in column %d", where, found[0] + 1)
    return found[0]


def _with_inner_spaces(cells: list[str], column: int, written: list[str]) -> list[str]:
    """Reading a spaced row has also dropped the spaces after the unquoted separators within its text."""
    written = trimmed(written)
    is_unquoted = [part.lstrip(" ") for part in written] == cells
    return cells[: column + 1] + written[column + 1 :] if is_unquoted else cells


def _rejoined(cells: list[str], column: int, width: int, separator: str, where: str) -> list[str]:
    """Beside one column of ids or labels, the separators that a text holds need no quoting."""
    other, *parts = cells if column else [cells[-1], *cells[:-1]]
    if width > 2 or (width == 2 and not (KEY.fullmatch(other) or IDENTIFIER.fullmatch(other))):
        raise InputError(f"{where}: {len(cells)} columns, not {width}; quote a text with {separator!r}")
    if width == 1:
        return [separator.join(cells)]
    return [other, separator.join(parts)] if column else [separator.join(parts), other]

"""The rows of a CSV or TSV file, as a stream."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from goodtok.archives import MAX_BYTES
from goodtok.errors import InputError

csv.field_size_limit(MAX_BYTES)

SEPARATORS = "\t;,|"
# How much of a file is looked at to tell its layout.
SAMPLE_CHARACTERS, SAMPLE_LINES = 1_000_000, 1000
# The separator of a table with one column: a noncharacter, which no text holds.
NO_SEPARATOR = "\uffff"


class Line(NamedTuple):
    number: int
    cells: list[str]


def take_sample(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        if (size := size + len(line)) >= SAMPLE_CHARACTERS or len(sample) >= SAMPLE_LINES:
            break
    return sample


def trimmed(cells: list[str]) -> list[str]:
    """Spreadsheets pad rows with empty cells."""
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    return cells


def plain_rows(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Line]:
    """Those that hold anything, with quotation marks as text."""
    for number, line in enumerate(lines, first):
        if "".join(cells := line.rstrip("\r\n").split(separator)).strip():
            yield Line(number, cells)


def quoted_rows(
    lines: Iterable[str], separator: str, name: str, first: int = 1, spaced: bool = False, strict: bool = True
) -> Iterator[Line]:
    """Those that hold anything. If `spaced`, the spaces after a separator belong to it."""
    reader, start = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=spaced), first
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Line(start, cells)
            start = first + reader.line_num
    except csv.Error:
        raise InputError(
            f"{name}:{start}: broken quoting: a cell that opens with a quotation mark must end with one,"
            " and those within it must be doubled"
        ) from None


def swallows_rows(quoted: Sequence[Line], plain: Sequence[Line]) -> bool:
    """Whether quoting joins lines that are whole rows by themselves."""
    return len(quoted) < len(plain) and len({len(line.cells) for line in plain}) == 1


def maybe_quoted_rows(
    lines: Iterator[str], separator: str, name: str, first: int = 1, strict: bool = True
) -> Iterator[Line]:
    """The lines from the first quotation mark on show whether the file has quoting."""
    for number, line in enumerate(lines, first):
        if '"' not in line:
            yield from plain_rows([line], separator, number)
            continue
        sample = [line, *take_sample(lines)]
        if _is_quoting(sample, separator):
            yield from quoted_rows(chain(sample, lines), separator, name, number, strict=strict)
        else:
            yield from plain_rows(chain(sample, lines), separator, number)


def quotes_whole_cells(sample: list[str], separator: str) -> bool:
    """Whether quotation marks stand only around whole cells. The sample may end within one."""
    ends = re.escape(separator) + r"\r\n"
    cell = rf'(?:"(?:[^"]++|"")*+(?:"|\Z)|[^"{ends}]*+)(?:[{ends}]|\Z)'
    return bool(re.fullmatch(f"(?:{cell})*+", "".join(sample)))


def _is_quoting(lines: list[str], separator: str) -> bool:
    if not quotes_whole_cells(lines, separator):
        return False
    quoted, plain = list(quoted_rows(lines, separator, "", strict=False)), list(plain_rows(lines, separator))
    if swallows_rows(quoted, plain) and len(plain[0].cells) > 1:
        return False
    # A writer quotes either in every row, or only the cells that need it.
    needs = {*'"\r\n,', *(SEPARATORS if separator == NO_SEPARATOR else separator)}
    has_need = any(needs.intersection(cell) for row in quoted for cell in row.cells)
    return has_need or all('"' in "".join(row.cells) for row in plain)

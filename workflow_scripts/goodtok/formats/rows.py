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
# Quotation marks stand only around whole cells. A sample may end within one.
QUOTED_TABS = re.compile(r'(?:(?:"(?:[^"]++|"")*+(?:"|\Z)|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')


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
    except csv.Error as error:
        raise InputError(
            f"{name}:{start}: broken quoting ({error}); if quotation marks are plain text, turn quoting off"
        ) from None


def swallows_rows(quoted: Sequence[Line], plain: Sequence[Line]) -> bool:
    """Whether quoting joins lines that are whole rows by themselves."""
    return len(quoted) < len(plain) and len({len(line.cells) for line in plain}) == 1


def tab_rows(lines: Iterator[str], name: str, first: int = 1, strict: bool = True) -> Iterator[Line]:
    """Many TSV files have no quoting. The lines from the first quotation mark on show whether this has."""
    for number, line in enumerate(lines, first):
        if '"' not in line:
            yield from plain_rows([line], "\t", number)
            continue
        sample = [line, *take_sample(lines)]
        if _is_quoting(sample, name):
            yield from quoted_rows(chain(sample, lines), "\t", name, number, strict=strict)
        else:
            yield from plain_rows(chain(sample, lines), "\t", number)


def _is_quoting(lines: list[str], name: str) -> bool:
    if not QUOTED_TABS.fullmatch("".join(lines)):
        return False
    quoted, plain = list(quoted_rows(lines, "\t", name, strict=False)), list(plain_rows(lines, "\t"))
    if swallows_rows(quoted, plain) and len(plain[0].cells) > 1:
        return False
    # A writer quotes either in every row, or only the cells that need it.
    has_need = any(re.search('["\t\r\n,]', cell) for row in quoted for cell in row.cells)
    return has_need or all('"' in "".join(row.cells) for row in plain)

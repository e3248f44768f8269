"""CoNLL-U, with the line of every fault."""

import csv
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from goodtok.archives import read_blobs
from goodtok.errors import InputError
from goodtok.formats.conllu_forms import regular_forms

log = logging.getLogger(__name__)
COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
TEXT_COMMENT, ID_COMMENT = "# text = ", "# sent_id = "


class Nodes(NamedTuple):
    """A sentence's words and empty nodes, such as 5.1. Ranges such as 3-4 only repeat their words."""

    lines: list[int]
    rows: list[str]
    # As it was written, if a comment says.
    text: str
    id: str = ""

    def forms(self) -> list[str]:
        return [row.split("\t", 2)[1] for row in self.rows]


def read_nodes(path: Path, encoding: str = "utf-8") -> Iterator[Nodes]:
    (blob,) = read_blobs(path)
    return parse_nodes(blob.text(encoding), blob.name)


def read_sentences(path: Path, encoding: str = "utf-8") -> Iterator[list[str]]:
    (blob,) = read_blobs(path)
    text = blob.text(encoding)
    return iter(regular_forms(text.encode()) or map(Nodes.forms, parse_nodes(text, blob.name)))


def parse_nodes(text: str, name: str) -> Iterator[Nodes]:
    """For their licences, some treebanks have an underscore for each word, in all or some documents."""
    count, blank = 0, []
    for nodes in _sentences(text, name):
        count += 1
        if all(row.split("\t", 2)[1] == "_" for row in nodes.rows):
            blank.append(nodes.lines[0])
        yield nodes
    if 2 * len(blank) > count:
        raise InputError(
            f"{name}:{blank[0]}: this treebank is shipped without its text, and has _ for every word of"
            f" {len(blank):,} of its {count:,} sentences. Its README says how to get the words"
        )
    if blank:
        log.warning(
            "%s:%d: %d of %d sentences are shipped without their text, as _",
            name,
            blank[0],
            len(blank),
            count,
        )


def _sentences(text: str, name: str) -> Iterator[Nodes]:
    lines: list[int] = []
    rows: list[str] = []
    expected, tabs, written, own_id = 1, len(COLUMNS) - 1, "", ""
    for number, line in enumerate(map(str.rstrip, [*_lines(text), ""]), 1):
        if line.count("\t") == tabs and line.startswith(f"{expected}\t"):
            expected += 1
        elif not line:
            if rows:
                yield Nodes(lines, rows, written, own_id)
            lines, rows, expected, written, own_id = [], [], 1, "", ""
            continue
        elif line.startswith(TEXT_COMMENT):
            written = line.removeprefix(TEXT_COMMENT)
            continue
        elif line.startswith(ID_COMMENT):
            own_id = line.removeprefix(ID_COMMENT)
            continue
        elif line[0] == "#" or not _is_empty_node(line.split("\t"), expected, f"{name}:{number}"):
            continue
        lines.append(number)
        rows.append(line)


def _lines(text: str) -> list[str]:
    """A spreadsheet quotes the cells that hold a comma or a quotation mark, and leaves no such mark bare."""
    lines = text.split("\n")
    quoted = text.startswith('"#') or any(cell in text for cell in ('\t""""\t', '\t","\t', '\n"#'))
    if not quoted or '\t"\t' in text:
        return lines
    return ["\t".join(next(csv.reader([line], "excel-tab"))) for line in lines]


def _is_empty_node(cells: list[str], expected: int, where: str) -> bool:
    """A line that is not the expected word must be an empty node or a range."""
    if len(cells) != len(COLUMNS):
        raise InputError(f"{where}: CoNLL-U has {len(COLUMNS)} tab-separated columns, not {len(cells)}")
    try:
        identifier = parse_id_value(cells[0])
    except ParseException:
        identifier = None
    if identifier is None:
        raise InputError(f"{where}: {cells[0]!r} is not a word ID such as 3, 3-4 or 3.1")
    if isinstance(identifier, int):
        raise InputError(
            f"{where}: expected word {expected}, got {identifier};"
            " blank lines must stand between sentences and nowhere else"
        )
    return identifier[1] == "."

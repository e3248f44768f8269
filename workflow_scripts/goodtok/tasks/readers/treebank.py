"""CoNLL-U, with the line of every fault."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from goodtok.errors import InputError
from goodtok.files import numbered_lines

COLUMNS = 10


class Node(NamedTuple):
    """A word, or an empty node such as 5.1. Ranges such as 3-4 only repeat their words."""

    line: int
    is_word: bool
    form: str
    upos: str
    head: str
    relation: str


def read_sentences(path: Path) -> Iterator[list[Node]]:
    nodes: list[Node] = []
    words = 0
    for number, line in numbered_lines(path):
        if not line.strip():
            if nodes:
                yield nodes
            nodes, words = [], 0
        elif not line.startswith("#"):
            fields = line.rstrip().split("\t")
            if len(fields) != COLUMNS:
                raise InputError(
                    f"{path}:{number}: CoNLL-U has {COLUMNS} tab-separated columns, not {len(fields)}"
                )
            identifier = _parse_id(fields[0], f"{path}:{number}")
            if isinstance(identifier, int):
                words += 1
                if identifier != words:
                    raise InputError(
                        f"{path}:{number}: expected word {words}, got {identifier};"
                        " exactly the sentences must be separated by blank lines"
                    )
            elif identifier[1] == "-":
                continue
            nodes.append(
                Node(number, isinstance(identifier, int), fields[1], fields[3], fields[6], fields[7])
            )
    if nodes:
        yield nodes


def _parse_id(text: str, where: str) -> int | tuple[int, str, int]:
    try:
        identifier = parse_id_value(text)
    except ParseException:
        identifier = None
    if identifier is None:
        raise InputError(f"{where}: {text!r} is not a word ID such as 3, 3-4 or 3.1")
    return identifier

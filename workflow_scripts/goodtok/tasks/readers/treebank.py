"""CoNLL-U, with the line of every fault."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conllu import Metadata, Token, TokenList
from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from goodtok.archives import Blob, read_blobs
from goodtok.errors import InputError
from goodtok.study.datasets import Reading
from goodtok.tasks import Task
from goodtok.tasks.readers.base import Row, Rows
from goodtok.tasks.records import ParsedSentence

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
# The column behind each field of a record.
FIELDS = {"tags": "upos", "heads": "head", "relations": "deprel"}


class Node(NamedTuple):
    """A word, or an empty node such as 5.1. Ranges such as 3-4 only repeat their words."""

    line: int
    is_word: bool
    form: str
    upos: str
    head: str
    deprel: str


def read_sentences(path: Path) -> Iterator[list[Node]]:
    (blob,) = read_blobs(path)
    return _parse(blob.text(), blob.name)


def read_conllu(blob: Blob, reading: Reading, task: Task) -> Rows:
    """sent_id comments are optional and need not be unique, so they are not used as ids."""
    for nodes in _parse(blob.text(reading.encoding), blob.name):
        words = [node for node in nodes if node.is_word]
        fields = {"words": [word.form for word in words]}
        for field, column in FIELDS.items():
            if field in task.record.model_fields:
                fields[field] = [getattr(word, column).strip() for word in words]
                for word, value in zip(words, fields[field], strict=True):
                    if value in ("", "_"):
                        raise InputError(f"{blob.name}:{word.line}: {word.form!r} has no {column.upper()}")
        yield Row(f"{blob.name}:{nodes[0].line}", fields)


def as_conllu(sentence: ParsedSentence) -> str:
    tokens = [
        Token(dict.fromkeys(COLUMNS) | {"id": number, "form": form, "head": head, "deprel": relation})
        for number, (form, head, relation) in enumerate(
            zip(sentence.words, sentence.heads, sentence.relations, strict=True), 1
        )
    ]
    return TokenList(tokens, Metadata(sent_id=sentence.id)).serialize()


def _parse(text: str, name: str) -> Iterator[list[Node]]:
    nodes: list[Node] = []
    words = 0
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.rstrip().split("\t")
        if len(cells) == len(COLUMNS) and cells[0] == str(words + 1):
            words += 1
            nodes.append(Node(number, True, cells[1], cells[3], cells[6], cells[7]))
        elif not line.strip():
            if nodes:
                yield nodes
            nodes, words = [], 0
        elif not line.startswith("#") and _is_empty_node(cells, words + 1, f"{name}:{number}"):
            nodes.append(Node(number, False, cells[1], cells[3], cells[6], cells[7]))
    if nodes:
        yield nodes


def _is_empty_node(cells: list[str], expected: int, where: str) -> bool:
    """A line that is not the expected word must be an empty node or a range."""
    if len(cells) != len(COLUMNS):
        raise InputError(f"{where}: CoNLL-U has {len(COLUMNS)} tab-separated columns, not {len(cells)}")
    identifier = _parse_id(cells[0], where)
    if isinstance(identifier, int):
        raise InputError(
            f"{where}: expected word {expected}, got {identifier};"
            " blank lines must stand between sentences and nowhere else"
        )
    return identifier[1] == "."


def _parse_id(text: str, where: str) -> int | tuple[int, str, int]:
    try:
        identifier = parse_id_value(text)
    except ParseException:
        identifier = None
    if identifier is None:
        raise InputError(f"{where}: {text!r} is not a word ID such as 3, 3-4 or 3.1")
    return identifier

"""CoNLL-U, with the line of every fault."""

from conllu import Metadata, Token, TokenList

from goodtok.errors import InputError
from goodtok.formats.conllu import COLUMNS, parse_nodes
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.records import ParsedSentence, Row, Rows

# The column behind each field of a record.
FIELDS = {"tags": "upos", "heads": "head", "relations": "deprel"}


def read_conllu(file: TaskFile, layout: FileLayout) -> Rows:
    """sent_id comments are optional and need not be unique, so they are not used as ids."""
    for nodes in parse_nodes(file.text, file.name):
        words = {line: row.split("\t") for line, row in zip(nodes.lines, nodes.rows, strict=True)}
        words = {line: row for line, row in words.items() if "." not in row[0]}
        fields = {"words": [row[1] for row in words.values()]}
        for field, column in FIELDS.items():
            if field in file.task.fields:
                fields[field] = [row[COLUMNS.index(column)].strip() for row in words.values()]
                for (line, row), value in zip(words.items(), fields[field], strict=True):
                    if value in ("", "_"):
                        raise InputError(f"{file.name}:{line}: {row[1]!r} has no {column.upper()}")
        yield Row(f"{file.name}:{nodes.lines[0]}", fields)


def as_conllu(sentence: ParsedSentence) -> str:
    tokens = [
        Token(dict.fromkeys(COLUMNS) | {"id": number, "form": form, "head": head, "deprel": relation})
        for number, (form, head, relation) in enumerate(
            zip(sentence.words, sentence.heads, sentence.relations, strict=True), 1
        )
    ]
    return TokenList(tokens, Metadata(sent_id=sentence.id)).serialize()

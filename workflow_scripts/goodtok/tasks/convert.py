"""From upstream task files to examples."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from goodtok.errors import InputError
from goodtok.tasks import Task
from goodtok.tasks.readers.treebank import Node, read_sentences
from goodtok.tasks.records import Example, bad_record

# The CoNLL-U column behind each field of a record.
TREEBANK_FIELDS = {"tags": "upos", "heads": "head", "relations": "relation"}


def convert_file(task: Task, path: Path) -> list[Example]:
    """Ids count the examples from 1, since sent_id comments are optional and need not be unique."""
    examples = []
    for number, nodes in enumerate(read_sentences(path), 1):
        fields = _treebank_fields(task, [node for node in nodes if node.is_word], path)
        try:
            examples.append(task.record(id=str(number), **fields))
        except ValidationError as error:
            raise bad_record(error, f"{path}:{nodes[0].line}: in the sentence that starts here") from None
    if not examples:
        raise InputError(f"{path} holds no examples")
    return examples


def _treebank_fields(task: Task, words: list[Node], path: Path) -> dict[str, Any]:
    fields = {"words": [word.form for word in words]}
    for field, column in TREEBANK_FIELDS.items():
        if field in task.record.model_fields:
            fields[field] = [getattr(word, column).strip() for word in words]
            for word, value in zip(words, fields[field], strict=True):
                if value in ("", "_"):
                    raise InputError(f"{path}:{word.line}: {word.form!r} has no {column.upper()}")
    return fields

"""The examples to predict, from a file or from Python. Their labels are not read, and may be absent."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from goodtok.archives import is_archive, read_blobs
from goodtok.config.datasets import Reading
from goodtok.formats.folders import read_folder
from goodtok.tasks import Task
from goodtok.tasks.convert import as_examples, read_rows
from goodtok.tasks.guessing.objects import field_keys
from goodtok.tasks.readers.objects import named_records, named_rows
from goodtok.tasks.readers.texts import text_row
from goodtok.tasks.records import Example, Row

log = logging.getLogger(__name__)

Given = str | Sequence[str] | Mapping[str, Any]


def read_unlabelled(task: Task, path: Path, reading: Reading, members: str | None = None) -> list[Example]:
    """A sentence's words may come in columns, whatever the task."""
    formats = (*task.formats, "conllu", "columns") if task.labels_words else task.formats
    task = replace(task, labelled=False, formats=formats)

    def rows_at(path: Path) -> Iterator[Row]:
        for blob in read_blobs(path, members):
            yield from read_rows(task, blob, reading, is_alone)

    is_whole_folder = path.is_dir() and members is None
    is_alone = not (path.is_dir() or is_archive(path.name))
    rows = read_folder(path, rows_at, reading.text_column) if is_whole_folder else rows_at(path)
    return _examples(task, _with_words(rows), path)


def _with_words(rows: Iterable[Row]) -> list[Row]:
    """A sentence without words cannot be tagged. The others keep their numbers."""
    numbered = [Row(where, {"id": number} | fields) for number, (where, fields) in enumerate(rows, 1)]
    if empty := [row.where for row in numbered if row.fields.get("words") == []]:
        log.warning("%s: skipped a record without words (%d in all)", empty[0], len(empty))
    return [row for row in numbered if row.fields.get("words") != []]


def given_unlabelled(task: Task, items: Iterable[Given]) -> list[Example]:
    """Each is a text, a list of words, or a record's fields."""
    task, rows = replace(task, labelled=False), []
    for number, item in enumerate(items, 1):
        where = f"example {number}"
        if isinstance(item, str):
            rows.append(text_row(task, item, where))
        else:
            fields = dict(item) if isinstance(item, Mapping) else {"words": list(item)}
            records = list(named_records([(where, fields)], Reading()))
            rows += named_rows(records, field_keys(records, task, Reading()), Reading())
    return _examples(task, rows, "the list")


def _examples(task: Task, rows: list[Row], origin: object) -> list[Example]:
    return as_examples(
        task, [Row(where, task.record.labelled(fields, "O")) for where, fields in rows], origin
    )

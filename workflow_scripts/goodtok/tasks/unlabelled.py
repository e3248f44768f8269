"""The examples to predict, from a file or from Python. Their labels are not read, and may be absent."""

import io
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from goodtok.archives import Blob, content_suffix, is_archive, read_blobs
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.documents import TextReading
from goodtok.formats.fields import find_column
from goodtok.formats.folders import read_folder
from goodtok.formats.kinds import Kind, kind_by_name
from goodtok.formats.records import viewer_row
from goodtok.formats.rows import take_sample
from goodtok.formats.text import documents_in
from goodtok.tasks import Task
from goodtok.tasks.convert import as_examples, evident_format, read_rows
from goodtok.tasks.readers.delimited import FASTTEXT
from goodtok.tasks.readers.objects import json_objects, named_rows, parquet_objects
from goodtok.tasks.readers.word_layouts import has_token_lines, has_word_lists
from goodtok.tasks.records import Example, Row, Sentence
from goodtok.tokenizer.fit import WORD_OR_SIGN

log = logging.getLogger(__name__)

# What the reader of documents calls the formats of task data.
KINDS: dict[str, Kind] = {
    "lines": "lines",
    "files": "whole",
    "delimited": "table",
    "json": "json",
    "parquet": "columnar",
    "conllu": "conllu",
}

Given = str | Sequence[str] | Mapping[str, Any]


def read_unlabelled(task: Task, path: Path, reading: Reading, members: str | None = None) -> list[Example]:
    """A sentence's words may come in columns, whatever the task."""
    formats = (*task.formats, *["conllu", "columns"] * issubclass(task.record, Sentence))
    task = replace(task, labelled=False, formats=formats)

    def rows_at(path: Path) -> Iterator[Row]:
        for blob in read_blobs(path, members):
            yield from _rows(task, blob, reading, is_alone)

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
            rows.append(_from_line(task, item, where))
        else:
            fields = dict(item) if isinstance(item, Mapping) else {"words": list(item)}
            rows += named_rows([(where, fields)], Reading(), task)
    return _examples(task, rows, "the list")


def _examples(task: Task, rows: list[Row], origin: object) -> list[Example]:
    return as_examples(
        task, [Row(where, task.record.labelled(fields, "O")) for where, fields in rows], origin
    )


def _from_line(task: Task, line: str, where: str) -> Row:
    if task.answers_questions:
        question, _, context = line.partition("\t")
        if not context.strip():
            raise InputError(f"{where}: expected a question, a tab, and the paragraph that answers it")
        return Row(where, {"question": question.strip(), "context": context.strip()})
    if issubclass(task.record, Sentence):
        return Row(where, {"words": WORD_OR_SIGN.findall(line)})
    return Row(where, {"text": line})


def _rows(task: Task, blob: Blob, reading: Reading, is_alone: bool) -> list[Row]:
    """Words and questions come from the readers of task data, and texts from that of every command."""
    layout = reading.format or evident_format(task, blob, reading) or _task_layout(task, blob, reading)
    if layout and not _holds_texts(task, layout, blob, reading):
        return read_rows(task, blob, reading.changed({"format": layout}))
    options = TextReading(
        reading.encoding, reading.text_column, reading.separator, reading.header, reading.quoting, is_alone
    )
    rows = []
    for where, text, own_id in documents_in(
        io.BytesIO(blob.data), blob.name, options, KINDS.get(layout or "")
    ):
        fields = _from_line(task, text, where).fields
        rows.append(Row(where, fields if own_id is None else fields | {"id": own_id}))
    return rows


def _holds_texts(task: Task, layout: str, blob: Blob, reading: Reading) -> bool:
    if layout == "records" and issubclass(task.record, Sentence) and not reading.format:
        return not has_word_lists(take_sample(blob.lines(reading.encoding)), reading)
    if task.answers_questions or layout not in KINDS:
        return layout == "lines"
    if layout == "delimited":
        return not FASTTEXT.match(blob.text(reading.encoding).lstrip())
    if not issubclass(task.record, Sentence) or layout in ("lines", "files"):
        return True
    return layout != "conllu" and not _lists_words(layout, blob, reading)


def _lists_words(layout: str, blob: Blob, reading: Reading) -> bool:
    """Whether the first record has its sentence as a list of words."""
    records = json_objects(blob, reading) if layout == "json" else parquet_objects(blob)
    record = records[0][1] if records else None
    if not isinstance(record, dict):
        return False
    record = viewer_row(record, reading.text_column)
    column = find_column(record, "words", reading.text_column)
    value = dict(enumerate(record.values())).get(column) if column is not None else None
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _task_layout(task: Task, blob: Blob, reading: Reading) -> str | None:
    """None leaves the file to the reader of documents."""
    sample = [line.rstrip("\r\n") for line in take_sample(blob.lines(reading.encoding))]
    if task.answers_questions:
        return "records" if content_suffix(blob.name) == ".csv" else "lines"
    if not issubclass(task.record, Sentence):
        return "delimited" if FASTTEXT.match("".join(sample).lstrip()) else None
    return (
        "columns"
        if kind_by_name(blob.name) != "whole" and has_token_lines(sample, blob.name, reading)
        else None
    )

"""Examples with named fields: a JSON list, JSON Lines, Parquet or Arrow."""

import io
from collections.abc import Iterable
from typing import Any

from goodtok.config.base import as_list
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.records import (
    Placed,
    Records,
    columnar_records,
    json_line_records,
    json_records,
    viewer_row,
)
from goodtok.tasks.layout import FieldKeys, FileLayout, TaskFile
from goodtok.tasks.records import Row, Rows


def read_objects(file: TaskFile, layout: FileLayout) -> Rows:
    return named_rows(named_records(stored_values(file, layout), file.reading), layout.keys, file.reading)


def stored_values(file: TaskFile, layout: FileLayout) -> Records:
    if layout.format == "parquet":
        return columnar_records(io.BytesIO(file.blob.data), file.name)
    read = json_line_records if layout.is_json_lines else json_records
    return read(file.blob.lines(file.reading.encoding), file.name)


def named_records(values: Iterable[Placed], reading: Reading) -> Records:
    for where, value in values:
        if not isinstance(value, dict):
            raise InputError(f"{where}: expected an object with named fields")
        yield where, viewer_row(value, reading.text_column)


def named_rows(records: Iterable[Placed], keys: FieldKeys, reading: Reading) -> Rows:
    for where, record in records:
        fields = {field: record[key] for field, key in keys[tuple(record)].items()}
        if "answers" in fields:
            if (reading.ids_containing or "") not in str(fields.get("id", "")):
                continue
            fields["answers"] = plain_answers(fields["answers"], record, where)
        yield Row(where, fields)


def plain_answers(answers: Any, record: dict[str, Any], where: str) -> Any:
    """The hub has a list of texts and a list of starts. A table has one answer, with its start beside it."""
    if isinstance(answers, str):
        answers = {"text": answers, "answer_start": record.get("answer_start")}
    if isinstance(answers, dict):
        texts = as_list(answers.get("text", []))
        starts = as_list(answers.get("answer_start", answers.get("start")))
        if texts and len(texts) != len(starts):
            raise InputError(f"{where}: its answers have {len(texts)} texts but {len(starts)} starts")
        answers = [
            {"text": text, "start": start} for text, start in zip(texts, starts, strict=False) if text != ""
        ]
    if not answers:
        raise InputError(f"{where} has no answer; unanswerable questions (SQuAD 2.0) are not supported")
    return [{"start": a.get("answer_start")} | a if isinstance(a, dict) else a for a in as_list(answers)]

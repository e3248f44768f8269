"""Examples with named fields: a JSON list, JSON Lines, Parquet, Arrow, or a CSV with a record in each row."""

import ast
import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, dropwhile, pairwise
from typing import Any

from goodtok.archives import Blob, content_suffix
from goodtok.config.base import as_list
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS, find_column, require_column
from goodtok.formats.kinds import is_json_lines
from goodtok.formats.records import arrow_batches, json_line_records, json_records, viewer_row
from goodtok.formats.rows import SEPARATORS, take_sample
from goodtok.tasks import Task
from goodtok.tasks.readers.cells import split_table
from goodtok.tasks.records import Row, Rows

LITERAL_PART = re.compile(
    r"""array\(|dtype=\S+?\)|\)|('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+|[\[\]{}:])"""
)


def json_objects(blob: Blob, reading: Reading) -> list[tuple[str, Any]]:
    """Each with its place."""
    lines = blob.lines(reading.encoding)
    read = json_line_records if is_json_lines(sample := take_sample(lines), blob.name) else json_records
    return list(read(chain(sample, lines), blob.name))


def read_json_objects(blob: Blob, reading: Reading, task: Task) -> Rows:
    return named_rows(json_objects(blob, reading), reading, task)


def read_records(blob: Blob, reading: Reading, task: Task) -> Rows:
    """As pandas and the datasets library save lists: in Python's or NumPy's notation, in one cell."""
    text = blob.text(reading.encoding)
    field = "question" if "question" in task.record.model_fields else "words"
    separator = header_separator(text.split("\n", HEADER_ROWS), field, reading)
    if separator is None:
        raise InputError(f"{blob.name}: none of its first {HEADER_ROWS} lines names a column of {field}")
    table = split_table(text, separator, reading.quoting, blob.name)
    header, *lines = dropwhile(lambda line: not _is_header(line.cells, field, reading), table)
    listed = {find_column(header.cells, field) for field in ("words", "tags", "pos", "heads", "relations")}
    listed |= {find_column(header.cells, "answers", "answers")}
    listed = listed if task.labelled else {find_column(header.cells, "words")}
    objects = []
    for number, cells in lines:
        where = f"{blob.name}:{number}"
        if len(cells) != len(header.cells):
            raise InputError(f"{where}: {len(cells)} columns instead of {len(header.cells)}")
        values = [_literal(cell, where) if column in listed else cell for column, cell in enumerate(cells)]
        objects.append(
            (where, dict(zip(map(str.casefold, map(str.strip, header.cells)), values, strict=True)))
        )
    return named_rows(objects, reading, task)


def header_separator(lines: list[str], field: str, reading: Reading) -> str | None:
    """The one by which a line near the top names a column of `field`."""
    above = (line.replace('"', "") for line in lines[:HEADER_ROWS])
    splits = ((mark, line.split(mark)) for line in above for mark in reading.separator or SEPARATORS)
    return next((mark for mark, cells in splits if _is_header(cells, field, reading)), None)


def _is_header(cells: list[str], field: str, reading: Reading) -> bool:
    return len(cells) > 1 and find_column(cells, field, reading.text_column) is not None


def _literal(cell: str, where: str) -> Any:
    """NumPy leaves out the commas, and wraps a list within a dictionary as array([...], dtype=...)."""
    parts = [part for part in LITERAL_PART.findall(cell) if part]
    text = "".join(
        part + "," * (part not in "[{:" and after != ":") for part, after in pairwise([*parts, ""])
    )
    if cell.strip().startswith(("[", "{")) and not LITERAL_PART.sub("", cell).strip(", \n"):
        with suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(text.removesuffix(","))
    raise InputError(f"{where}: expected a list such as ['a', 'b'], got {cell[:40]!r}")


def read_parquet(blob: Blob, reading: Reading, task: Task) -> Rows:
    return named_rows(parquet_objects(blob), reading, task)


def parquet_objects(blob: Blob) -> list[tuple[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        if content_suffix(blob.name) == ".arrow":
            table = arrow_batches(io.BytesIO(blob.data)).read_all()
        else:
            table = pyarrow.parquet.ParquetFile(io.BytesIO(blob.data)).read()
    except pyarrow.ArrowException as error:
        raise InputError(f"{blob.name}: not a whole Parquet file: {error}") from None
    objects = table.to_pylist()
    # Hugging Face datasets store classes as numbers, and their names beside the schema.
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    for column, feature in described.get("info", {}).get("features", {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", {})
        if isinstance(names := inner.get("names"), list):
            for values in objects:
                values[column] = [dict(enumerate(names)).get(number, number) for number in values[column]]
    return [(f"{blob.name}: row {n}", values) for n, values in enumerate(objects, 1)]


def named_rows(objects: Iterable[tuple[str, Any]], reading: Reading, task: Task) -> Rows:
    wanted = dict.fromkeys(("text", "words"), reading.text_column)
    wanted |= dict.fromkeys(("label", "tags"), reading.label_column)
    for where, values in objects:
        if not isinstance(values, dict):
            raise InputError(f"{where}: expected an object with named fields")
        values = viewer_row(values, reading.text_column)
        names = list(values)
        fields = {
            field: values[
                names[
                    require_column(
                        names, task.tag_field if field == "tags" else field, wanted.get(field), where
                    )
                ]
            ]
            for field in task.fields
            if field != "id" or "id" in values
        }
        if "answers" in fields:
            if (reading.ids_containing or "") not in str(fields.get("id", "")):
                continue
            fields["answers"] = plain_answers(fields["answers"], values, where)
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

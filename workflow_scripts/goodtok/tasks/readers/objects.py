"""Examples with named fields: a JSON list, JSON Lines or Parquet."""

import io
import json
from collections.abc import Iterable
from typing import Any

from goodtok.archives import Blob
from goodtok.errors import InputError
from goodtok.study.datasets import Reading
from goodtok.tasks import Task
from goodtok.tasks.readers.base import Row, Rows, require_column


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{first_line + error.lineno - 1}: not valid JSON: {error.msg}") from None


def read_json_objects(blob: Blob, reading: Reading, task: Task) -> Rows:
    text = blob.text(reading.encoding)
    if text.lstrip().startswith("["):
        objects = [
            (f"{blob.name}: record {n}", value) for n, value in enumerate(parse_json(text, blob.name), 1)
        ]
    else:
        lines = ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
        objects = [(f"{blob.name}:{n}", parse_json(line, blob.name, n)) for n, line in lines]
    return _rows(objects, reading, task)


def read_parquet(blob: Blob, reading: Reading, task: Task) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(blob.data)).read()
    except pyarrow.ArrowException as error:
        raise InputError(f"{blob.name}: not a whole Parquet file: {error}") from None
    objects = table.to_pylist()
    # Hugging Face datasets store classes as numbers, and their names beside the schema.
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    for column, feature in described.get("info", {}).get("features", {}).items():
        if isinstance(feature, dict) and (names := feature.get("feature", {}).get("names")):
            for values in objects:
                values[column] = [dict(enumerate(names)).get(number, number) for number in values[column]]
    return _rows(((f"{blob.name}: row {n}", values) for n, values in enumerate(objects, 1)), reading, task)


def _rows(objects: Iterable[tuple[str, Any]], reading: Reading, task: Task) -> Rows:
    wanted = dict.fromkeys(("text", "words"), reading.text_column)
    wanted |= dict.fromkeys(("label", "tags"), reading.label_column)
    for where, values in objects:
        if not isinstance(values, dict):
            raise InputError(f"{where}: expected an object with named fields")
        names = list(values)
        fields = {
            field: values[names[require_column(names, field, wanted.get(field), where)]]
            for field in task.record.model_fields
            if field != "id" or "id" in values
        }
        yield Row(where, fields)

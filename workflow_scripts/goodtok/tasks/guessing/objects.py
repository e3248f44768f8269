"""Which key of a record holds which field."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from goodtok.config.datasets import Reading
from goodtok.formats.fields import find_column, require_column
from goodtok.formats.kinds import is_json_lines
from goodtok.formats.records import Placed, viewer_row
from goodtok.tasks import Task
from goodtok.tasks.layout import FieldKeys, FileLayout, TaskFile
from goodtok.tasks.readers.objects import named_records, stored_values
from goodtok.tasks.readers.squad import articles


def objects_layout(file: TaskFile, name: str) -> FileLayout:
    layout = _container(file, name)
    if name == "squad":
        first = next(articles(file, layout), None)
        if not (isinstance(first, dict) and first.keys() & {"question", "row"}):
            return layout
        layout = replace(layout, format="json")
    records = named_records(stored_values(file, layout), file.reading)
    return replace(layout, keys=field_keys(records, file.task, file.reading))


def lists_words(file: TaskFile, name: str) -> bool:
    """Whether the first record has its sentence as a list of words."""
    record: Any = next((value for _, value in stored_values(file, _container(file, name))), None)
    if not isinstance(record, dict):
        return False
    record = viewer_row(record, file.reading.text_column)
    column = find_column(record, "words", file.reading.text_column)
    value = dict(enumerate(record.values())).get(column) if column is not None else None
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def field_keys(records: Iterable[Placed], task: Task, reading: Reading) -> FieldKeys:
    wanted = dict.fromkeys(("text", "words"), reading.text_column)
    wanted |= dict.fromkeys(("label", "tags"), reading.label_column)
    looked_for = {field: task.tag_field if field == "tags" else field for field in task.fields}
    found: FieldKeys = {}
    for where, record in records:
        if (keys := tuple(record)) not in found:
            found[keys] = {
                field: keys[require_column(keys, usual, wanted.get(field), where)]
                for field, usual in looked_for.items()
                if field != "id" or "id" in keys
            }
    return found


def _container(file: TaskFile, name: str) -> FileLayout:
    return FileLayout(name, is_json_lines=name != "parquet" and is_json_lines(file.sample, file.name))

"""From one upstream task file to examples."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from goodtok.archives import Blob, read_blobs
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.tasks import Task
from goodtok.tasks.guessing import guess_layout
from goodtok.tasks.label_checks import stray_classes
from goodtok.tasks.labels import unify_labels
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.readers import columns, delimited, objects, squad, texts, treebank
from goodtok.tasks.records import Example, Row, Rows, as_example

log = logging.getLogger(__name__)

READERS: dict[str, Callable[[TaskFile, FileLayout], Rows]] = {
    "conllu": treebank.read_conllu,
    "columns": columns.read_columns,
    "delimited": delimited.read_delimited,
    "lines": texts.read_lines,
    "files": texts.read_whole_file,
    "json": objects.read_objects,
    "parquet": objects.read_objects,
    "records": delimited.read_records,
    "squad": squad.read_squad,
    "fasttext": texts.read_fasttext,
    "documents": texts.read_documents,
}


def convert_file(
    task: Task, path: Path, reading: Reading | None = None, members: str | None = None
) -> list[Example]:
    reading = reading or Reading()
    files = [read_rows(task, blob, reading) for blob in read_blobs(path, members)]
    if not reading.keep_tags:
        unify_labels(task.record, files)
    examples = as_examples(task, [row for rows in files for row in rows], path)
    for remark in stray_classes(examples):
        log.warning("%s: %s", path, remark)
    return examples


def read_rows(task: Task, blob: Blob, reading: Reading, is_alone: bool = True) -> list[Row]:
    file = TaskFile(task, blob, reading, is_alone)
    layout = guess_layout(file)
    rows = list(READERS[layout.format](file, layout))
    for _, fields in rows:
        if reading.delete_line_breaks and isinstance(fields.get("text"), str):
            fields["text"] = fields["text"].replace("\n", "").replace("\r", "")
    return rows


def as_examples(task: Task, rows: Iterable[Row], origin: object) -> list[Example]:
    """Examples without an id are numbered from 1. A repeated id gets a suffix, so that none is lost."""
    examples = []
    seen: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        identifier = str(row.fields.get("id", number))
        seen[identifier] += 1
        if seen[identifier] > 1:
            identifier += f"#{seen[identifier]}"
        examples.append(as_example(row, task.record, identifier))
        if "" in (words := list(row.fields.get("words", ()))):
            raise InputError(f"{row.where}: token {words.index('') + 1} of this sentence is empty")
    if not examples:
        raise InputError(f"{origin} holds no examples")
    if not any("".join(example.content).strip() for example in examples):
        raise InputError(f"{origin}: every text is empty; is the right column being read?")
    if repeats := len(examples) - len(seen):
        log.warning("%s: %d ids repeat an earlier one, and got a suffix such as #2", origin, repeats)
    return examples

"""From one upstream task file to examples."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath

from pydantic import ValidationError

from goodtok.archives import Blob, read_blobs
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS
from goodtok.formats.kinds import is_json, is_treebank, kind_by_name
from goodtok.formats.records import PARQUET_START
from goodtok.formats.rows import take_sample
from goodtok.tasks import Task
from goodtok.tasks.label_checks import stray_classes
from goodtok.tasks.labels import unify_labels
from goodtok.tasks.readers import columns, delimited, objects, squad, texts, treebank
from goodtok.tasks.records import Example, Row, Rows, Sentence, bad_record

log = logging.getLogger(__name__)

READERS: dict[str, Callable[[Blob, Reading, Task], Rows]] = {
    "conllu": treebank.read_conllu,
    "columns": columns.read_columns,
    "delimited": delimited.read_delimited,
    "lines": texts.read_lines,
    "files": texts.read_whole_file,
    "json": objects.read_json_objects,
    "parquet": objects.read_parquet,
    "records": objects.read_records,
    "squad": squad.read_squad,
}
LISTED_WORDS = re.compile(r"""\[['"]+[^\t\n]+?['"](,? ['"]|\])""")
FORMAT_OF_SUFFIX = {
    ".conllu": "conllu",
    ".parquet": "parquet",
    ".arrow": "parquet",
    ".ndjson": "json",
    ".jsonl": "json",
    ".json": "json",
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


def read_rows(task: Task, blob: Blob, reading: Reading) -> list[Row]:
    name = reading.format or _usual_format(task, blob, reading)
    if name not in task.formats:
        raise InputError(f"{blob.name}: {task.name} is read from {', '.join(task.formats)}, not from {name}")
    rows = list(READERS[name](blob, reading, task))
    for _, fields in rows:
        if reading.delete_line_breaks and isinstance(fields.get("text"), str):
            fields["text"] = fields["text"].replace("\n", "").replace("\r", "")
    return rows


def as_examples(task: Task, rows: Iterable[Row], origin: object) -> list[Example]:
    """Examples without an id are numbered from 1. A repeated id gets a suffix, so that none is lost."""
    examples = []
    seen: Counter[str] = Counter()
    for number, (where, fields) in enumerate(rows, 1):
        identifier = str(fields.get("id", number))
        seen[identifier] += 1
        if seen[identifier] > 1:
            identifier += f"#{seen[identifier]}"
        try:
            examples.append(task.record.model_validate(fields | {"id": identifier}))
        except ValidationError as error:
            raise bad_record(error, where) from None
        if "" in fields.get("words", ()):
            raise InputError(
                f"{where}: token {list(fields['words']).index('') + 1} of this sentence is empty"
            )
    if not examples:
        raise InputError(f"{origin} holds no examples")
    if not any("".join(example.content).strip() for example in examples):
        raise InputError(f"{origin}: every text is empty; is the right column being read?")
    if repeats := len(examples) - len(seen):
        log.warning("%s: %d ids repeat an earlier one, and got a suffix such as #2", origin, repeats)
    return examples


def _usual_format(task: Task, blob: Blob, reading: Reading) -> str:
    has_label = "lines" in task.formats and (reading.label or texts.label_in_name(blob.name))
    if has_label and not _format_by_name(blob):
        return "files" if PurePath(blob.name).parent.name.lower() in texts.POLARITIES else "lines"
    if found := evident_format(task, blob, reading):
        return found
    if task.answers_questions and kind_by_name(blob.name) == "table":
        return "records"
    takes_both = task.uses_treebank and "columns" in task.formats
    if takes_both and not is_treebank(take_sample(blob.lines(reading.encoding))):
        return "columns"
    return task.formats[0]


def evident_format(task: Task, blob: Blob, reading: Reading) -> str | None:
    """The one that the file's name or its first lines show."""
    found = _format_by_name(blob) or ("parquet" if blob.data.startswith(PARQUET_START) else None)
    sample = [] if found else take_sample(blob.lines(reading.encoding))
    if found == "json" or is_json(sample):
        return "squad" if task.answers_questions else "json"
    if found:
        return found
    if task.answers_questions:
        return "records" if objects.header_separator(sample, "question", reading) else None
    is_listed = issubclass(task.record, Sentence) and LISTED_WORDS.search("".join(sample[: HEADER_ROWS + 1]))
    is_table = kind_by_name(blob.name) == "table"
    return (
        "records" if is_listed and (is_table or objects.header_separator(sample, "words", reading)) else None
    )


def _format_by_name(blob: Blob) -> str | None:
    suffixes = PurePath(blob.name.lower()).suffixes[::-1]
    return next((FORMAT_OF_SUFFIX[suffix] for suffix in suffixes if suffix in FORMAT_OF_SUFFIX), None)

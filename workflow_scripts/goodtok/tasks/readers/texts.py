"""Texts without labels: one on each line, or one in each file."""

import logging
from pathlib import PurePath

from goodtok.archives import Blob
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.tasks import Task
from goodtok.tasks.records import Row, Rows

log = logging.getLogger(__name__)

POLARITIES = ("pos", "neg", "positive", "negative")


def label_in_name(name: str) -> str | None:
    """As in reviews.pos, books/negative or train/pos/12.txt."""
    path = PurePath(name.lower())
    return next((word for word in (path.suffix[1:], path.stem, path.parent.name) if word in POLARITIES), None)


def read_lines(blob: Blob, reading: Reading, task: Task) -> Rows:
    label, lines = _label(blob, reading), blob.text(reading.encoding).removesuffix("\n").split("\n")
    blank = [number for number, line in enumerate(lines, 1) if not line.strip()]
    if blank and not reading.keep_blank_lines:
        log.warning("%s:%d: skipped a blank line (%d in all)", blob.name, blank[0], len(blank))
    for number, line in enumerate(lines, 1):
        if line.strip() or reading.keep_blank_lines:
            yield Row(f"{blob.name}:{number}", {"text": line.rstrip(), "label": label})


def read_whole_file(blob: Blob, reading: Reading, task: Task) -> Rows:
    yield Row(blob.name, {"text": blob.text(reading.encoding).strip(), "label": _label(blob, reading)})


def _label(blob: Blob, reading: Reading) -> str:
    label = reading.label or label_in_name(blob.name)
    if label is None:
        raise InputError(f"{blob.name}: neither the file nor its name gives a label; state one")
    return label

"""What readers share. Each yields the fields of its examples, with the place where each stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from goodtok.errors import InputError, unknown
from goodtok.tasks import Task
from goodtok.tasks.records import EntitySentence


class Row(NamedTuple):
    where: str
    fields: dict[str, Any]


Rows = Iterator[Row]

# How far down a header may stand, below titles.
HEADER_ROWS = 10
# What each field is called in files, best first.
COLUMN_NAMES = {
    "text": (
        *("text", "text_a", "review", "document", "content", "sentence", "comment", "tweet"),
        *("review_body", "review_text", "tweet_text", "phrase"),
    ),
    "label": (
        *("label", "sentiment", "polarity", "rating", "class", "stars", "score"),
        *("labels", "label_text", "star_rating", "target"),
    ),
    "words": ("words", "tokens", "word", "token", "form"),
    "sentence": ("sentence_#", "sentence_id", "sent_id", "sentence", "sentence_no", "sentence_number"),
    "tags": ("tags", "ner_tags", "tag", "ner", "upos", "pos_tags", "labels", "label", "ne_coarse_lit"),
    "pos": ("tags", "upos", "pos_tags", "pos", "tag", "labels", "label"),
    "heads": ("heads", "head"),
    "relations": ("relations", "deprel"),
    "answers": ("answers", "answer", "answer_text"),
}


def tag_field(task: Task) -> str:
    """A file may hold both kinds of tags."""
    return "tags" if task.record is EntitySentence else "pos"


def find_column(names: Iterable[str], field: str, wanted: str | None = None) -> int | None:
    """The column that `wanted` gives by name or number, or else the one that has a usual name."""
    if wanted and wanted.isdigit():
        return int(wanted) - 1
    folded = [_fold(name) for name in names]
    choices = [_fold(wanted)] if wanted else COLUMN_NAMES.get(field, (field,))
    return next((folded.index(choice) for choice in choices if choice in folded), None)


def require_column(names: Sequence[str], field: str, wanted: str | None, where: str) -> int:
    column = find_column(names, field, wanted)
    if column is None or not 0 <= column < len(names):
        raise InputError(f"{where}: {unknown('column', wanted or field, names)}")
    return column


def _fold(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())

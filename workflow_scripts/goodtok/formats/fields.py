"""Named fields and columns, as people call them."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from goodtok.errors import InputError, unknown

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


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{first_line + error.lineno - 1}: not valid JSON: {error.msg}") from None

"""Named fields and columns, as people call them."""

import re
from collections.abc import Iterable, Sequence

from goodtok.errors import InputError, first_of, unknown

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
    "chat": ("messages", "conversations", "conversation"),
    "answers": ("answers", "answer", "answer_text"),
}


class NoTextColumn(InputError):
    pass


class OnlySettings(NoTextColumn):
    """A lone JSON object, with neither text nor records in it."""


class UnusedField(InputError):
    pass


def find_column(names: Iterable[str], field: str, wanted: str | None = None) -> int | None:
    """The column that `wanted` gives by name or number, or else the one that has a usual name."""
    if wanted and wanted.isdigit():
        return int(wanted) - 1
    folded = [_fold(name) for name in names]
    choices = [_fold(wanted)] if wanted else COLUMN_NAMES.get(field, (field,))
    return next((folded.index(choice) for choice in choices if choice in folded), None)


def column_name(wanted: str | None) -> str | None:
    """A column's number says nothing about its header."""
    return None if wanted and wanted.isdigit() else wanted


def require_column(names: Sequence[str], field: str, wanted: str | None, where: str) -> int:
    column = find_column(names, field, wanted)
    if column is None or not 0 <= column < len(names):
        raise InputError(f"{where}: {unknown('column', wanted or field, names)}")
    return column


def text_columns(names: Sequence[str], wanted: str | None = None) -> list[int]:
    """Those that could be meant. `text` itself leaves no doubt."""
    if (column := find_column(names, "text", wanted or "text")) is not None:
        return [column] if 0 <= column < len(names) else []
    usual = () if wanted else (*COLUMN_NAMES["text"], *COLUMN_NAMES["chat"])
    return [column for column, name in enumerate(names) if _fold(name) in usual]


def require_text_column(names: Sequence[str], wanted: str | None, where: str) -> int:
    if len(found := text_columns(names, wanted)) == 1:
        return found[0]
    if wanted:
        raise NoTextColumn(f"{where}: {unknown('column', wanted, names)}")
    raise unclear_column(names, where)


def unclear_column(choices: Sequence[str], where: str) -> NoTextColumn:
    return NoTextColumn(
        f"{where}: which column or key holds the text? The choices are: {first_of(choices, 20) or 'none'}."
        " Name one with --field (--text-column for predict), or with text_field in a config"
    )


def _fold(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())

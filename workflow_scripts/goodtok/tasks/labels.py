"""One spelling for a dataset's word labels, whatever tag scheme and letter case its files have."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from goodtok.tasks.records import ENTITY_TAG, UPOS, EntitySentence, Example, Row

log = logging.getLogger(__name__)

# Other schemes mark an entity's middle, last or only word.
AS_IOB2 = {"M": "I", "E": "I", "L": "I", "S": "B", "U": "B", "W": "B"}
SUFFIXED = re.compile(r"(.+)[-_]([BIESLUM])")
OUTSIDE = ("O", "-")


def unify_labels(record: type[Example], files: list[list[Row]]) -> None:
    """What is not a list of strings is left for the record's own checks."""
    field = "relations" if "relations" in record.model_fields else "tags"
    sentences: list[Any] = [row.fields.get(field) for rows in files for row in rows]
    if not all(isinstance(tags, list) and all(isinstance(tag, str) for tag in tags) for tags in sentences):
        return
    used = {tag for tags in sentences for tag in tags}
    if field == "relations":
        spelling = {tag: tag.lower() for tag in used}
    elif record is not EntitySentence:
        universal = {tag.upper() for tag in used} <= {*UPOS.split()}
        spelling = {tag: tag.upper() if universal else tag for tag in used}
    elif all(map(ENTITY_TAG.fullmatch, used)):
        spelling = _entity_spelling(used)
    else:
        return
    for rows in files:
        lists = [[spelling[tag] for tag in row.fields[field]] for row in rows]
        if record is EntitySentence and (scheme := _other_scheme(lists)):
            log.info("%s: read this file's %s tags as IOB2", rows[0].where, scheme)
            lists = [list(_as_iob2(tags)) for tags in lists]
        for row, tags in zip(rows, lists, strict=True):
            row.fields[field] = tags


def prefixed_spelling(tags: Counter[str]) -> dict[str, str]:
    """For a file that writes PER-B, or only PER, throughout: each tag in the usual form."""
    entities = [tag for tag in tags if tag not in OUTSIDE]
    outside = dict.fromkeys(OUTSIDE, "O")
    if any(ENTITY_TAG.fullmatch(tag) or not tag[:1].isalpha() for tag in entities) or not entities:
        return {}
    if all(map(SUFFIXED.fullmatch, entities)):
        return outside | {tag: SUFFIXED.sub(r"\2-\1", tag) for tag in entities}
    # One odd tag alone is more likely a slip than a scheme.
    bare = 3 * tags["O"] >= tags.total() > tags["O"] + 1
    return outside | {tag: f"I-{tag}" for tag in entities} if bare else {}


def _entity_spelling(used: set[str]) -> dict[str, str]:
    """Capitals, unless a type is spelt in just one way and after a capital, as in B_Person."""
    ways = Counter(kind.upper() for kind in {tag[2:] for tag in used})
    capitals = {tag[2:].upper() for tag in used if tag[0].islower() or ways[tag[2:].upper()] > 1}
    return {tag: tag.upper() if tag[2:].upper() in capitals else tag for tag in used}


def _other_scheme(sentences: list[list[str]]) -> str | None:
    """In IOB1, B only ever parts two entities of the same type. One other B makes the file IOB2."""
    pairs = {pair for tags in sentences for pair in pairwise(["O", *tags])}
    if any(tag[0] in AS_IOB2 for _, tag in pairs):
        return "BIOES"
    openers = {tag[0] for before, tag in pairs if tag != "O" and not _continues(before, tag)}
    return "IOB1" if openers == {"I"} else None


def _as_iob2(tags: list[str]) -> Iterator[str]:
    for before, tag in pairwise(["O", *tags]):
        inside = AS_IOB2.get(tag[0], tag[0]) == "I" and _continues(before, tag)
        prefix = "I" if inside else "B"
        yield tag if tag == "O" else prefix + tag[1:]


def _continues(before: str, tag: str) -> bool:
    return before[0] in "BIM" and before[2:] == tag[2:]

"""The forms of a regular treebank, found by whole arrays and not line by line, which is ten times as fast."""

import re
from itertools import pairwise

import numpy as np

TAB, LINE_FEED, SPACE, COMMENT = b"\t\n #"
TABS, ID_BYTES = 9, 8
WORD, EMPTY_NODE, RANGE = range(3)
IDS = {WORD: r"[1-9]\d*", EMPTY_NODE: r"(?:0|[1-9]\d*)\.[1-9]\d*", RANGE: r"[1-9]\d*-[1-9]\d*"}
# As a spreadsheet quotes cells.
QUOTED = (b'\t""""\t', b'\t","\t')


def regular_forms(data: bytes) -> list[list[str]] | None:
    """Of words and empty nodes. None if anything about the text needs a closer look, or is a fault."""
    if any(cell in data for cell in QUOTED):
        return None
    signs = np.frombuffer(data + b"\n" * ID_BYTES, np.uint8)
    marks = np.flatnonzero(signs <= LINE_FEED)
    breaks = np.flatnonzero(signs[marks] == LINE_FEED)
    ends, first_marks = marks[breaks], np.pad(breaks[:-1] + 1, (1, 0))
    starts = np.pad(ends[:-1] + 1, (1, 0))
    is_node = (ends > starts) & (signs[starts] != COMMENT)
    sentences = (ends == starts).cumsum()[is_node]
    starts, ends, first_marks, breaks = (own[is_node] for own in (starts, ends, first_marks, breaks))
    if not len(starts) or (breaks - first_marks != TABS).any() or (signs[ends - 1] <= SPACE).any():
        return None
    before, after = marks[first_marks], marks[first_marks + 1]
    if signs[marks].min() < TAB or (kinds := _kinds(signs, starts, before, sentences)) is None:
        return None
    before, lengths, sentences = (own[kinds != RANGE] for own in (before, after - before, sentences))
    places = np.arange(lengths.sum()) + (before - lengths.cumsum() + lengths).repeat(lengths)
    forms = signs[places].tobytes().decode().split("\t")[1:]
    bounds = np.flatnonzero(np.diff(sentences, prepend=-1, append=-1)).tolist()
    found = [forms[start:end] for start, end in pairwise(bounds)]
    return None if any(own[0] == "_" and {*own} == {"_"} for own in found) else found


def _kinds(
    signs: np.ndarray, starts: np.ndarray, ends: np.ndarray, sentences: np.ndarray
) -> np.ndarray | None:
    """Of each line's ID, if all are known and each sentence counts its words from 1."""
    if (lengths := (ends - starts).astype(np.uint64)).max() >= ID_BYTES:
        return None
    windows = np.ndarray(len(signs) - ID_BYTES + 1, "<u8", signs, strides=(1,))
    keys = windows[starts] & (np.uint64(1) << 8 * lengths) - np.uint64(1)
    distinct = np.unique(keys)
    names = [key.to_bytes(ID_BYTES, "little").rstrip(b"\0").decode() for key in distinct.tolist()]
    own = [next((kind for kind in IDS if re.fullmatch(IDS[kind], name, re.ASCII)), -1) for name in names]
    if -1 in own or any(kind == RANGE and _is_reversed(name) for kind, name in zip(own, names, strict=True)):
        return None
    which = distinct.searchsorted(keys)
    kinds = np.array(own)[which]
    numbers = np.array([int(name) if name.isdigit() else 0 for name in names])[which][kinds == WORD]
    opens = np.diff(sentences[kinds == WORD], prepend=-1) != 0
    return kinds if np.array_equal(numbers, np.where(opens, 1, np.roll(numbers, 1) + 1)) else None


def _is_reversed(span: str) -> bool:
    first, last = map(int, span.split("-"))
    return first >= last

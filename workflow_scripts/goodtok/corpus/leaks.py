"""Take out of the training text the long spans that the held-out text has too.

Only letters, marks and digits count, in either case, so a copy with other spacing or punctuation is found.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress

import numpy as np

# In letters: about nine English words. Shorter spans recur by chance.
SPAN = 40
WEIGHTS = np.random.RandomState(0).randint(0, 2**64, SPAN, np.uint64) | np.uint64(1)
# A table of the hashes' first bits rules out most spans without a search.
TABLE_BITS = 25
# Beyond this, Unicode has little but Han characters.
LAST_FOLDED = 0x20000


class HeldOutSpans:
    def __init__(self, heldout: Iterable[str]) -> None:
        self._hashes = np.unique(np.concatenate([_spans(text)[0] for text in ("", *heldout)]))
        self._table = np.zeros(2**TABLE_BITS, bool)
        self._table[self._hashes >> np.uint64(64 - TABLE_BITS)] = True
        self.dropped_characters = self.changed_texts = 0

    def removed_from(self, text: str) -> str:
        """A line that is mostly shared goes whole, and so does a text that loses over half."""
        left = text
        # What stood before and after a span may form another.
        while (shared := self._shared(left)) is not None:
            whole_lines = "".join(_lines_mostly_unshared(left, shared))
            left = whole_lines if whole_lines != left else "".join(compress(left, ~shared))
        if left == text:
            return text
        left = left if 2 * len(left) >= len(text) and left.strip() else ""
        self.dropped_characters += len(text) - len(left)
        self.changed_texts += 1
        return left

    def summary(self, unit: str) -> str:
        return (
            f"dropped {self.dropped_characters:,} characters from {self.changed_texts:,} training {unit},"
            " which share long spans with the held-out text"
        )

    def _shared(self, text: str) -> np.ndarray | None:
        """For each character, whether it lies within a held-out span. None if none does."""
        if len(text) < SPAN:
            return None
        hashes, places = _spans(text)
        likely = np.flatnonzero(self._table[hashes >> np.uint64(64 - TABLE_BITS)])
        known = self._hashes.take(self._hashes.searchsorted(hashes[likely]), mode="clip")
        starts = likely[known == hashes[likely]]
        if not len(starts):
            return None
        depth = np.zeros(len(text) + 1, np.int32)
        depth[places[starts]] += 1
        depth[places[starts + SPAN - 1] + 1] -= 1
        return depth.cumsum()[:-1] > 0


def _lines_mostly_unshared(text: str, shared: np.ndarray) -> Iterator[str]:
    start = 0
    for line in text.splitlines(keepends=True):
        if 2 * np.count_nonzero(shared[start : start + len(line)]) <= len(line.lstrip()):
            yield line
        start += len(line)


def _spans(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The hash of the span that starts at each letter, and the place of each letter in the text."""
    codes = _folding()[np.frombuffer(text.encode("utf-32-le"), "<u4")]
    places = np.flatnonzero(codes)
    if len(places) < SPAN:
        return np.zeros(0, np.uint64), places
    return np.correlate(codes[places].astype(np.uint64), WEIGHTS), places


@cache
def _folding() -> np.ndarray:
    """By code point, that of its lower case, or 0 if it does not count."""
    codes = np.arange(0x110000, dtype=np.uint32)
    signs = map(chr, range(LAST_FOLDED))
    codes[:LAST_FOLDED] = [ord(s.lower()[0]) if unicodedata.category(s)[0] in "LMN" else 0 for s in signs]
    return codes

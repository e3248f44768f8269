"""Take out of the training text the long spans that the held-out text has too.

Only letters, marks and digits count, in either case, so a copy with other spacing or punctuation is found.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

# In letters: about nine English words. Shorter spans recur by chance, except as most of a line.
SPAN, SHORT_SPAN = 40, 20
# A Han character or a Hangul syllable says as much as three letters, and a kana as two.
WORTH = {(0x3040, 0x3100): 2, (0x3400, 0xA000): 3, (0xAC00, 0xD7B0): 3, (0x20000, 0x40000): 3}
MULTIPLIERS = np.random.RandomState(0).randint(0, 2**64, SPAN, np.uint64) | np.uint64(1)
# A table of the hashes' first bits rules out most spans without a search.
TABLE_BITS = 25
# Beyond this, Unicode has little but Han characters.
LAST_FOLDED = 0x20000


class Letters(NamedTuple):
    codes: np.ndarray
    # Of each in its text.
    places: np.ndarray

    @classmethod
    def of(cls, text: str) -> "Letters":
        folded, worth = _tables()
        codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
        places = np.arange(len(codes)).repeat(worth[codes])
        return cls(folded[codes[places]], places)

    def hashes(self, span: int) -> np.ndarray:
        """Of the span that starts at each letter."""
        if len(self.codes) < span:
            return np.zeros(0, np.uint64)
        return np.correlate(self.codes, MULTIPLIERS[:span])


class SpanIndex:
    def __init__(self, texts: Iterable[Letters], span: int) -> None:
        self._span = span
        self._hashes = np.unique(np.concatenate([one.hashes(span) for one in (Letters.of(""), *texts)]))
        self._table = np.zeros(2**TABLE_BITS, bool)
        self._table[self._hashes >> np.uint64(64 - TABLE_BITS)] = True

    def covered(self, letters: Letters, length: int) -> np.ndarray | None:
        """For each character of a text, whether it lies within a known span. None if none does."""
        if not len(self._hashes):
            return None
        hashes = letters.hashes(self._span)
        likely = np.flatnonzero(self._table[hashes >> np.uint64(64 - TABLE_BITS)])
        known = self._hashes.take(self._hashes.searchsorted(hashes[likely]), mode="clip")
        starts = likely[known == hashes[likely]]
        if not len(starts):
            return None
        first, after = letters.places[starts], letters.places[starts + self._span - 1] + 1
        depth = np.bincount(first, minlength=length + 1) - np.bincount(after, minlength=length + 1)
        return depth.cumsum()[:-1] > 0


class HeldOutSpans:
    def __init__(self, heldout: Iterable[str]) -> None:
        """A held-out text that is hardly longer than a span is looked for as most of a line."""
        texts = list(map(Letters.of, heldout))
        self._long = SpanIndex(texts, SPAN)
        self._short = SpanIndex((one for one in texts if len(one.codes) < SPAN + SHORT_SPAN), SHORT_SPAN)
        self.dropped_characters = self.changed_texts = 0

    def removed_from(self, text: str) -> str:
        """A line that is mostly shared goes whole, and so does a text that loses over half."""
        left = text
        # What stood before and after a span may form another.
        while (shorter := self._shortened(left)) != left:
            left = shorter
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

    def _shortened(self, text: str) -> str:
        letters = Letters.of(text)
        long, short = (index.covered(letters, len(text)) for index in (self._long, self._short))
        for shared in (long, short):
            if shared is not None and (lines := "".join(_lines_mostly_unshared(text, shared))) != text:
                return lines
        return text if long is None else "".join(compress(text, ~long))


def _lines_mostly_unshared(text: str, shared: np.ndarray) -> Iterator[str]:
    start = 0
    for line in text.splitlines(keepends=True):
        if 2 * np.count_nonzero(shared[start : start + len(line)]) <= len(line.lstrip()):
            yield line
        start += len(line)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    """By code point: that of its lower case, and how many letters it counts as."""
    folded, worth = np.arange(0x110000, dtype=np.uint64), np.zeros(0x110000, np.uint8)
    signs = list(map(chr, range(LAST_FOLDED)))
    folded[:LAST_FOLDED] = [ord(sign.lower()[0]) for sign in signs]
    worth[:LAST_FOLDED] = [unicodedata.category(sign)[0] in "LMN" for sign in signs]
    for (start, end), count in WORTH.items():
        worth[start:end] = count
    return folded, worth

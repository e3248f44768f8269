"""Running text repeats its words, so most tokenizers need to cut each distinct one only once."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from goodtok.formats.articles import BATCH_CHARACTERS
from goodtok.parallel import shards
from goodtok.tokenizer.base import WORD_END, Tokenizer
from goodtok.tokenizer.locality import parts_at_spaces
from goodtok.tokenizer.wordlist import Series

SPACE = ord(" ")
# By code point, up to one beyond the highest whitespace.
IS_VISIBLE = np.array([not chr(code).isspace() for code in range(0x3002)])
# The last two bytes of each whitespace character beyond ASCII.
WIDE_SPACES = [int.from_bytes(chr(code).encode()[-2:]) for code in np.flatnonzero(~IS_VISIBLE) if code > 127]


class Spans(NamedTuple):
    distinct: list[str]
    # The documents that are made of them.
    series: Series


class Documents:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    def encoded(self, tokenizer: Tokenizer) -> tuple[Spans, np.ndarray, np.ndarray]:
        """Spans that give the documents' own ids, their ids end to end, and how many each has."""
        if self._can_be_joined and parts_at_spaces(tokenizer):
            spans, encode = self.spaced, tokenizer.encode_words
        else:
            spans = Spans(list(self.texts), Series.of_one_part_each(len(self.texts)))

            def encode(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
                each = tokenizer.encode(words)
                return np.fromiter(chain.from_iterable(each), int), np.fromiter(map(len, each), int)

        nothing = np.zeros(0, int), np.zeros(0, int)
        ids, sizes = zip(nothing, *map(encode, shards(spans.distinct, len, BATCH_CHARACTERS)), strict=True)
        return spans, np.concatenate(ids), np.concatenate(sizes)

    @cached_property
    def sizes(self) -> np.ndarray:
        """In bytes."""
        return np.fromiter((len(text.encode()) for text in self.texts), int, len(self.texts))

    @cached_property
    def visible(self) -> int:
        """Its characters that are no whitespace."""
        batches = ("".join(batch).encode("utf-32-le") for batch in shards(self.texts, len, BATCH_CHARACTERS))
        return sum(int(IS_VISIBLE.take(np.frombuffer(data, "<u4"), mode="clip").sum()) for data in batches)

    @cached_property
    def spaced(self) -> Spans:
        """Cut before each space that follows anything but whitespace."""
        import pyarrow

        data, ends = "".join(self.texts).encode(), np.pad(self.sizes.cumsum(), (1, 0))
        signs, is_cut = np.frombuffer(data, np.uint8), np.zeros(len(data) + 1, bool)
        is_cut[1:-1] = (signs[1:] == SPACE) & (signs[:-1] > SPACE)
        after_wide = np.flatnonzero(is_cut[2:-1] & (signs[1:-1] >= 0x80)) + 2
        before = signs[after_wide - 2].astype(int) << 8 | signs[after_wide - 1]
        is_cut[after_wide[np.isin(before, WIDE_SPACES)]] = False
        is_cut[ends] = True
        cuts = np.flatnonzero(is_cut)
        # Straight from and to buffers, since pyarrow's other ways import pandas.
        buffers = map(pyarrow.py_buffer, (cuts, data))
        numbered = pyarrow.LargeStringArray.from_buffers(len(cuts) - 1, *buffers).dictionary_encode()
        running = np.frombuffer(numbered.indices.buffers()[1] or b"", np.int32, len(numbered))
        return Spans(numbered.dictionary.to_pylist(), Series(running, cuts.searchsorted(ends)))

    @cached_property
    def _can_be_joined(self) -> bool:
        return not any(WORD_END in text for text in self.texts)

"""Sentences as numbers of distinct words, so that each word is tokenized only once."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

BATCH = 1000


class Series(NamedTuple):
    """Texts as the numbers of their parts, end to end. All numbers up to the highest occur."""

    running: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of_one_part_each(cls, texts: int) -> "Series":
        return cls(np.arange(texts), np.arange(texts + 1))

    @classmethod
    def joined(cls, several: Sequence["Series"]) -> "Series":
        """The parts of each are numbered after those of the one before."""
        if len(several) == 1:
            return several[0]
        firsts = np.cumsum([0, *(one.running.max(initial=-1) + 1 for one in several)])
        running = [one.running + first for one, first in zip(several, firsts.tolist(), strict=False)]
        lengths = np.concatenate([np.diff(one.bounds) for one in several])
        return cls(np.concatenate(running), np.pad(lengths.cumsum(), (1, 0)))

    def counts(self) -> np.ndarray:
        return np.bincount(self.running)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each part, the sum in each text."""
        return np.diff(np.pad(values[self.running].cumsum(), (1, 0))[self.bounds])


class WordList:
    def __init__(self, sentences: Iterable[Sequence[str]], documents: Series | None = None) -> None:
        """With `documents`, the sentences are only their parts, and all sums are of those documents."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        running, lengths, unread = array("i"), [0], iter(sentences)
        while batch := list(islice(unread, BATCH)):
            running.fromlist(list(map(numbers.__getitem__, chain.from_iterable(batch))))
            lengths += map(len, batch)
        self.words, self._documents = list(numbers), documents
        self._sentences = Series(np.asarray(running), np.cumsum(lengths))
        times = documents.counts().repeat(lengths[1:]) if documents else None
        self.counts = np.bincount(self._sentences.running, times, len(self.words)).astype(int)

    def counted(self, numbers: np.ndarray) -> Counter[str]:
        counts: Counter[str] = Counter()
        for number in numbers:
            counts[self.words[number]] += int(self.counts[number])
        return counts

    def sentence_sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each distinct word, the sum in each sentence."""
        sums = self._sentences.sums(values)
        return self._documents.sums(sums) if self._documents else sums

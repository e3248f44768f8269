"""Sentences as numbers of distinct words, so that each word is tokenized only once."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np


class WordList:
    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        running, bounds = array("i"), [0]
        for sentence in sentences:
            running.extend(map(numbers.__getitem__, sentence))
            bounds.append(len(running))
        self.words, self._running, self._bounds = list(numbers), np.asarray(running), np.array(bounds)
        self.counts = np.bincount(self._running, minlength=len(self.words))

    def counted(self, numbers: np.ndarray) -> Counter[str]:
        counts: Counter[str] = Counter()
        for number in numbers:
            counts[self.words[number]] += int(self.counts[number])
        return counts

    def sentence_sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each distinct word, the sum in each sentence."""
        return np.diff(np.pad(values[self._running].cumsum(), (1, 0))[self._bounds])

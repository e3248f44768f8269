"""Counts of a corpus's words, characters and pieces, in bounded memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from goodtok.formats.articles import BATCH_CHARACTERS, line_batches
from goodtok.parallel import shards
from goodtok.tokenizer.base import Tokenizer


def partial_counts(corpus: Iterable[Path], size: int) -> Iterator[Counter[str]]:
    """What stands between spaces, in one stretch of the corpus after another."""
    spaced: Counter[str] = Counter()
    for lines in line_batches(corpus):
        spaced.update(" ".join(lines).split(" "))
        if len(spaced) > size:
            yield spaced
            spaced.clear()
    yield spaced


def alphabet_of(words: Mapping[str, int], coverage: float) -> set[str]:
    """The most frequent characters that together make up `coverage` of the text."""
    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in word:
            characters[character] += count
    alphabet, missing = set(), coverage * characters.total()
    for character, count in characters.most_common():
        if missing <= 0:
            break
        alphabet.add(character)
        missing -= count
    return alphabet


def encode_lines(tokenizer: Tokenizer, lines: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each line's length in pieces, and how often each entry occurs."""
    lengths, uses = list[int](), np.zeros(len(tokenizer), int)
    for batch in shards(lines, len, BATCH_CHARACTERS):
        pieces = tokenizer.encode(batch)
        lengths += map(len, pieces)
        uses += np.bincount(np.fromiter(chain.from_iterable(pieces), int), minlength=len(uses))
    return np.array(lengths), uses

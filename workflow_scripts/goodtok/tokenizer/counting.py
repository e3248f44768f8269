"""Counts of a corpus's words and characters, in bounded memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from goodtok.formats.articles import line_batches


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

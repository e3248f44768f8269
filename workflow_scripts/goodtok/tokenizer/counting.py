"""Counts of a corpus's words, characters and pieces, in bounded memory."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

# Where a word ends and a space follows. No common pre-tokenizer joins the two, so each stretch between such
# places is split as it is in its document, and need be split only once.
BEFORE_SPACE = re.compile(r"(?<=\S)(?= )")
# The same places, for a tokenizer that puts the space back by itself.
FIRST_SPACE = re.compile(r"(?<=\S) ")
NOWHERE = re.compile("(?!)")
# In Thai or Chinese a word is a whole phrase. So a limit on words also allows each only so many characters.
MEAN_WORD_CHARACTERS = 32
# The trainers' time grows with the square of a word's length.
MAX_PART_CHARACTERS = 1000

# Batches of documents or sentences, such as line_batches gives. They are read only once.
Corpus = Iterable[list[str]]


def partial_counts(corpus: Corpus, size: int) -> Iterator[Counter[str]]:
    """What stands between spaces, in one stretch of the corpus after another."""
    spaced: Counter[str] = Counter()
    for lines in corpus:
        spaced.update(" ".join(lines).split(" "))
        if len(spaced) > size:
            yield spaced
            spaced.clear()
    yield spaced


def written_counts(corpus: Corpus, size: int, cut: re.Pattern[str] = BEFORE_SPACE) -> Iterator[Counter[str]]:
    """Words with the whitespace in and before them, in one stretch of the corpus after another."""
    written: Counter[str] = Counter()
    for documents in corpus:
        written.update(chain.from_iterable(map(cut.split, documents)))
        if _exceeds(written, size):
            yield written
            written.clear()
    yield written


def most_frequent(words: Counter[str], limit: int) -> Counter[str]:
    """At most `limit` words, and fewer if they are long."""
    if not _exceeds(words, limit):
        return words
    kept, room = Counter[str](), limit * MEAN_WORD_CHARACTERS
    for word, count in words.most_common(limit):
        if room <= 0:
            break
        kept[word] = count
        room -= len(word)
    return kept


def _exceeds(words: Counter[str], limit: int) -> bool:
    return len(words) > limit or sum(map(len, words)) > limit * MEAN_WORD_CHARACTERS


def in_parts(word: str) -> Iterator[str]:
    return (word[start : start + MAX_PART_CHARACTERS] for start in range(0, len(word), MAX_PART_CHARACTERS))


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

"""Counts of a corpus's words, characters and pieces, in bounded memory."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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


def thinned(sources: Sequence[Counter[str]], characters: int) -> list[Counter[str]]:
    """With at most about so many characters in all their words. The largest give up the most."""
    sizes = [sum(map(len, words)) for words in sources]
    ordered = sorted(sizes)
    room = max((characters - sum(ordered[:whole])) / (len(sizes) - whole) for whole in range(len(sizes)))
    return [
        words if size <= room else _thinned(words, size, room)
        for words, size in zip(sources, sizes, strict=True)
    ]


def _thinned(words: Counter[str], size: int, room: float) -> Counter[str]:
    """Frequent words fill half the room. Of the rest, one in so many stands for the others, so sums hold."""
    kept, step, passed = Counter[str](), math.ceil(2 * size / room - 1), 0
    for place, (word, count) in enumerate(words.most_common()):
        if (passed := passed + len(word)) <= room / 2:
            kept[word] = count
        elif place % step == 0:
            kept[word] = step * count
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

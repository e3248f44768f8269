"""Find a dataset's held-out examples in a corpus, to count them or to take them out.

A treebank splits "del" into "di il", and a corpus may cut sentences elsewhere. So spaces and letter case are
ignored, and an example is cut into blocks. It is found in an article that holds most of them, two in a row.
"""

import json
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from goodtok.files import numbered_lines
from goodtok.formats.articles import read_articles, size_in_bytes
from goodtok.progress import Progress

OVERLAP_FORMAT = 1
# In characters. An example of one block, such as "Thank you", is in any corpus, and is not looked for.
BLOCK = 10
# Fewer could be a set phrase, so an example with no more than these must be there whole.
MIN_BLOCKS = 4
LISTED_IDS = 10


def _squeezed(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split())).casefold()


def _stretches(text: str) -> list[str]:
    """Each block with the next."""
    count = len(text) // BLOCK
    return [text[len(text) * n // count : len(text) * (n + 2) // count] for n in range(count - 1)]


def _is_most(blocks: set[int], text: str) -> bool:
    count = len(text) // BLOCK
    return 2 * len(blocks) > count and len(blocks) >= min(count, MIN_BLOCKS)


def _examples(file: Path) -> Iterator[tuple[str, str]]:
    """Id and text. Read without the tasks' records, so that an edit there segments no corpus again."""
    for _, line in numbered_lines(file):
        example = json.loads(line)
        yield example["id"], example.get("context") or " ".join(example.get("words") or [example["text"]])


def example_texts(file: Path) -> list[str]:
    return [text for _, text in _examples(file)]


class Finder:
    def __init__(self, files: Iterable[Path]) -> None:
        from ahocorasick_rs import AhoCorasick

        self.examples = [(name, _squeezed(text)) for file in files for name, text in _examples(file)]
        # By stretch: the texts that have it, and where.
        owners = defaultdict[str, list[tuple[str, int]]](list)
        self._texts = dict.fromkeys(text for _, text in self.examples)
        for text in self._texts:
            for place, stretch in enumerate(_stretches(text)):
                owners[stretch].append((text, place))
        self._owners, self._search = list(owners.values()), AhoCorasick(owners.keys(), store_patterns=False)

    def found_in(self, article: list[str]) -> set[str]:
        return self._search_lines(list(map(_squeezed, article)))[0]

    def _search_lines(self, lines: list[str]) -> tuple[set[str], set[int]]:
        """The examples' texts, and which of these squeezed lines hold any part of them."""
        matches = self._search.find_matches_as_indexes("".join(lines), overlapping=True)
        blocks = defaultdict[str, set[int]](set)
        for text, place in (
            owner for stretch in {match[0] for match in matches} for owner in self._owners[stretch]
        ):
            blocks[text] |= {place, place + 1}
        found = {text for text, own in blocks.items() if _is_most(own, text)}
        if not found:
            return found, set()
        ends = list(accumulate(map(len, lines)))
        return found, {
            line
            for stretch, start, end in matches
            if any(text in found for text, _ in self._owners[stretch])
            for line in range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)
        }

    def without_examples(self, article: list[str]) -> list[str]:
        """An example that is too short to look for still goes where it is a whole line."""
        squeezed = list(map(_squeezed, article))
        _, lines = self._search_lines(squeezed)
        return [line for n, line in enumerate(article) if n not in lines and squeezed[n] not in self._texts]


def count_overlap(examples: Path, corpus: list[Path]) -> dict[str, Any]:
    finder, found = Finder([examples]), set[str]()
    with Progress("byte", sum(file.stat().st_size for file in corpus)) as progress:
        for article in (article for file in corpus for article in read_articles(file)):
            found |= finder.found_in(article)
            progress.tick(size_in_bytes(article))
    ids = [name for name, text in finder.examples if text in found]
    return {
        "format": OVERLAP_FORMAT,
        "examples": len(finder.examples),
        "looked_for": sum(len(text) >= 2 * BLOCK for _, text in finder.examples),
        "found": len(ids),
        "first_ids": ids[:LISTED_IDS],
    }

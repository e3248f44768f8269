"""Word-level hits of a run, by the number of pieces that its tokenizer makes of each word."""

from collections.abc import Iterator
from typing import Any

from goodtok.tasks.metrics import universal_relation
from goodtok.tasks.records import EntitySentence, ParsedSentence
from goodtok.tokenizer.base import Tokenizer

# Words of more pieces count with these.
MAX_PIECES = 5


def tally_pieces(tokenizer: Tokenizer, gold: list[Any], predicted: list[Any]) -> list[list[int]]:
    """Rows of sentence number, pieces, right words and words. A word without pieces is read as one."""
    pieces = tokenizer.encode_distinct(word for sentence in gold for word in sentence.words)
    rows: dict[tuple[int, int], list[int]] = {}
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True)):
        for place, hit in _hits(truth, guess):
            key = number, min(len(pieces[truth.words[place]]) or 1, MAX_PIECES)
            row = rows.setdefault(key, [*key, 0, 0])
            row[2:] = row[2] + hit, row[3] + 1
    return list(rows.values())


def _hits(truth: Any, guess: Any) -> Iterator[tuple[int, bool]]:
    """Most words are in no entity, and would hide those that are."""
    for place in range(len(truth.words)):
        if isinstance(truth, ParsedSentence):
            named = universal_relation(truth.relations[place]) == universal_relation(guess.relations[place])
            yield place, named and truth.heads[place] == guess.heads[place]
        elif not isinstance(truth, EntitySentence) or truth.tags[place] != "O":
            yield place, truth.tags[place] == guess.tags[place]

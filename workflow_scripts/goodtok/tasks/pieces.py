"""Word-level hits of a run, by the number of pieces that its tokenizer makes of each word."""

from typing import Any

from goodtok.tasks.records import EntitySentence
from goodtok.tokenizer.base import Tokenizer

# Words of more pieces count with these.
MAX_PIECES = 5


def tally_pieces(tokenizer: Tokenizer, gold: list[Any], predicted: list[Any]) -> list[list[int]]:
    """Rows of sentence number, pieces, right words and words. A word without pieces is read as one."""
    pieces = tokenizer.encode_distinct(word for sentence in gold for word in sentence.words)
    rows: dict[tuple[int, int], list[int]] = {}
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True)):
        for word, wanted, given in zip(truth.words, truth.word_labels, guess.word_labels, strict=True):
            # Most words are in no entity, and would hide those that are.
            if isinstance(truth, EntitySentence) and wanted == "O":
                continue
            key = number, min(len(pieces[word]) or 1, MAX_PIECES)
            row = rows.setdefault(key, [*key, 0, 0])
            row[2:] = row[2] + (wanted == given), row[3] + 1
    return list(rows.values())

"""The library's trainers, on counted words, and with the same result every time."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import tokenizers
from tokenizers import models, pre_tokenizers, trainers

WORDS_PER_TEXT = 1000
# The Unigram trainer sums in hash order, so the last digits of its scores differ from run to run.
SCORE_DIGITS = 4
# Characters that it has pruned come back this far apart above the lowest score, also in hash order.
SCORE_STEP = 1e-4


def learn(
    model: Any, trainer: Any, counts: Counter[str], size: int, first: list[str], **options: Any
) -> dict[str, Any]:
    """The model of a tokenizer.json, whose entries begin with `first`."""
    signs = {sign for word in counts for sign in word}
    separator = next(sign for sign in map(chr, count(ord(" "))) if sign not in signs)
    pipeline = tokenizers.Tokenizer(model)
    pipeline.pre_tokenizer = pre_tokenizers.CharDelimiterSplit(separator)
    pipeline.train_from_iterator(
        _repeated(counts, separator),
        trainer(vocab_size=size, show_progress=False, special_tokens=first, **options),
    )
    return json.loads(pipeline.to_str())["model"]


def learn_unigram(
    counts: Counter[str], size: int, special: list[str], unknown: str, alphabet: list[str]
) -> dict[str, Any]:
    model = learn(models.Unigram(), trainers.UnigramTrainer, counts, size, special, unk_token=unknown)
    first, learnt = model["vocab"][: len(special)], model["vocab"][len(special) :]
    if size == len(special) + len(alphabet):  # With no room left at all, the trainer overshoots.
        learnt = [row for row in learnt if len(row[0]) == 1]
    lowest = min(score for _, score in learnt)
    highest_revived = lowest + SCORE_STEP * (len(special) + len(alphabet))
    revived = {piece for piece, score in learnt if len(piece) == 1 and score < highest_revived}
    rounded = [[piece, round(lowest if piece in revived else score, SCORE_DIGITS)] for piece, score in learnt]
    return model | {"vocab": first + sorted(rounded, key=lambda row: (-row[1], row[0]))}


def _repeated(counts: Counter[str], separator: str) -> Iterator[str]:
    """The trainer takes text, not counts."""
    for word, times in counts.items():
        for done in range(0, times, WORDS_PER_TEXT):
            yield (word + separator) * min(WORDS_PER_TEXT, times - done)

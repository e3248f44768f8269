"""Exact match and F1 of answers, as SQuAD v1.1, KorQuAD and the study's Chinese scorer define them."""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import tokenizers

from goodtok.tasks.records import Question
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.wordpiece import bert_pipeline

WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)
KORQUAD_SPACES = str.maketrans(dict.fromkeys("'\"《》〈〉<>()‘’", " "))


class Normalised(NamedTuple):
    """Exact match compares `text`, and F1 the bag of `tokens`."""

    text: str
    tokens: Sequence[str]


Normaliser = Callable[[str], Normalised]


def squad(answer: str) -> Normalised:
    words = re.sub(r"\b(?:a|an|the)\b", " ", answer.lower().translate(WITHOUT_PUNCTUATION)).split()
    return Normalised(" ".join(words), words)


def korquad(answer: str) -> Normalised:
    words = answer.translate(KORQUAD_SPACES).lower().translate(WITHOUT_PUNCTUATION).split()
    return Normalised(" ".join(words), "".join(words))


def wordpieces(vocabulary: Tokenizer | None) -> Normaliser:
    """Without a vocabulary, the tokens are BERT's words: each Chinese character, and whole Latin words."""
    words = bert_pipeline(tokenizers.models.WordPiece(), {"do_lower_case": True})

    def normalise(answer: str) -> Normalised:
        text = squad(answer).text
        if vocabulary:
            tokens = [vocabulary.entries[piece] for piece in vocabulary.encode([text])[0]]
        else:
            tokens = [
                word for word, _ in words.pre_tokenizer.pre_tokenize_str(words.normalizer.normalize_str(text))
            ]
        return Normalised("".join(tokens), tokens)

    return normalise


def answer_scores(
    gold: list[Question], predicted: list[Question], normalise: Normaliser = squad
) -> dict[str, float]:
    """Each question counts its best gold answer."""
    matches, overlaps = [], []
    for truth, guess in zip(gold, predicted, strict=True):
        given = normalise(guess.answers[0].text)
        wanted = [normalise(answer.text) for answer in truth.answers]
        matches.append(any(given.text == answer.text for answer in wanted))
        overlaps.append(max(_f1(given.tokens, answer.tokens) for answer in wanted))
    return {"em": 100 * fmean(matches), "f1": 100 * fmean(overlaps)}


def _f1(given: Sequence[str], wanted: Sequence[str]) -> float:
    shared = (Counter(given) & Counter(wanted)).total()
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0

"""Task metrics in percent. Each takes the gold examples and their predictions, in the same order."""

from collections.abc import Callable, Iterable
from typing import Any

from goodtok.tasks.records import Example, ParsedSentence, TaggedSentence

# seqeval knows the other schemes' middle, last and single words by their BIOES names.
BIOES = {"M": "I", "L": "E", "U": "S", "W": "S"}


def accuracy(gold: list[Example], predicted: list[Example]) -> dict[str, float]:
    """Of the texts' labels, or of the words' tags."""
    return {"accuracy": _percent_right(gold, predicted, lambda example: example.classes)}


def entity_f1(gold: list[TaggedSentence], predicted: list[TaggedSentence]) -> dict[str, float]:
    """Micro F1 in seqeval's default mode, that of conlleval: an entity may also open with an I tag."""
    from seqeval.metrics import f1_score  # It takes a second to import.

    wanted, given = (list(map(_hyphenated, sentences)) for sentences in (gold, predicted))
    return {"f1": 100 * float(f1_score(wanted, given, zero_division=0))}


def entity_tally(gold: TaggedSentence, predicted: TaggedSentence) -> tuple[float, int]:
    """One sentence's part in the numerator and the denominator of micro F1."""
    from seqeval.metrics.sequence_labeling import get_entities

    wanted, given = (set(get_entities(_hyphenated(sentence))) for sentence in (gold, predicted))
    return 2 * len(wanted & given), len(wanted) + len(given)


def _hyphenated(sentence: TaggedSentence) -> list[str]:
    return [f"{BIOES.get(tag[0], tag[0])}-{tag[2:]}".rstrip("-") for tag in sentence.tags]


def attachment(gold: list[ParsedSentence], predicted: list[ParsedSentence]) -> dict[str, float]:
    """Punctuation counts and relation subtypes do not, as in the CoNLL 2018 shared task."""
    return {
        "uas": _percent_right(gold, predicted, lambda sentence: sentence.heads),
        "las": _percent_right(gold, predicted, lambda sentence: sentence.word_labels),
    }


def _percent_right(gold: list[Any], predicted: list[Any], labels: Callable[[Any], Iterable[object]]) -> float:
    hits = [
        wanted == given
        for truth, guess in zip(gold, predicted, strict=True)
        for wanted, given in zip(labels(truth), labels(guess), strict=True)
    ]
    return 100 * sum(hits) / len(hits)

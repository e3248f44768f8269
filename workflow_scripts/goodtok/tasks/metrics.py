"""Task metrics in percent. Each takes the gold examples and their predictions, in the same order."""

from goodtok.tasks.records import ParsedSentence, TaggedSentence


def universal_relation(relation: str) -> str:
    return relation.split(":")[0]


def tag_accuracy(gold: list[TaggedSentence], predicted: list[TaggedSentence]) -> dict[str, float]:
    hits = [
        wanted == given
        for truth, guess in zip(gold, predicted, strict=True)
        for wanted, given in zip(truth.tags, guess.tags, strict=True)
    ]
    return {"accuracy": _percent(hits)}


def attachment(gold: list[ParsedSentence], predicted: list[ParsedSentence]) -> dict[str, float]:
    """Punctuation counts and relation subtypes do not, as in the CoNLL 2018 shared task."""
    unlabelled, labelled = [], []
    for truth, guess in zip(gold, predicted, strict=True):
        for word in range(len(truth.words)):
            attached = truth.heads[word] == guess.heads[word]
            named = universal_relation(truth.relations[word]) == universal_relation(guess.relations[word])
            unlabelled.append(attached)
            labelled.append(attached and named)
    return {"uas": _percent(unlabelled), "las": _percent(labelled)}


def _percent(hits: list[bool]) -> float:
    return 100 * sum(hits) / len(hits)

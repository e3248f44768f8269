"""Task metrics in percent. Each takes the gold examples and their predictions, in the same order."""

from goodtok.tasks.records import LabelledText, ParsedSentence, TaggedSentence

# seqeval knows the other schemes' middle, last and single words by their BIOES names.
BIOES = {"M": "I", "L": "E", "U": "S", "W": "S"}


def universal_relation(relation: str) -> str:
    return relation.split(":")[0]


def tag_accuracy(gold: list[TaggedSentence], predicted: list[TaggedSentence]) -> dict[str, float]:
    hits = [
        wanted == given
        for truth, guess in zip(gold, predicted, strict=True)
        for wanted, given in zip(truth.tags, guess.tags, strict=True)
    ]
    return {"accuracy": _percent(hits)}


def label_accuracy(gold: list[LabelledText], predicted: list[LabelledText]) -> dict[str, float]:
    return {
        "accuracy": _percent(
            [truth.label == guess.label for truth, guess in zip(gold, predicted, strict=True)]
        )
    }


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

"""For each task, predictions that take no notice of the words. A trained model must beat them."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from goodtok.tasks.metrics import universal_relation
from goodtok.tasks.records import Answer, LabelledText, ParsedSentence, Question, TaggedSentence

Value = TypeVar("Value")


def commonest_label(gold: list[LabelledText]) -> list[LabelledText]:
    label = _commonest(example.label for example in gold)
    return [example.model_copy(update={"label": label}) for example in gold]


def commonest_tag(gold: list[TaggedSentence]) -> list[TaggedSentence]:
    tag = _commonest(tag for sentence in gold for tag in sentence.tags)
    return [sentence.model_copy(update={"tags": [tag] * len(sentence.words)}) for sentence in gold]


def commonest_arc(gold: list[ParsedSentence]) -> list[ParsedSentence]:
    """The same distance to the head, and the same relation, for every word. No distance is the root."""
    distance, relation = _commonest(
        (head and head - word, universal_relation(relation))
        for sentence in gold
        for word, (head, relation) in enumerate(zip(sentence.heads, sentence.relations, strict=True), 1)
    )
    heads = ([distance and word + distance for word in range(1, len(s.words) + 1)] for s in gold)
    return [
        sentence.model_copy(update={"heads": own, "relations": [relation] * len(own)})
        for sentence, own in zip(gold, heads, strict=True)
    ]


def whole_paragraph(gold: list[Question]) -> list[Question]:
    return [
        question.model_copy(update={"answers": [Answer(text=question.context, start=0)]}) for question in gold
    ]


def _commonest(values: Iterable[Value]) -> Value:
    return Counter(values).most_common(1)[0][0]

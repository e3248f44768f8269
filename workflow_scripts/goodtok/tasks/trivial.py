"""Predictions that need no model: some ignore the words, and some look each word up in the training data."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import mode
from typing import TypeVar

from goodtok.tasks.records import Answer, LabelledText, ParsedSentence, Question, TaggedSentence

Value = TypeVar("Value")


def commonest_label(gold: list[LabelledText]) -> list[LabelledText]:
    label = mode(example.label for example in gold)
    return [example.model_copy(update={"label": label}) for example in gold]


def commonest_tag(gold: list[TaggedSentence]) -> list[TaggedSentence]:
    tag = mode(tag for sentence in gold for tag in sentence.tags)
    return [sentence.model_copy(update={"tags": [tag] * len(sentence.words)}) for sentence in gold]


def commonest_arc(gold: list[ParsedSentence]) -> list[ParsedSentence]:
    """The same distance to the head, and the same relation, for every word. No distance is the root."""
    arc = mode(arc for sentence in gold for arc in _arcs(sentence))
    return [_with_arcs(sentence, [arc] * len(sentence.words)) for sentence in gold]


def tag_of_each_word(train: list[TaggedSentence], gold: list[TaggedSentence]) -> list[TaggedSentence]:
    look_up = _lookup(pair for sentence in train for pair in zip(sentence.words, sentence.tags, strict=True))
    return [sentence.model_copy(update={"tags": list(map(look_up, sentence.words))}) for sentence in gold]


def arc_of_each_word(train: list[ParsedSentence], gold: list[ParsedSentence]) -> list[ParsedSentence]:
    look_up = _lookup(
        pair for sentence in train for pair in zip(sentence.words, _arcs(sentence), strict=True)
    )
    return [_with_arcs(sentence, list(map(look_up, sentence.words))) for sentence in gold]


def _arcs(sentence: ParsedSentence) -> list[tuple[int, str]]:
    arcs = enumerate(sentence.word_labels, 1)
    return [(head and head - word, relation) for word, (head, relation) in arcs]


def _with_arcs(sentence: ParsedSentence, arcs: list[tuple[int, str]]) -> ParsedSentence:
    heads = [distance and word + distance for word, (distance, _) in enumerate(arcs, 1)]
    return sentence.model_copy(update={"heads": heads, "relations": [relation for _, relation in arcs]})


def _lookup(labelled: Iterable[tuple[str, Value]]) -> Callable[[str], Value]:
    """A word's most frequent label. An unseen word gets the most frequent of all."""
    labels = defaultdict[str, list[Value]](list)
    for word, label in labelled:
        labels[word].append(label)
    unseen = mode(label for own in labels.values() for label in own)
    best = {word: mode(own) for word, own in labels.items()}
    return lambda word: best.get(word, unseen)


def whole_paragraph(gold: list[Question]) -> list[Question]:
    return [
        question.model_copy(update={"answers": [Answer(text=question.context, start=0)]}) for question in gold
    ]

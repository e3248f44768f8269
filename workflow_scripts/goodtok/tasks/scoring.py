"""Score a file of predictions against its gold file."""

import logging
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import compress
from pathlib import Path

from goodtok.errors import InputError, unknown
from goodtok.tasks import Task, answers, clean_name
from goodtok.tasks.copies import copy_key
from goodtok.tasks.pieces import tally_pieces
from goodtok.tasks.records import Example, Question, Sentence, read_examples
from goodtok.tokenizer.loading import load_tokenizer

log = logging.getLogger(__name__)

QA_SCORERS = ("squad", "korquad", "wordpiece")


def with_qa_scorer(task: Task, scorer: str, vocabulary: Path | None) -> Task:
    if scorer not in QA_SCORERS:
        raise InputError(unknown("scorer", scorer, QA_SCORERS))
    if not task.answers_questions or scorer == "squad":
        return task
    if scorer == "korquad":
        return replace(task, score=partial(answers.answer_scores, normalise=answers.korquad))
    if vocabulary is None:
        log.warning(
            "no --vocabulary: Latin words and numbers count whole, so scores differ a little from a study's"
        )
    pieces = answers.wordpieces(load_tokenizer(vocabulary, lowercase=True) if vocabulary else None)
    return replace(task, score=partial(answers.answer_scores, normalise=pieces))


def score_file(task: Task, gold_file: Path, predicted_file: Path) -> dict[str, float]:
    return task.score(*_matched(task, gold_file, predicted_file))


def _matched(task: Task, gold_file: Path, predicted_file: Path) -> tuple[list[Example], list[Example]]:
    """Examples are matched by id, and each must have exactly one prediction."""
    gold = read_examples(gold_file, task.record)
    predicted = {example.id: example for example in read_examples(predicted_file, task.record)}
    if missing := [example.id for example in gold if example.id not in predicted]:
        raise InputError(f"{predicted_file} lacks {len(missing)} of the examples, first {missing[0]!r}")
    if extra := sorted(predicted.keys() - {example.id for example in gold}):
        raise InputError(
            f"{predicted_file} has {len(extra)} ids that {gold_file} lacks, such as {extra[0]!r}"
        )
    for example in gold:
        if isinstance(example, Sentence) and example.content != predicted[example.id].content:
            raise InputError(
                f"{predicted_file}: the words of {example.id!r} differ from those in {gold_file}"
            )
    return gold, [predicted[example.id] for example in gold]


class RunFiles:
    """A run's predictions beside their gold. Each split is read once, whatever is asked of it."""

    def __init__(self, task: Task, dataset: Path, predictions: Path) -> None:
        self.task, self.splits = task, [file.stem for file in sorted(predictions.glob("*.jsonl"))]
        self._train_file = dataset / "train.jsonl"
        self.matched = cache(
            lambda split: _matched(task, dataset / f"{split}.jsonl", predictions / f"{split}.jsonl")
        )

    @cached_property
    def train(self) -> list[Example]:
        return read_examples(self._train_file, self.task.record) if self._train_file.exists() else []

    @cached_property
    def _is_clean(self) -> dict[str, list[bool]]:
        """By split, whether train lacks a copy of each example. Empty without a train file."""
        known = set(map(copy_key, self.train))
        splits = self.splits if known else []
        return {split: [copy_key(gold) not in known for gold in self.matched(split)[0]] for split in splits}

    def scores(self) -> dict[str, dict[str, float]]:
        return {
            split: self.task.score(*self.matched(split)) | self._clean_scores(split) for split in self.splits
        }

    def _clean_scores(self, split: str) -> dict[str, float]:
        """Only where some examples have a copy in train, and some have none."""
        is_clean = self._is_clean.get(split, [])
        if all(is_clean) or not any(is_clean):
            return {}
        gold, predicted = (list(compress(examples, is_clean)) for examples in self.matched(split))
        return {clean_name(metric): value for metric, value in self.task.score(gold, predicted).items()}

    def percent_in_train(self) -> dict[str, float]:
        return {split: 100 * own.count(False) / len(own) for split, own in self._is_clean.items()}

    def tallies(self) -> list[tuple[float, int]]:
        """The reported split in the dataset's order. Questions on one paragraph count together, as one."""
        items: dict[str, tuple[float, int]] = {}
        for gold, predicted in zip(*self.matched(self.task.reported_split), strict=True):
            points, weight = self.task.tally(gold, predicted)
            earlier = items.get(key := gold.context if isinstance(gold, Question) else gold.id, (0, 0))
            items[key] = earlier[0] + points, earlier[1] + weight
        return list(items.values())

    def tallies_by_pieces(self, tokenizer: Path) -> list[list[int]]:
        """Empty for a task that does not label words."""
        if not self.task.labels_words:
            return []
        return tally_pieces(load_tokenizer(tokenizer), *self.matched(self.task.reported_split))

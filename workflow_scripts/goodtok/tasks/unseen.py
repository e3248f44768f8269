"""A run's points on the words that the train split lacks, which a model knows only by their pieces."""

from typing import Any

import numpy as np

from goodtok.tasks import Task

UNSEEN_FORMAT = 1


def unseen_words(task: Task, train: list[Any], gold: list[Any], predicted: list[Any]) -> dict[str, Any]:
    """Without such words, or for a task that is not scored by the word, it holds only its format."""
    record: dict[str, Any] = {"format": UNSEEN_FORMAT}
    if not (train and task.labels_words and task.lookup) or task.own_tally:
        return record
    known = {word for sentence in train for word in sentence.words}
    if not (tallies := _tallies(known, gold, predicted)):
        return record
    right, words = np.sum(_tallies(known, gold, task.lookup(train, gold)), axis=0).tolist()
    percent = 100 * words / sum(len(sentence.words) for sentence in gold)
    return record | {"percent": percent, "lookup": 100 * right / words, "tallies": tallies}


def _tallies(known: set[str], gold: list[Any], predicted: list[Any]) -> list[tuple[int, int]]:
    """For each sentence that has such words: those that are right, and all."""
    found = []
    for truth, guess in zip(gold, predicted, strict=True):
        labelled = zip(truth.words, truth.word_labels, guess.word_labels, strict=True)
        if hits := [wanted == given for word, wanted, given in labelled if word not in known]:
            found.append((sum(hits), len(hits)))
    return found

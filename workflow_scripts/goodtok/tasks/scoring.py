"""Score a file of predictions against its gold file."""

from pathlib import Path

from goodtok.errors import InputError
from goodtok.tasks import Task
from goodtok.tasks.records import read_examples


def score_file(task: Task, gold_file: Path, predicted_file: Path) -> dict[str, float]:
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
        if getattr(example, "words", None) != getattr(predicted[example.id], "words", None):
            raise InputError(
                f"{predicted_file}: the words of {example.id!r} differ from those in {gold_file}"
            )
    return task.score(gold, [predicted[example.id] for example in gold])


def score_run(task: Task, dataset: Path, predictions: Path) -> dict[str, dict[str, float]]:
    return {
        file.stem: score_file(task, dataset / file.name, file) for file in sorted(predictions.glob("*.jsonl"))
    }

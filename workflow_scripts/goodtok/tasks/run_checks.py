"""What a run's scores must be read with: whether it diverged, and the floor and the ceiling of its task."""

import json
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from goodtok.files import numbered_lines, read_json
from goodtok.tasks import Task
from goodtok.tasks.records import Answer
from goodtok.tasks.spans import last_within, nearest_answers
from goodtok.tokenizer.base import Tokenizer

CHECKS_FORMAT = 1
# Multiples of the first loss. One hard batch can reach several, so the lower ones need three points in a row.
AT_ANY_POINT, FOR_A_WHILE, AT_THE_END = 20, 3, 2
# The same text is scored each time, so a small rise is no luck.
ON_HELD_OUT_TEXT = 1.1


def read_curve(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for _, line in numbered_lines(file)]


def divergence(curve: Path) -> str:
    return divergence_of(read_curve(curve))


def divergence_of(points: Sequence[dict[str, float]]) -> str:
    """How the loss rose, if it did so by more than the luck of batches explains."""
    losses, bits = ([point[key] for point in points if key in point] for key in ("loss", "bits_per_byte"))
    if bits and not bits[-1] <= ON_HELD_OUT_TEXT * bits[0]:
        return f"bits per byte from {bits[0]:.3g} to {bits[-1]:,.3g}"
    if not losses or not losses[0]:
        return ""
    smooth = [median(three) for three in zip(losses, losses[1:], losses[2:], strict=False)] or [losses[-1]]
    levels = (max(losses) / AT_ANY_POINT, max(smooth) / FOR_A_WHILE, smooth[-1] / AT_THE_END)
    return f"loss from {losses[0]:.3g} to {max(losses):,.3g}" if max(levels) > losses[0] else ""


def check_run(
    task: Task, gold: dict[str, list[Any]], scores: dict[str, dict[str, float]], curve: Path | None
) -> dict[str, Any]:
    """Each part is by split."""
    faults = []
    if curve and (rise := divergence(curve)):
        faults.append(f"diverged ({rise})")
    record = curve and curve.with_name("provenance.json")
    if record and record.exists() and (rise := read_json(record).get("encoder_diverged")):
        faults.append(f"has an encoder whose pretraining diverged ({rise})")
    floors = {
        split: task.score(examples, task.trivial(examples))[task.primary] if task.trivial else 0.0
        for split, examples in gold.items()
    }
    warnings = {}
    for split, floor in floors.items():
        beaten = round(scores[split][task.primary] - floor, 9) > 0
        own = faults if beaten else [*faults, f"did not beat the trivial predictor ({floor:.1f})"]
        warnings[split] = " and ".join(own)
    return {"format": CHECKS_FORMAT, "warnings": warnings, "trivial": floors}


def lookup_floor(task: Task, train: list[Any], gold: dict[str, list[Any]]) -> dict[str, float]:
    """On the reported split, the score of looking each word up in the training data."""
    if not (task.lookup and train and (examples := gold.get(task.reported_split))):
        return {}
    guesses = task.lookup(train, examples)
    return {task.reported_split: task.score(examples, guesses)[task.primary]}


def answer_ceiling(
    task: Task, gold: list[Any], tokenizer: Tokenizer, max_pieces: int | None, characters: int | None = None
) -> dict[str, float]:
    """The scores of a model that knows every answer, but can only give whole pieces, up to the limit.

    As in a recipe, a limit in characters takes the place of that in pieces.
    """
    locate, best = lru_cache(maxsize=1)(tokenizer.encode_with_offsets), []
    for question in gold:
        offsets = locate(question.context)[1]
        if characters:
            reach = last_within(offsets, characters)
        else:
            reach = np.arange(len(offsets)) + (max_pieces or len(offsets)) - 1
        answers = list(nearest_answers(question, offsets, reach))
        guesses = (
            question.model_copy(update={"answers": [a]}) for a in answers or [Answer(text="", start=0)]
        )
        scored = [(task.score([question], [guess])[task.primary], guess) for guess in guesses]
        best.append(max(scored, key=itemgetter(0))[1])
    return task.score(gold, best)

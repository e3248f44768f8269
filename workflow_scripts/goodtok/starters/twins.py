"""What the starters that train twins share: their rows, and the time that a study takes."""

import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

SEEDS = 3
# Between the seeds of tokenizers that are the same.
SEED_OFFSET = 1000
# The share of the time left for training that is planned, since a machine's speed varies.
MARGIN = 0.92
# Seconds for Snakemake and the verdict, and for a tokenizer's jobs, which read so many bytes in a second.
WORKFLOW_SECONDS, TOKENIZER_SECONDS, TOKENIZER_SPEED = 15, 6, 0.6e6
MAX_STEPS = 10**8
# Longer documents are sampled in parts of so many characters.
PART = 10_000
# The entries that a text needs grow with about this power of its size.
HEAPS_EXPONENT = 0.2


@contextmanager
def quiet_up_to(level: int) -> Iterator[None]:
    """For work that the study's jobs repeat, with their own messages."""
    logging.disable(level)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def sample_of(documents: Iterable[str], share: float) -> list[str]:
    parts = (text[start : start + PART] for text in documents for start in range(0, len(text), PART))
    draw = random.Random(0)
    return [part for part in parts if draw.random() < share]


def sample_bytes(text_bytes: float) -> int:
    """How much of a large text a study needs, if its models read this much."""
    return int(round(max(1.2 * text_bytes, 5e6), -6))


def checkpoint_row(name: str) -> dict[str, str]:
    """Of a tokenizer that the user names."""
    return {"local": str(Path(name).resolve())} if Path(name).exists() else {"hub": name}


def distinct_labels(labels: Sequence[str]) -> list[str]:
    earlier = (labels[:place].count(label) for place, label in enumerate(labels))
    return [
        f"{label} ({count + 1})" if count else label for label, count in zip(labels, earlier, strict=True)
    ]


def seed_offset(cuts: Sequence[object], place: int) -> dict[str, int]:
    """For a model's row. With the same seeds, one tokenizer that is given twice would give one run."""
    repeats = cuts[:place].count(cuts[place])
    return {"seed_offset": SEED_OFFSET * repeats} if repeats else {}


def preparing_seconds(text_bytes: float, tokenizers: int, cores: int) -> float:
    """Of all but the training."""
    return WORKFLOW_SECONDS + (TOKENIZER_SECONDS + text_bytes / TOKENIZER_SPEED) * -(-tokenizers // cores)


def seconds_of_jobs(jobs: np.ndarray, at_once: int) -> float:
    """The last ones leave some places idle."""
    return float(max(jobs.sum() / at_once + jobs.mean() / 3, jobs.max()))

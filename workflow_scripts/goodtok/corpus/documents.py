"""The corpus of causal models: documents as they were written, divided into held-out and training text."""

import hashlib
import heapq
import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from goodtok.errors import InputError
from goodtok.files import write_json_lines
from goodtok.stats.uncertainty import MIN_ITEMS

log = logging.getLogger(__name__)

LOTS = 2**64
# Text that a model reads more often than this teaches it much less than new text would.
MAX_PASSES = 4
# Longer lines than this are rarely repeated by chance. A larger share of them gets a warning.
SHORT_LINE, MAX_SHARED = 40, 0.02

# Each call reads all the documents anew.
Documents = Callable[[], Iterable[str]]


class Division(NamedTuple):
    # By lot.
    heldout: dict[int, str]
    total_bytes: int

    @property
    def heldout_bytes(self) -> int:
        return sum(len(text.encode()) for text in self.heldout.values())

    @property
    def training_bytes(self) -> int:
        return self.total_bytes - self.heldout_bytes


def lot_of(document: str) -> int:
    """A random number that its copies share, even with other spacing. So they all fall on one side."""
    return int.from_bytes(hashlib.blake2b("".join(document.split()).encode(), digest_size=8).digest())


def divide(documents: Iterable[str], heldout_bytes: int) -> Division:
    """The lowest lots are held out, up to `heldout_bytes` or a tenth, but enough for an interval."""
    chosen, highest_first, held, total = dict[int, str](), list[int](), 0, 0

    def release(wanted: float, fewest: int) -> None:
        nonlocal held
        while len(chosen) > fewest and held - len(chosen[-highest_first[0]].encode()) >= wanted:
            held -= len(chosen.pop(-heapq.heappop(highest_first)).encode())

    for document in documents:
        total += (size := len(document.encode()))
        if (lot := lot_of(document)) not in chosen:
            chosen[lot], held = document, held + size
            heapq.heappush(highest_first, -lot)
            release(heldout_bytes, MIN_ITEMS)
    release(total / 10, MIN_ITEMS)
    if 2 * held > total:
        release(total / 10, 1)
    return Division(chosen, total)


def write_documents(
    documents: Documents, output: Path, heldout_bytes: int, sample_bytes: int | None = None
) -> None:
    division = divide(documents(), heldout_bytes)
    share = (sample_bytes or division.total_bytes) / max(1, division.training_bytes)
    counts = dict.fromkeys(("for training", "held out, with their copies", "beyond sample_bytes"), 0)

    unseen = {
        line for text in division.heldout.values() for line in text.splitlines() if len(line) > SHORT_LINE
    }
    held_characters = sum(map(len, unseen))

    def is_for_training(document: str) -> bool:
        lot = lot_of(document)
        fate = 1 if lot in division.heldout else 2 if lot / LOTS < 1 - share else 0
        counts[list(counts)[fate]] += 1
        unseen.difference_update(document.splitlines() if fate == 0 else ())
        return fate == 0

    write_json_lines(output / "heldout.jsonl", ({"text": text} for text in division.heldout.values()))
    write_json_lines(
        output / "train.jsonl", ({"text": text} for text in filter(is_for_training, documents()))
    )
    summary = ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)
    if not counts["for training"]:
        raise InputError(
            f"no document is left to train on ({summary}). Give more text, with one document on each line"
        )
    log.info("documents: %s", summary)
    if (shared := held_characters - sum(map(len, unseen))) > MAX_SHARED * held_characters:
        log.warning(
            "%.0f%% of the held-out text is in lines that training documents have too, which lowers all bits"
            " per byte. Remove repeated passages from the corpus.",
            100 * shared / held_characters,
        )

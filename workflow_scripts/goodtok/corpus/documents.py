"""A corpus of documents as they were written, divided into held-out and training text."""

import hashlib
import heapq
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from goodtok.corpus.leaks import HeldOutSpans
from goodtok.errors import InputError
from goodtok.files import write_json_lines
from goodtok.stats.uncertainty import MIN_ITEMS

log = logging.getLogger(__name__)

KEYS = 2**64
# Text that a model reads more often than this teaches it much less than new text would.
MAX_PASSES = 4


class HeldOut(NamedTuple):
    """The held-out documents of one source. A corpus that is no mixture has one source, without a label."""

    label: str
    share: float
    documents: list[str]
    # Of the rest of the source, where that is known.
    training_bytes: int = 0


class Division(NamedTuple):
    # By shuffle key.
    heldout: dict[int, str]
    heldout_bytes: int
    training_bytes: int
    total_bytes: int
    of_mixture: Sequence[HeldOut] = ()

    @property
    def sources(self) -> Sequence[HeldOut]:
        return self.of_mixture or [HeldOut("", 1, list(self.heldout.values()))]


def shuffle_key(document: str) -> int:
    """A random number that its copies share, even with other spacing. So they all fall on one side."""
    return int.from_bytes(hashlib.blake2b("".join(document.split()).encode(), digest_size=8).digest())


def divide(documents: Iterable[str], heldout_bytes: int) -> Division:
    """The lowest keys are held out, up to `heldout_bytes` or a tenth, but enough for an interval."""
    chosen, highest_first, held, total = dict[int, str](), list[int](), 0, 0

    def release(wanted: float, fewest: int) -> None:
        nonlocal held
        while len(chosen) > fewest and held - len(chosen[-highest_first[0]].encode()) >= wanted:
            held -= len(chosen.pop(-heapq.heappop(highest_first)).encode())

    for document in documents:
        total += (size := len(document.encode()))
        if (key := shuffle_key(document)) not in chosen:
            chosen[key], held = document, held + size
            heapq.heappush(highest_first, -key)
            release(heldout_bytes, MIN_ITEMS)
    release(total / 10, MIN_ITEMS)
    if 2 * held > total:
        release(total / 10, 1)
    return Division(chosen, held, total - held, total)


def write_documents(
    documents: Callable[[], Iterable[str]], output: Path, heldout_bytes: int, sample_bytes: int | None = None
) -> None:
    """Each call of `documents` reads them all anew."""
    division = divide(documents(), heldout_bytes)
    share = (sample_bytes or division.total_bytes) / max(1, division.training_bytes)
    counts = Counter[str]()
    spans = HeldOutSpans(division.heldout.values())

    def training_documents() -> Iterator[dict[str, str]]:
        for document in documents():
            if (key := shuffle_key(document)) in division.heldout:
                counts["held out, with their copies"] += 1
            elif key / KEYS < 1 - share:
                counts["beyond sample_bytes"] += 1
            elif text := spans.removed_from(document):
                counts["for training"] += 1
                yield {"text": text}
            else:
                counts["mostly the same as held-out text"] += 1
        summary = ", ".join(f"{count:,} {fate}" for fate, count in counts.items())
        if not counts["for training"]:
            raise InputError(
                f"no document is left to train on ({summary}). Give more text, with one document on each line"
            )
        log.info("documents: %s", summary)
        log.info("%s", spans.summary("documents"))

    write_json_lines(output / "train.jsonl", training_documents())
    write_json_lines(output / "heldout.jsonl", ({"text": text} for text in division.heldout.values()))

"""The GPUs of this machine, as their driver sees them. Nothing here imports torch."""

import multiprocessing
import os
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple, TypeVar

from goodtok.errors import InputError
from goodtok.slots import claimed

VISIBLE = "CUDA_VISIBLE_DEVICES"

Result = TypeVar("Result")


class Card(NamedTuple):
    uuid: str
    name: str
    driver: str
    used_mb: str


def _query(fields: str) -> list[list[str]]:
    query = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader,nounits"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError):
        return []
    return [line.split(", ") for line in lines]


def installed_cards() -> list[Card]:
    rows = _query("uuid,name,driver_version,memory.used")
    return [Card(*cells) for cells in rows if len(cells) == len(Card._fields)]


@cache
def is_exclusive() -> bool:
    """Whether a card admits only one process, from that process's first kernel until it ends."""
    return ["Exclusive_Process"] in _query("compute_mode")


def leaving_gpu_free(work: Callable[[], Result]) -> Result:
    """For a process that will start others on the GPU. `work` must be fit for pickling."""
    if not is_exclusive():
        return work()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work).result()


def visible_cards() -> list[str]:
    """As CUDA_VISIBLE_DEVICES would name them. Without it, those that other programs use least come first."""
    if VISIBLE not in os.environ:
        cards = sorted(installed_cards(), key=lambda card: int(card.used_mb) if card.used_mb.isdigit() else 0)
        return [card.uuid for card in cards]
    names = [name.strip() for name in os.environ[VISIBLE].split(",")]
    # CUDA stops reading at the first entry that names no card.
    valid = [name.isdigit() or name.startswith(("GPU-", "MIG-")) for name in names]
    return list(dict.fromkeys(names[: [*valid, False].index(False)]))


@contextmanager
def own_cards(count: int) -> Iterator[None]:
    """Wait for cards that no other job of this user has. A torch that is imported now sees only those."""
    cards, before = visible_cards(), os.environ.get(VISIBLE)
    if not (cards and count):
        yield
        return
    if len(cards) < count:
        raise InputError(
            f"compute.pretraining_gpus is {count}, but only {len(cards)} GPU(s) are visible here"
        )
    # Another job may name the same card by its number.
    uuids = {str(number): card.uuid for number, card in enumerate(installed_cards())}
    named = {uuids.get(card, card): card for card in cards}
    with claimed("GPU", list(named), count) as own:
        os.environ[VISIBLE] = ",".join(map(named.__getitem__, own))
        try:
            yield
        finally:
            os.environ.pop(VISIBLE)
            os.environ |= {} if before is None else {VISIBLE: before}

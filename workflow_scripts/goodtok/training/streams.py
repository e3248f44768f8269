"""Independent random streams. Each draw is keyed by seed, stream and position, so none has state to save."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

FEISTEL_ROUNDS = 4
# An odd number with well-mixed bits: 2**64 over the golden ratio.
MIXER = np.uint64(0x9E3779B97F4A7C15)


class Stream(IntEnum):
    # From 1, because a seed sequence ignores trailing zeros.
    WEIGHTS = 1
    DROPOUT = 2
    ORDER = 3
    MASKS = 4
    HELDOUT_MASKS = 5
    SAMPLED_ENTRIES = 6
    PASSAGES = 7
    OWN_OUTPUTS = 8
    QUESTIONS = 9
    CHATS = 10


@lru_cache(maxsize=2)
def shuffled(count: int, seed: int, epoch: int, phase: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, Stream.ORDER, phase, epoch]).permutation(count)


def shuffled_places(places: np.ndarray, count: int, seed: int, phase: int) -> np.ndarray:
    """Which of `count` blocks stand at these places of an endless stream, in which each epoch has its order.

    A Feistel network gives the order, so no table as long as the corpus is held.
    """
    epochs, found = np.divmod(places.astype(np.uint64), np.uint64(count))
    keys = np.random.SeedSequence([seed, Stream.ORDER, phase]).generate_state(FEISTEL_ROUNDS, np.uint64)
    half = np.uint64((count.bit_length() + 1) // 2)
    mask, waiting = (np.uint64(1) << half) - np.uint64(1), np.ones(len(found), bool)
    # It permutes a power of four. What falls beyond `count` goes through it again.
    while waiting.any():
        left, right = found >> half, found & mask
        for key in keys:
            mixed = (right + (epochs << half) + key) * MIXER
            left, right = right, left ^ ((mixed ^ mixed >> np.uint64(32)) * MIXER >> (np.uint64(64) - half))
        found = np.where(waiting, left << half | right, found)
        waiting = found >= count
    return found.astype(np.int64)

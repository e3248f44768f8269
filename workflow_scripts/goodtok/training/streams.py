"""Independent random streams. Each draw is keyed by seed, stream and position, so none has state to save."""

from enum import IntEnum
from functools import lru_cache

import numpy as np


class Stream(IntEnum):
    # From 1, because a seed sequence ignores trailing zeros.
    WEIGHTS = 1
    DROPOUT = 2
    ORDER = 3
    MASKS = 4
    HELDOUT_MASKS = 5


@lru_cache(maxsize=2)
def shuffled(count: int, seed: int, epoch: int, phase: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, Stream.ORDER, phase, epoch]).permutation(count)

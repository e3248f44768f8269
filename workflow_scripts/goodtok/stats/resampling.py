"""Bootstrap intervals for a ratio of two sums over sentences."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
MIN_SENTENCES = 30
# Beyond this, neighbouring sentences are drawn together, which bounds time and memory.
MAX_BLOCKS = 2000


class Ratio(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


def ratio_of_sums(above: np.ndarray, below: np.ndarray) -> Ratio:
    """With the 95% percentile interval, if enough sentences count."""
    if not below.sum():
        return Ratio(None)
    value = float(above.sum() / below.sum())
    if np.count_nonzero(below) < MIN_SENTENCES:
        return Ratio(value)
    blocks = in_blocks(np.stack([above, below], axis=1)[(above != 0) | (below != 0)])
    sums = _times_drawn(len(blocks)) @ blocks
    return Ratio(value, *np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5]).tolist())


def in_blocks(rows: np.ndarray) -> np.ndarray:
    """The sums of neighbouring rows, if there are too many."""
    return np.add.reduceat(rows, np.linspace(0, len(rows), min(len(rows), MAX_BLOCKS), False).astype(int))


def factors_for(shares: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """What each source's counts are multiplied by, so that it has its share of the same total size."""
    return [share * sum(sizes) / size for share, size in zip(shares, sizes, strict=True)]


def by_shares(tallies: Sequence[np.ndarray], shares: Sequence[float]) -> np.ndarray:
    """The rows of all sources, as those of their mixture. A row holds points and bytes."""
    if len(tallies) == 1:
        return tallies[0]
    factors = factors_for(shares, [own[:, 1].sum() for own in tallies])
    return np.concatenate([factor * own for factor, own in zip(factors, tallies, strict=True)]).round(3)


@lru_cache(maxsize=1)
def _times_drawn(count: int) -> np.ndarray:
    """[resamples, count]"""
    drawn = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    return np.array([np.bincount(row, minlength=count) for row in drawn], float)

"""A table of bigram counts: the least that a trained model must beat."""

from collections.abc import Sequence
from itertools import chain

import numpy as np


def bigram_bits(seen: np.ndarray, sequences: Sequence[Sequence[int]], entries: int) -> float:
    """Of all `sequences`, by interpolated Kneser-Ney on the rows of `seen`. Each begins without context."""
    seen = seen.astype(np.int64)
    pairs, counts = np.unique(seen[:, :-1] * entries + seen[:, 1:], return_counts=True)
    before, after = np.divmod(pairs, entries)
    totals, followers = np.bincount(before, counts, entries), np.bincount(before, minlength=entries)
    alone = _smoothed(np.bincount(seen.ravel(), minlength=entries))
    # How likely a token is to follow one that it has not been seen after.
    anew = _smoothed(np.bincount(after, minlength=entries))
    discount = _discount(counts)

    sequences = [ids for ids in sequences if ids]
    first, second = (
        np.fromiter(chain.from_iterable(ids[part] for ids in sequences), np.int64)
        for part in (slice(-1), slice(1, None))
    )
    places = np.searchsorted(pairs, wanted := first * entries + second).clip(max=len(pairs) - 1)
    kept = np.where(pairs[places] == wanted, counts[places] - discount, 0)
    chances = (kept + discount * followers[first] * anew[second]) / totals[first].clip(min=1)
    chances = np.where(totals[first] > 0, chances, anew[second])
    return float(-np.log2(chances).sum() - np.log2(alone[[ids[0] for ids in sequences]]).sum())


def _discount(counts: np.ndarray) -> float:
    """Ney's estimate, kept between 0 and 1 for a text that repeats itself."""
    once, twice = (np.count_nonzero(counts == times) + 1 for times in (1, 2))
    return once / (once + 2 * twice)


def _smoothed(counts: np.ndarray) -> np.ndarray:
    """What the discount takes is spread over all entries."""
    taken = _discount(counts) * (counts > 0)
    return (counts - taken + taken.sum() / len(counts)) / counts.sum()

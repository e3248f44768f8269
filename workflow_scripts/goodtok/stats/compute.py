"""The rule that turns a cost and a small model's quality into the compute that a larger model needs."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from goodtok.stats.uncertainty import Interval, mean_score, paired_noise

# The share of a gap in quality that lasts in a larger model. Most gaps close as models grow, so a winner must
# win at both ends, and an estimate takes the middle.
LEAST_LASTING, LASTING, MOST_LASTING = 0.25, 0.5, 1.0
# Bits per byte for an e-fold of text. Even large models gain this much, so less is due to repeated text.
MIN_SLOPE = 0.05
# A tokenizer that costs this many times as much as another, and has the worse bigram table, has lost.
DECISIVE_COST = 1.25


class Counts(NamedTuple):
    """What is known of a tokenizer without training."""

    cost: float
    bigram_bits: float

    def beats(self, other: "Counts", margin: float = 1) -> bool:
        return other.cost >= margin * DECISIVE_COST * self.cost and other.bigram_bits > self.bigram_bits


class Entrant(NamedTuple):
    # Seeds x documents x (bits, bytes), after equal text.
    bits: np.ndarray
    # Documents x (the target's operations, bytes).
    operations: np.ndarray

    @property
    def cost(self) -> float:
        return mean_score(self.operations[None])

    def log_compute(self, slope: float, lasting: float = LASTING) -> float:
        """Only its difference from another's has a meaning."""
        return log_compute(self.cost, mean_score(self.bits), slope, lasting)


class Gap(NamedTuple):
    """The logarithm of the compute that one tokenizer needs for a loss, over that which another needs."""

    value: float
    # Over the luck of seeds and documents, and over how much of the gap in quality lasts.
    interval: Interval | None
    # Whether the sign depends on how much lasts.
    is_open: bool


def as_ratio(logarithm: float) -> float:
    """A diverged run may be too far behind for a float."""
    return math.inf if logarithm > 100 else math.exp(logarithm)


def log_compute(cost: float, bits: float, slope: float, lasting: float = LASTING) -> float:
    """A model that is behind by `slope` bits needs e times the text, and each byte of that has its cost."""
    return math.log(cost) + lasting * bits / slope


def slope_of(ends: Iterable[Sequence[tuple[float, float]]]) -> float:
    """Each run gives its steps and bits per byte at two ends: after its last branch, and after all."""
    gains = [(early - late) / math.log(steps / fewer) for (fewer, early), (steps, late) in ends]
    return max(MIN_SLOPE, fmean(filter(math.isfinite, gains)) if any(map(math.isfinite, gains)) else 0)


def compute_gap(first: Entrant, second: Entrant, slope: float) -> Gap:
    def difference(lasting: float) -> float:
        return first.log_compute(slope, lasting) - second.log_compute(slope, lasting)

    def points(entrant: Entrant, lasting: float) -> np.ndarray:
        """Near its value, a logarithm changes by the share by which its argument does."""
        own = lasting * entrant.bits[..., 0] / slope + entrant.operations[:, 0] / entrant.cost
        return np.stack([own, entrant.bits[..., 1]], axis=-1)

    # Without a slope, nothing says what quality is worth, and so the cost must agree with it.
    ends, intervals = (LEAST_LASTING if slope > MIN_SLOPE else 0, MOST_LASTING), []
    for lasting in ends:
        if noise := paired_noise(points(first, lasting), points(second, lasting))[1]:
            intervals.append(noise.interval(difference(lasting)))
    is_open = math.prod(map(difference, ends)) < 0
    if not intervals:
        return Gap(difference(LASTING), None, is_open)
    lows, highs, p_values = zip(*intervals, strict=True)
    return Gap(difference(LASTING), Interval(min(lows), max(highs), 1 if is_open else max(p_values)), is_open)

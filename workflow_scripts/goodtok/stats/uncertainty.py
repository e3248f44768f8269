"""How far a score, or the difference between two models, depends on the luck of seeds and test items."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.05
MIN_SEEDS = 2
MIN_ITEMS = 30
MAX_SEEDS = 100
# An estimate falls short of the truth by fewer standard errors than this in four studies of five.
POWER_ERRORS = 0.84
USUAL_SEEDS = 3
# Further seeds may have been added after a look at the first, which gives chance another try. So the p-value
# of a study that has them is multiplied by this.
SECOND_LOOK = 5
SMALLEST_P = 1e-15


class Interval(NamedTuple):
    low: float
    high: float
    p_value: float


class Noise(NamedTuple):
    """The variance of a score or a difference, in parts whose degrees of freedom differ."""

    of_items: float
    # As many items of one size would tell as much.
    effective_items: float
    # Of each model's mean, and the number of its seeds.
    of_seeds: tuple[float, ...]
    seeds: tuple[int, ...]

    def margin(self, level: float = LEVEL) -> float:
        """Items and seeds each enter with their own Student's t, which keeps the level whichever is larger.

        Welch's degrees are rounded down, as they are too many where three seeds differ much in their noise.
        """
        squared = _quantile(max(1, self.effective_items - 1), level) ** 2 * self.of_items
        if any(self.of_seeds):
            degrees = math.floor(round(welch_degrees(self.of_seeds, self.seeds), 9))
            squared += _quantile(degrees, level) ** 2 * sum(self.of_seeds)
        return math.sqrt(squared)

    def p_value(self, difference: float) -> float:
        """The level at which the interval just reaches zero."""
        from scipy import optimize

        def beyond(log_level: float) -> float:
            return self.margin(math.exp(log_level)) - abs(difference)

        if beyond(lowest := math.log(SMALLEST_P)) <= 0:
            return SMALLEST_P
        return math.exp(optimize.brentq(beyond, lowest, 0, xtol=1e-8)) if beyond(0) < 0 else 1.0

    def interval(self, difference: float) -> Interval:
        return Interval(difference - self.margin(), difference + self.margin(), self.p_value(difference))

    def with_one_pretraining(self) -> "Noise":
        """From that of fine-tuning seeds. The luck of each pretraining counts as much as one of those."""
        parts = (part * (1 + count) for part, count in zip(self.of_seeds, self.seeds, strict=True))
        return self._replace(of_seeds=tuple(parts))

    def with_luck(self, spreads: Sequence[float]) -> "Noise":
        """With standard deviations that are assumed, since no seeds measure them."""
        return self._replace(of_items=self.of_items + sum(spread**2 for spread in spreads))

    def over_pretrainings(self) -> "Noise":
        """From that of one pretraining: with as many of them as it has seeds."""
        parts = (part / count for part, count in zip(self.of_seeds, self.seeds, strict=True))
        return self._replace(of_seeds=tuple(parts))

    def seeds_needed(self, gap: float, level: float) -> int | None:
        """To show a true gap of this size in four studies of five. It may be as many as there are.

        The gap must be fixed beforehand. One that was observed asks for seeds just where chance was kind.
        """
        for count in range(min(self.seeds), MAX_SEEDS + 1):
            parts = tuple(part * had / count for part, had in zip(self.of_seeds, self.seeds, strict=True))
            noise = self._replace(of_seeds=parts, seeds=(count,) * len(parts))
            if (
                noise.margin(level / looks(count)) + POWER_ERRORS * math.sqrt(self.of_items + sum(parts))
                < gap
            ):
                return count
        return None


def looks(seeds: int) -> int:
    """The factor on a p-value."""
    return SECOND_LOOK if seeds > USUAL_SEEDS else 1


def welch_degrees(variances: Sequence[float], counts: Sequence[int]) -> float:
    """Of their sum, if each is estimated from so many values."""
    spread = sum(part**2 / (count - 1) for part, count in zip(variances, counts, strict=True))
    return sum(variances) ** 2 / spread


def welch_margin(parts: Sequence[float], seeds: Sequence[int]) -> float | None:
    """Half the 95% interval of a sum with these variances. Seeds that tie say nothing of their spread."""
    return _quantile(welch_degrees(parts, seeds)) * math.sqrt(sum(parts)) if any(parts) else None


def _quantile(degrees: float, level: float = LEVEL) -> float:
    from scipy import special

    return -float(special.stdtrit(degrees, level / 2))


def mean_score(runs: np.ndarray, scale: float = 1) -> float:
    return float(_ratio(runs.sum(axis=1), scale).mean())


def paired_noise(first: np.ndarray, second: np.ndarray, scale: float = 1) -> tuple[float, Noise | None]:
    """Each array is seeds x items x (points, weight). The difference is of the means over seeds.

    A score is `scale` times the points over the weights, so 100 gives percentages. Items and seeds are both
    jackknifed, since a bootstrap is too narrow with three seeds, or with a few long items among short ones.
    """
    return _signed_sum([first, second], np.array([1, -1]), scale)


def score_noise(runs: np.ndarray, scale: float = 1) -> tuple[float, Noise | None]:
    """The same for one model's mean score."""
    return _signed_sum([runs], np.array([1]), scale)


def _signed_sum(models: list[np.ndarray], signs: np.ndarray, scale: float) -> tuple[float, Noise | None]:
    runs, seeds = np.concatenate(models), list(map(len, models))
    observed = np.split(_ratio(runs.sum(axis=1), scale), seeds[:-1])
    value = float(signs @ [scores.mean() for scores in observed])
    if min(seeds) < MIN_SEEDS or runs.shape[1] < MIN_ITEMS or not math.isfinite(value):
        return value, None

    # Items x seeds: the scores without each item, spread as widely as those of new samples would be.
    without_each = _ratio(runs.sum(axis=1, keepdims=True) - runs, scale).T * math.sqrt(runs.shape[1] - 1)
    resampled = np.split(without_each, seeds[:-1], axis=1)
    of_items = float((signs @ [scores.mean(axis=1) for scores in resampled]).var())
    of_seeds = [float(scores.var(ddof=1)) / len(scores) for scores in observed]
    if math.isclose(of_items + sum(of_seeds), 0, abs_tol=1e-18):
        return value, None

    # That seeds disagree on single items shows in both variances, and must count once.
    in_both = sum((s - s.mean(axis=0)).var(axis=1, ddof=1).mean() / s.shape[1] for s in resampled)
    # Seeds that happen to tie show none of it, so then it stays with the items.
    known = of_items if math.isclose(sum(of_seeds), 0, abs_tol=1e-18) else max(0.0, of_items - in_both)
    weights = runs[..., 1].mean(axis=0)
    effective = float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else len(weights)
    return value, Noise(float(known), effective, tuple(of_seeds), tuple(seeds))


def _ratio(sums: np.ndarray, scale: float) -> np.ndarray:
    points, weights = sums[..., 0], sums[..., 1]
    return scale * points / np.where(weights > 0, weights, 1)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction, which allows dependent tests. One that could not be made still counts."""
    corrected, floor = list(p_values), 0.0
    for rank, (value, place) in enumerate(sorted((p, i) for i, p in enumerate(p_values) if p is not None)):
        corrected[place] = floor = max(floor, min(1.0, value * (len(p_values) - rank)))
    return corrected

"""How far a score, or the difference between two models, depends on the luck of seeds and test items."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.05
RESAMPLES = 2000
MIN_SEEDS = 2
MIN_ITEMS = 30
MAX_SEEDS = 100
# A true gap shows in four studies of five if this share of it is just significant: 1.96 / (1.96 + 0.84).
POWER_SHARE = 0.7
# Ratios of an estimated variance to the true one, over which a p-value is integrated.
RATIO_EDGES = np.geomspace(1e-12, 60, 3001)


class Interval(NamedTuple):
    low: float
    high: float
    p_value: float


class Noise(NamedTuple):
    """The variance of a difference: that of the items, and that of the seeds with its degrees of freedom."""

    known: float
    estimated: float
    degrees: int

    def interval(self, difference: float) -> Interval:
        from scipy import optimize

        widest = 100 * math.sqrt(self.known + self.estimated)
        margin = optimize.brentq(lambda x: two_sided_tail(x, *self) - LEVEL, 0, widest)
        return Interval(difference - margin, difference + margin, two_sided_tail(abs(difference), *self))

    def seeds_needed(self, difference: float, seeds: int, level: float) -> int | None:
        """To show a true difference of this size in four studies of five. `seeds` gave this noise."""
        for count in range(seeds + 1, MAX_SEEDS + 1):
            noise = Noise(self.known, self.estimated * seeds / count, 2 * count - 2)
            if two_sided_tail(POWER_SHARE * abs(difference), *noise) < level:
                return count
        return None


def welch_margin(parts: Sequence[float], seeds: Sequence[int]) -> float | None:
    """Half the 95% interval of a sum with these variances. Seeds that tie say nothing of their spread."""
    from scipy import special

    noise = sum(part**2 / (count - 1) for part, count in zip(parts, seeds, strict=True))
    if noise == 0:
        return None
    return float(special.stdtrit(sum(parts) ** 2 / noise, 1 - LEVEL / 2)) * math.sqrt(sum(parts))


def mean_score(runs: np.ndarray, scale: float = 1) -> float:
    return float(_ratio(runs.sum(axis=1), scale).mean())


def paired_noise(first: np.ndarray, second: np.ndarray, scale: float = 1) -> tuple[float, Noise | None]:
    """Each array is seeds x items x (points, weight). The difference is of the means over seeds.

    A score is `scale` times the points over the weights, so 100 gives percentages.

    Bootstrapping three seeds gives intervals that are far too narrow. So only the items are bootstrapped. The
    seeds are jackknifed, which for a mean has a closed form, and enter with Student's t.
    """
    return _signed_sum([first, second], np.array([1, -1]), scale)


def score_noise(runs: np.ndarray, scale: float = 1) -> tuple[float, Noise | None]:
    """The same for one model's mean score."""
    return _signed_sum([runs], np.array([1]), scale)


def _signed_sum(models: list[np.ndarray], signs: np.ndarray, scale: float) -> tuple[float, Noise | None]:
    runs, seeds = np.concatenate(models), list(map(len, models))
    observed = np.split(_ratio(runs.sum(axis=1), scale), seeds[:-1])
    value = float(signs @ [scores.mean() for scores in observed])
    if min(seeds) < MIN_SEEDS or runs.shape[1] < MIN_ITEMS:
        return value, None

    resampled = np.split(_ratio(_resample_items(runs), scale), seeds[:-1], axis=1)
    of_items = float((signs @ [scores.mean(axis=1) for scores in resampled]).var())
    of_seeds = [float(scores.var(ddof=1)) / len(scores) for scores in observed]
    if math.isclose(of_items + sum(of_seeds), 0, abs_tol=1e-18):
        return value, None

    # That seeds disagree on single items shows in both variances, and must count once.
    in_both = sum((s - s.mean(axis=0)).var(axis=1, ddof=1).mean() / s.shape[1] for s in resampled)
    # Seeds that happen to tie show none of it, so then it stays with the items.
    known = of_items if math.isclose(sum(of_seeds), 0, abs_tol=1e-18) else max(0.0, of_items - in_both)
    # Contenders share their architecture and recipe, so their seeds are taken to vary alike.
    return value, Noise(float(known), sum(of_seeds), sum(seeds) - len(seeds))


def two_sided_tail(distance: float, known: float, estimated: float, degrees: float) -> float:
    """P(|Z + T| > distance), for a normal Z of `known` variance and a Student's T of `estimated` variance."""
    from scipy import special

    chances = np.diff(special.chdtr(degrees, degrees * RATIO_EDGES))
    ratios = np.sqrt(RATIO_EDGES[1:] * RATIO_EDGES[:-1])
    return min(1.0, float(chances @ (2 * special.ndtr(-distance / np.sqrt(known + estimated / ratios)))))


def _ratio(sums: np.ndarray, scale: float) -> np.ndarray:
    points, weights = sums[..., 0], sums[..., 1]
    return scale * points / np.where(weights > 0, weights, 1)


def _resample_items(runs: np.ndarray) -> np.ndarray:
    """Resamples x runs x sums. Items that every run scores alike are drawn together, to keep this small."""
    count = runs.shape[1]
    kinds, frequencies = np.unique(runs.transpose(1, 0, 2).reshape(count, -1), axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(count, frequencies / count, RESAMPLES)
    return (drawn @ kinds).reshape(RESAMPLES, len(runs), 2)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction, which allows dependent tests. One that could not be made still counts."""
    corrected, floor = list(p_values), 0.0
    for rank, (value, place) in enumerate(sorted((p, i) for i, p in enumerate(p_values) if p is not None)):
        corrected[place] = floor = max(floor, min(1.0, value * (len(p_values) - rank)))
    return corrected

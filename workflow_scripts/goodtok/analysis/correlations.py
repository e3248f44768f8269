"""Rank correlations between what sets a model apart from the reference and what it gains over it."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from goodtok.analysis.scores import reported_scores
from goodtok.analysis.uncertainty import LEVEL
from goodtok.study.artifacts.specs import FactorsSpec
from goodtok.study.grid import Cell

TOKENIZER_FACTORS = ("continued", "fertility")
MIN_LANGUAGES = 3
# Three languages can be resampled in only ten ways.
MIN_LANGUAGES_FOR_INTERVAL = 4
RESAMPLES = 1000

# For each language, its points: a factor and a gain in score.
Points = list[list[tuple[float, float]]]


class Sample(NamedTuple):
    factor: str
    task: str
    points: Points

    def rho(self) -> float | None:
        return _spearman(self.points) if len(self.points) >= MIN_LANGUAGES else None

    def interval(self) -> tuple[float, float] | None:
        """A percentile bootstrap of whole languages, since the points of one share its reference score."""
        count = len(self.points)
        if count < MIN_LANGUAGES_FOR_INTERVAL or self.rho() is None:
            return None
        rho_of = cache(lambda languages: _spearman([self.points[index] for index in languages]))
        draws = np.sort(np.random.default_rng(0).integers(count, size=(RESAMPLES, count)))
        values = [rho for draw in draws if (rho := rho_of(tuple(draw))) is not None]
        low, high = np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)


def samples(spec: FactorsSpec) -> list[Sample]:
    scores = {cell: score.value for cell, score in reported_scores(spec).items()}

    def points(language: str, task: str, factors: dict[str, float]) -> list[tuple[float, float]]:
        base = scores.get(Cell(language, spec.reference, task))
        cells = {Cell(language, model, task): factor for model, factor in factors.items()}
        # The reference alone says nothing.
        if not base or not any(cell in scores for cell in cells if cell.model != spec.reference):
            return []
        return [(factor, scores[cell] / base - 1) for cell, factor in cells.items() if cell in scores]

    return [
        Sample(
            factor,
            task,
            [found for code, values in languages.items() if (found := points(code, task, values))],
        )
        for factor, languages in _factors(spec).items()
        for task in spec.tasks()
    ]


def _factors(spec: FactorsSpec) -> dict[str, dict[str, dict[str, float]]]:
    """By factor, language and model. The tokenizer's are relative decreases."""
    measured = {key: found for key, file in spec.tokenizer_files().items() if (found := spec.read(file))}
    factors: dict[str, dict[str, dict[str, float]]] = {name: {} for name in TOKENIZER_FACTORS}
    for (language, model), metrics in measured.items():
        for name, values in factors.items():
            if base := measured.get((language, spec.reference), {}).get(name):
                values.setdefault(language, {})[model] = 1 - metrics[name] / base
    return factors | {"corpus_size": spec.corpus_gains}


def _spearman(points: Points) -> float | None:
    ranks = stats.rankdata(np.concatenate(points), axis=0)
    return float(np.corrcoef(ranks.T)[0, 1]) if np.ptp(ranks, axis=0).all() else None

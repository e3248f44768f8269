"""The paper's rule for seeds: dev is their mean, and test is that of the seed with the best dev score."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, variance
from typing import NamedTuple

from goodtok import paper
from goodtok.artifacts.specs import ScoresSpec
from goodtok.evaluations.evaluation import Clean
from goodtok.evaluations.task import clean_score
from goodtok.stats.uncertainty import MIN_SEEDS, welch_margin
from goodtok.study.grid import Cell
from goodtok.tasks import task_of

# Split, then metric.
RunMetrics = dict[str, dict[str, float]]


class Score(NamedTuple):
    language: str
    model: str
    task: str
    split: str
    metric: str
    value: float
    seeds: int
    chosen_seed: int | None
    # The paper does not print them.
    by_seed: tuple[float, ...]
    warning: str = ""
    clean: Clean = Clean()

    @property
    def cell(self) -> Cell:
        return Cell(self.language, self.model, self.task)

    def is_reported(self, metric: str | None = None) -> bool:
        """On the split of Table 2, and in the task's primary metric unless another is named."""
        task = task_of(self.task)
        return (self.split, self.metric) == (task.reported_split, metric or task.primary)


def collect_scores(spec: ScoresSpec) -> list[Score]:
    if spec.source == "published":
        return [
            Score(*cell, split, metric, value, paper.SEEDS, None, ())
            for cell in spec.cells()
            for (split, metric), value in paper.scores()[cell].items()
        ]
    scores = []
    for cell in spec.cells():
        runs = {seed: run for seed in spec.seeds if (run := spec.read(spec.metrics_file(cell, seed)))}
        combined = combine_seeds(cell, runs) if runs else []
        warnings = {split: spec.warning(cell, split) for split in {score.split for score in combined}}
        for score in combined:
            seeds = list(runs) if score.chosen_seed is None else [score.chosen_seed]
            folders = [Path(spec.metrics_file(cell, seed)).parent for seed in seeds]
            clean = clean_score(folders, score.split, score.metric)
            scores.append(score._replace(warning=warnings[score.split], clean=clean))
    return scores


def reported_scores(spec: ScoresSpec, metric: str | None = None) -> dict[Cell, Score]:
    return {score.cell: score for score in collect_scores(spec) if score.is_reported(metric)}


def combine_seeds(cell: Cell, runs: dict[int, RunMetrics]) -> list[Score]:
    """Of seeds that tie on dev, the lowest is chosen."""
    task = task_of(cell.task)
    best = max(sorted(runs), key=lambda seed: runs[seed]["dev"][task.primary])
    scores = []
    for split in filter(runs[best].__contains__, ("dev", "test")):
        for metric in task.metrics:
            values = tuple(run[split][metric] for run in runs.values())
            value, seed = (fmean(values), None) if split == "dev" else (runs[best][split][metric], best)
            scores.append(Score(*cell, split, metric, value, len(runs), seed, values))
    return scores


def mean_margin(scores: Sequence[Score]) -> float | None:
    """Half the 95% interval that the seeds put around the mean of these scores."""
    if any(len(score.by_seed) < MIN_SEEDS for score in scores):
        return None
    parts = [variance(s.by_seed) * _seed_share(s.split, s.seeds) / len(scores) ** 2 for s in scores]
    return welch_margin(parts, [score.seeds for score in scores])


def published_margin(score: Score) -> float | None:
    """How far two honest runs of the paper's protocol lie apart, 95 times in 100, if they vary as ours do."""
    if len(score.by_seed) < MIN_SEEDS:
        return None
    share = _seed_share(score.split, score.seeds) + _seed_share(score.split, paper.SEEDS)
    return welch_margin([variance(score.by_seed) * share], [score.seeds])


def _seed_share(split: str, seeds: int) -> float:
    """A dev score is the mean of the seeds, but a test score is that of a single one."""
    return 1 / seeds if split == "dev" else 1.0

"""The paper's rule for seeds: dev is their mean, and test is that of the seed with the best dev score."""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from goodtok import paper, paths
from goodtok.artifacts.specs import ScoresSpec
from goodtok.files import read_json
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS, clean_name

# Split, then metric.
RunMetrics = dict[str, dict[str, float]]


class Clean(NamedTuple):
    """The share of a split's examples that have a copy in train, and the score on the others."""

    percent_in_train: float | None = None
    clean_value: float | None = None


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
        task = TASKS[self.task]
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
            clean = clean_score(spec, [(cell, seed) for seed in seeds], score.split, score.metric)
            scores.append(score._replace(warning=warnings[score.split], clean=clean))
    return scores


def clean_score(spec: ScoresSpec, runs: list[tuple[Cell, int]], split: str, metric: str) -> Clean:
    """The mean over runs on one dataset. A part is unknown unless each run records it."""
    parts = zip(*(_clean_run(spec, cell, seed, split, metric) for cell, seed in runs), strict=True)
    return Clean(*(None if None in values else fmean(values) for values in parts))


def _clean_run(spec: ScoresSpec, cell: Cell, seed: int, split: str, metric: str) -> Clean:
    def read(file: str) -> dict[str, Any]:
        return read_json(Path(file)) if Path(file).exists() else {}

    checks, metrics = read(spec.run_file(cell, seed, paths.CHECKS)), read(spec.metrics_file(cell, seed))
    share = checks.get("percent_in_train", {}).get(split)
    return Clean(share, metrics.get(split, {}).get(metric if share == 0 else clean_name(metric)))


def reported_scores(spec: ScoresSpec, metric: str | None = None) -> dict[Cell, Score]:
    return {score.cell: score for score in collect_scores(spec) if score.is_reported(metric)}


def combine_seeds(cell: Cell, runs: dict[int, RunMetrics]) -> list[Score]:
    """Of seeds that tie on dev, the lowest is chosen."""
    task = TASKS[cell.task]
    best = max(sorted(runs), key=lambda seed: runs[seed]["dev"][task.primary])
    scores = []
    for split in filter(runs[best].__contains__, ("dev", "test")):
        for metric in task.metrics:
            values = tuple(run[split][metric] for run in runs.values())
            value, seed = (fmean(values), None) if split == "dev" else (runs[best][split][metric], best)
            scores.append(Score(*cell, split, metric, value, len(runs), seed, values))
    return scores

"""The paper's rule for seeds: dev is their mean, and test is that of the seed with the best dev score."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from goodtok.files import read_json
from goodtok.study.artifacts import ScoresSpec
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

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


def collect_scores(spec: ScoresSpec) -> list[Score]:
    return [
        score
        for cell in spec.cells()
        for score in combine_seeds(cell, {s: read_json(Path(spec.metrics_file(cell, s))) for s in spec.seeds})
    ]


def combine_seeds(cell: Cell, runs: dict[int, RunMetrics]) -> list[Score]:
    """Of seeds that tie on dev, the lowest is chosen."""
    task = TASKS[cell.task]
    best = max(sorted(runs), key=lambda seed: runs[seed]["dev"][task.primary])
    scores = [
        Score(*cell, "dev", metric, fmean(run["dev"][metric] for run in runs.values()), len(runs), None)
        for metric in task.metrics
    ]
    if "test" in runs[best]:
        scores += [
            Score(*cell, "test", name, runs[best]["test"][name], len(runs), best) for name in task.metrics
        ]
    return scores

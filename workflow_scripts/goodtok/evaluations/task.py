"""A task's primary metric after fine-tuning, on the split that the tables report."""

from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from goodtok import paths
from goodtok.errors import InputError
from goodtok.evaluations.evaluation import Clean, Evaluation, Floor, ItemSet, Pooled, Result, Stored
from goodtok.files import read_json
from goodtok.tasks import TASKS, clean_name

# By their keys in a run's checks.
PREDICTORS = {
    "trivial": "a guess that ignores the words",
    "lookup": "each word's most frequent label in the training data",
}


class TaskScore(Evaluation):
    name = "task"
    items = "test items"
    fine_tunes = True

    def measure(self, items: ItemSet) -> str:
        return f"{items.name} {TASKS[items.name].primary}"

    def files(self, items: ItemSet, row: str, seeds: list[int]) -> list[str]:
        return [run_file((items.language, row, items.name), seed, "tallies.json") for seed in seeds]

    def result(self, stored: Stored, items: ItemSet, contender: Pooled) -> Result | None:
        """With several pretraining seeds, each counts as one run: the mean of its fine-tuning seeds."""
        task, runs, folders = TASKS[items.name], list[np.ndarray](), list[Path]()
        for row in contender.rows:
            finished = {
                file: found for file in self.files(items, row, stored.seeds) if (found := stored.read(file))
            }
            own = [np.array(tallies, dtype=float) for tallies in finished.values()]
            runs += [np.mean(own, axis=0)] if own and len(contender.rows) > 1 else own
            folders += (Path(file).parent for file in finished)
        if not runs:
            return None
        return Result(
            contender, runs, self.scale, clean=clean_score(folders, task.reported_split, task.primary)
        )

    def floor(self, stored: Stored, items: ItemSet, contender: Pooled, result: Result | None) -> Floor | None:
        """The better of the predictors that need no model."""
        by_seed = stored.checks((items.language, contender.rows[0], items.name))
        checks: dict[str, Any] = next(iter(by_seed.values()), {})
        split = TASKS[items.name].reported_split
        scores = {name: checks.get(key, {}).get(split) for key, name in PREDICTORS.items()}
        return max((Floor(score, name) for name, score in scores.items() if score is not None), default=None)

    def require_same_items(self, items: ItemSet, first: Result, second: Result) -> None:
        if len(sizes := {len(run) for run in first.runs + second.runs}) > 1:
            raise InputError(
                f"the {items.language} {items.name} runs of {first.contender.rows[0]} and"
                f" {second.contender.rows[0]} were scored on different numbers of examples, {sorted(sizes)};"
                " score them again"
            )

    def diverged_runs(self, stored: Stored, items: ItemSet, contender: Pooled) -> list[tuple[str, int, str]]:
        return [
            (row, seed, warning)
            for row in contender.rows
            for seed, checks in stored.checks((items.language, row, items.name)).items()
            if "diverged" in (warning := checks["warnings"].get(TASKS[items.name].reported_split, ""))
        ]


def run_file(cell: tuple[str, str, str], seed: int, name: str) -> str:
    language, model, task = cell
    return f"{paths.RUN.format(language=language, model=model, task=task, seed=seed)}/{name}"


def clean_score(runs: list[Path], split: str, metric: str) -> Clean:
    """The mean over the folders of runs on one dataset. A part is unknown unless each run records it."""
    parts = zip(*(_clean_run(run, split, metric) for run in runs), strict=True)
    return Clean(*(None if None in values else fmean(values) for values in parts))


def _clean_run(run: Path, split: str, metric: str) -> Clean:
    def read(name: str) -> dict[str, Any]:
        return read_json(run / name) if (run / name).exists() else {}

    checks, metrics = read(paths.CHECKS), read("metrics.json")
    share = checks.get("percent_in_train", {}).get(split)
    return Clean(share, metrics.get(split, {}).get(metric if share == 0 else clean_name(metric)))

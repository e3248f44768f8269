"""A task's primary metric after fine-tuning, on the split that the tables report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from goodtok import paths
from goodtok.errors import InputError
from goodtok.evaluations.evaluation import Clean, Evaluation, Floor, ItemSet, Pooled, Result, Stored
from goodtok.files import check_format, read_json
from goodtok.tasks import clean_name, task_of
from goodtok.tasks.unseen import UNSEEN_FORMAT

# By their keys in a run's checks.
PREDICTORS = {
    "trivial": "a guess that ignores the words",
    "lookup": "the lookup of each word's most frequent label in the training data",
}


class TaskScore(Evaluation):
    name = "task"
    items = "test items"
    fine_tunes = True

    def measure(self, items: ItemSet) -> str:
        return f"{items.name} {task_of(items.name).primary}"

    def files(self, items: ItemSet, row: str, seeds: list[int]) -> list[str]:
        return [run_file((items.language, row, items.name), seed, "tallies.json") for seed in seeds]

    def result(self, stored: Stored, items: ItemSet, contender: Pooled) -> Result | None:
        task = task_of(items.name)
        by_row = [
            {
                Path(file).parent: found
                for file in self.files(items, row, stored.seeds)
                if (found := stored.read(file))
            }
            for row in contender.rows
        ]
        if not (folders := [folder for finished in by_row for folder in finished]):
            return None
        clean = clean_score(folders, task.reported_split, task.primary)
        runs = _runs([[*finished.values()] for finished in by_row])
        return Result(contender, runs, self.scale, clean=clean, unseen=self._unseen(contender, by_row))

    def _unseen(self, contender: Pooled, by_row: Sequence[Iterable[Path]]) -> Result | None:
        records = [[_unseen_record(folder / paths.UNSEEN) for folder in folders] for folders in by_row]
        if not all("tallies" in record for own in records for record in own):
            return None
        runs = _runs([[record["tallies"] for record in own] for own in records])
        return Result(contender, runs, self.scale, [record for own in records for record in own])

    def floor(self, stored: Stored, items: ItemSet, contender: Pooled, result: Result | None) -> Floor | None:
        """The better of the predictors that need no model."""
        by_seed = stored.checks((items.language, contender.rows[0], items.name))
        checks: dict[str, Any] = next(iter(by_seed.values()), {})
        split = task_of(items.name).reported_split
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
            if "diverged" in (warning := checks["warnings"].get(task_of(items.name).reported_split, ""))
        ]


def _runs(by_row: list[list[Any]]) -> list[np.ndarray]:
    """With several pretraining seeds, each counts as one run: the mean of its fine-tuning seeds."""
    if len(by_row) > 1:
        return [np.mean(own, axis=0) for own in by_row if own]
    return [np.array(tallies, dtype=float) for tallies in by_row[0]]


def _unseen_record(file: Path) -> dict[str, Any]:
    """The packs of release 0.1 have none."""
    if not file.exists():
        return {}
    check_format((record := read_json(file)).get("format"), UNSEEN_FORMAT, file)
    return record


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

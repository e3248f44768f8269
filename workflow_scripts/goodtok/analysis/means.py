"""Means over languages, and how they compare with those that the paper prints."""

from statistics import fmean
from typing import NamedTuple

from goodtok import paper
from goodtok.analysis.scores import Score
from goodtok.study.artifacts.specs import TableSpec
from goodtok.tasks import TASKS

# Cells and means are each rounded by up to 0.05.
ROUNDING = 0.1 + 1e-9


class Column(NamedTuple):
    task: str
    split: str
    metric: str


class PrintedMean(NamedTuple):
    model: str
    column: Column
    printed: float
    of_cells: float

    @property
    def misprinted(self) -> bool:
        return abs(self.printed - self.of_cells) > ROUNDING


def columns_of(spec: TableSpec) -> list[Column]:
    return [
        Column(task, split, metric)
        for task in spec.tasks()
        for split in dict.fromkeys(["dev"] * spec.with_dev + [TASKS[task].reported_split])
        for metric in TASKS[task].metrics
    ]


def language_means(spec: TableSpec, scores: list[Score]) -> dict[tuple[str, Column], float]:
    """A mean covers every language of the table that has the task, or is left out."""
    values = {(s.language, s.model, Column(s.task, s.split, s.metric)): s.value for s in scores}
    means = {}
    for column in columns_of(spec):
        languages = dict.fromkeys(cell.language for cell in spec.cells() if cell.task == column.task)
        for model in spec.models:
            if all((language, model, column) in values for language in languages):
                means[model, column] = fmean(values[language, model, column] for language in languages)
    return means


def printed_means(spec: TableSpec, scores: list[Score]) -> list[PrintedMean]:
    """Only where the selection has all the languages that the printed mean covers."""
    found = []
    for (model, column), mean in language_means(spec, scores).items():
        row = paper.find("averages", table=str(spec.number), model=model, **column._asdict())
        covered = {language for language, _, task in paper.table_cells(spec.number) if task == column.task}
        if row and covered == {cell.language for cell in spec.cells() if cell.task == column.task}:
            found.append(PrintedMean(model, column, float(row["value"]), mean))
    return found

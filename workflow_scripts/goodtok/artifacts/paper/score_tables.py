"""Tables 2 to 4 and 8 to 10: a block of task scores for each language, then the means."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from goodtok import paper
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.markup import Entry, Row, Table
from goodtok.artifacts.render.tables import (
    GAP,
    PENDING,
    STALE,
    caption,
    decimal,
    in_blocks,
    marked,
    write_table,
)
from goodtok.artifacts.scores import Score, collect_scores
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import LabelledScores
from goodtok.study.grid import Cell
from goodtok.tasks import clean_name, task_of

CAPTIONS = {
    "baseline": "Monolingual models against the multilingual one.",
    "pretrained": "Models pretrained on the same text with different tokenizers.",
    "adapter": "Adapters against full fine-tuning.",
}
# By the paper's numbers: the group of models, and whether dev scores are added.
SCORE_TABLES = {
    2: ("baseline", False),
    3: ("pretrained", False),
    4: ("adapter", False),
    8: ("baseline", True),
    9: ("pretrained", True),
    10: ("adapter", True),
}
# Cells and means are each rounded by up to 0.05.
ROUNDING = 0.1 + 1e-9
MEAN = "mean"
CLEAN = "(clean): the score above it on only the examples that have no copy in train, where that differs."
# Language and model, then task and split.
Warnings = dict[tuple[str, str], dict[tuple[str, str], str]]


class TableSpec(LabelledScores):
    with_dev: bool = False
    # Its number in the paper, whose printed means are checked.
    number: int | None = None


def describe(selection: Selection, number: int) -> TableSpec:
    """Adapter variants stand beside the models that they adapt, and all others beside the baselines."""
    group, with_dev = SCORE_TABLES[number]
    parents = [
        row.parent for row in selection.grid.catalog.models.values() if row.group == group and row.parent
    ]
    cells = selection.cells(
        selection.group(group) + (parents if group == "adapter" else selection.group("baseline")), group
    )
    return TableSpec(**selection.labelled(cells, CAPTIONS[group]), with_dev=with_dev, number=number)


class Column(NamedTuple):
    task: str
    split: str
    metric: str

    @classmethod
    def of(cls, score: Score) -> "Column":
        return cls(score.task, score.split, score.metric)


class PrintedMean(NamedTuple):
    model: str
    column: Column
    printed: float
    of_cells: float

    @property
    def misprinted(self) -> bool:
        return abs(self.printed - self.of_cells) > ROUNDING


def columns_of(spec: TableSpec) -> list[Column]:
    dev = ["dev"] if spec.with_dev else []
    return [
        Column(task, split, metric)
        for task in spec.tasks()
        for split in dict.fromkeys([*dev, task_of(task).reported_split])
        for metric in task_of(task).metrics
    ]


def language_means(spec: TableSpec, scores: list[Score]) -> dict[tuple[str, Column], float]:
    """A mean covers every language of the table that has the task, or is left out."""
    values = {(s.language, s.model, Column.of(s)): s.value for s in scores}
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


# Model, then column.
Block = dict[str, dict[Column, float]]


def write_score_table(spec: TableSpec, stem: Path) -> None:
    columns, scores = columns_of(spec), collect_scores(spec)
    blocks = _blocks(spec, scores)
    short = {score.cell for score in scores if score.seeds < len(spec.seeds)}
    warnings, clean = _warnings(scores, columns), _clean_scores(spec, scores, blocks, columns)
    unclean = [column for column in columns if any(column in own for own in clean.values())]
    header = ["language", "model", "label", *map("_".join, columns), "warning"]
    header += [f"{task}_{split}_{clean_name(metric)}" for task, split, metric in unclean]
    rows, shown = [], list[Row]()
    for language, block in blocks.items():
        for model, values in block.items():
            name, label = spec.languages.get(language, "Mean"), spec.models[model].label
            own = clean[language, model]
            warning = "; ".join(filter(None, warnings.get((language, model), {}).values()))
            rows.append((language, model, label, *map(values.get, columns), warning, *map(own.get, unclean)))
            entries = (
                _entry(spec, block, Cell(language, model, column.task), column, short, warnings)
                for column in columns
            )
            shown.append([name, label, *entries])
            if own:
                shown.append([name, "(clean)", *(_clean_text(own, column) for column in columns)])
    table = Table(
        caption=caption(
            spec, *_remarks(spec, MEAN in blocks), CLEAN if unclean else "", _misprints(spec, scores)
        ),
        text_columns=["Language", "Model"],
        number_columns=[_heading(column, spec.with_dev) for column in columns],
        blocks=in_blocks(shown),
    )
    write_table(spec, stem, header, rows, table)


def _clean_scores(
    spec: TableSpec, scores: list[Score], blocks: dict[str, Block], columns: list[Column]
) -> dict[tuple[str, str], dict[Column, float | None]]:
    """By language and model, those that differ from the score as printed. None if no example is clean."""
    known = [s._replace(value=s.clean.clean_value) for s in scores if s.clean.clean_value is not None]
    found: dict[tuple[str, str], dict[Column, float | None]] = {
        (language, model): {
            c: values[c] for c in columns if c in values and values[c] != blocks[language][model][c]
        }
        for language, block in _blocks(spec, known).items()
        for model, values in block.items()
    }
    for score in scores:
        if score.clean.percent_in_train == 100 and (column := Column.of(score)) in columns:
            found[score.language, score.model][column] = None
    return found


def _clean_text(clean: dict[Column, float | None], column: Column) -> str:
    return f"({decimal(clean[column], 1, missing='none')})" if column in clean else ""


def _blocks(spec: TableSpec, scores: list[Score]) -> dict[str, Block]:
    """Values to one decimal. Means are taken before rounding."""
    blocks: dict[str, Block] = {code: {model: {} for model in models} for code, models in spec.grid.items()}
    for score in scores:
        blocks[score.language][score.model][Column.of(score)] = round(score.value, 1)
    if len(blocks) > 1:
        blocks[MEAN] = {model: {} for model in spec.models}
        for (model, column), mean in language_means(spec, scores).items():
            blocks[MEAN][model][column] = round(mean, 1)
    return blocks


def _warnings(scores: list[Score], columns: list[Column]) -> Warnings:
    """A mean is marked if one of its languages is."""
    found: Warnings = {}
    for score in scores:
        if score.warning and Column.of(score) in columns:
            place, name = (score.task, score.split), f"{score.task} {score.split}"
            found.setdefault((score.language, score.model), {})[place] = f"{name}: {score.warning}"
            found.setdefault((MEAN, score.model), {})[place] = f"{name}: includes a marked score"
    return found


def _heading(column: Column, with_dev: bool) -> tuple[str, str]:
    metrics = task_of(column.task).metrics
    if with_dev and len(metrics) == 1:  # A heading over each single column would not fit the page.
        return f"{column.task.upper()} {metrics[column.metric]}", column.split
    return f"{column.task.upper()} {column.split}", metrics[column.metric]


def _entry(
    spec: TableSpec, block: Block, cell: Cell, column: Column, short: set[Cell], warnings: Warnings
) -> Entry:
    def covers_any(cells: Iterable[Cell]) -> bool:
        return any(other[1:] == cell[1:] and cell.language in (other.language, MEAN) for other in cells)

    value = block[cell.model].get(column)
    if value is None:
        stale = any(spec.metrics_file(cell, seed) in spec.stale_files for seed in spec.seeds)
        pending = spec.source == "snapshot" and covers_any(spec.cells())
        return Entry(STALE if stale else PENDING if pending else GAP)

    def leads(group: list[str]) -> bool:
        values = [block[member][column] for member in group if column in block[member]]
        return len(values) > 1 and value == max(values)

    pair = spec.models[cell.model].pair
    paired = [other for other in block if pair and spec.models[other].pair == pair]
    warning = warnings.get(cell[:2], {}).get(column[:2], "")
    text = f"{value:.1f}*" if covers_any(short) else f"{value:.1f}"
    return Entry(marked(text, warning), leads(list(block)), leads(paired))


def _remarks(spec: TableSpec, has_means: bool) -> list[str]:
    count = "the" if spec.source == "published" else len(spec.seeds)
    gaps = f"{PENDING}: not finished. *: not all seeds yet. {STALE}: only runs that are out of date."
    return [
        "One seed." if count == 1 else f"Dev: mean of {count} seeds. Test: the seed with the best dev score.",
        "Bold: best in its block.",
        "Underlined: the better of a tokenizer pair." if any(s.pair for s in spec.models.values()) else "",
        "Means are over the languages that have the task." if has_means else "",
        gaps if spec.source == "snapshot" else "",
    ]


def _misprints(spec: TableSpec, scores: list[Score]) -> str:
    found = [
        f"{mean.printed} for {spec.models[mean.model].label} in {' '.join(mean.column)}"
        for mean in (printed_means(spec, scores) if spec.source == "published" else [])
        if mean.misprinted
    ]
    return f"Means are computed from the cells; the paper prints {' and '.join(found)}." if found else ""


ARTIFACTS = [
    Artifact(f"tables/table{number}", partial(describe, number=number), write_score_table)
    for number in SCORE_TABLES
]

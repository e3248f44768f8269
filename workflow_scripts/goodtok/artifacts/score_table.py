"""Tables of task scores: a block for each language, then the means."""

from pathlib import Path

from goodtok.analysis.means import Column, columns_of, language_means, printed_means
from goodtok.analysis.scores import Score, collect_scores
from goodtok.artifacts.markup import Entry, Table
from goodtok.artifacts.tables import (
    GAP,
    PENDING,
    STALE,
    caption,
    explain_marks,
    in_blocks,
    marked,
    write_table,
)
from goodtok.study.artifacts import TableSpec
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

MEAN = "mean"

# Model, then column.
Block = dict[str, dict[Column, float]]
# Language and model, then task and split.
Warnings = dict[tuple[str, str], dict[tuple[str, str], str]]


def write_score_table(spec: TableSpec, stem: Path) -> None:
    columns, scores = columns_of(spec), collect_scores(spec)
    blocks = _blocks(spec, scores)
    short = {score.cell for score in scores if score.seeds < len(spec.seeds)}
    warnings = _warnings(scores, columns)
    rows = [
        (
            *(language, model, spec.models[model].label, *(values.get(column) for column in columns)),
            "; ".join(filter(None, warnings.get((language, model), {}).values())),
        )
        for language, block in blocks.items()
        for model, values in block.items()
    ]
    table = Table(
        caption=caption(
            spec,
            *_remarks(spec, MEAN in blocks),
            explain_marks(text for found in warnings.values() for text in found.values()),
            _misprints(spec, scores),
        ),
        text_columns=["Language", "Model"],
        number_columns=[_heading(column, spec.with_dev) for column in columns],
        blocks=in_blocks(
            [
                spec.languages.get(language, "Mean"),
                spec.models[model].label,
                *(
                    _entry(spec, block, Cell(language, model, column.task), column, short, warnings)
                    for column in columns
                ),
            ]
            for language, block in blocks.items()
            for model in block
        ),
    )
    write_table(spec, stem, ("language", "model", "label", *map("_".join, columns), "warning"), rows, table)


def _blocks(spec: TableSpec, scores: list[Score]) -> dict[str, Block]:
    """Values to one decimal. Means are taken before rounding."""
    blocks: dict[str, Block] = {code: {model: {} for model in models} for code, models in spec.grid.items()}
    for score in scores:
        blocks[score.language][score.model][Column(score.task, score.split, score.metric)] = round(
            score.value, 1
        )
    if len(blocks) > 1:
        blocks[MEAN] = {model: {} for model in spec.models}
        for (model, column), mean in language_means(spec, scores).items():
            blocks[MEAN][model][column] = round(mean, 1)
    return blocks


def _warnings(scores: list[Score], columns: list[Column]) -> Warnings:
    """A mean is marked if one of its languages is."""
    found: Warnings = {}
    for score in scores:
        if score.warning and Column(score.task, score.split, score.metric) in columns:
            place, name = (score.task, score.split), f"{score.task} {score.split}"
            found.setdefault((score.language, score.model), {})[place] = f"{name}: {score.warning}"
            found.setdefault((MEAN, score.model), {})[place] = f"{name}: includes a marked score"
    return found


def _heading(column: Column, with_dev: bool) -> tuple[str, str]:
    metrics = TASKS[column.task].metrics
    if with_dev and len(metrics) == 1:  # A heading over each single column would not fit the page.
        return f"{column.task.upper()} {metrics[column.metric]}", column.split
    return f"{column.task.upper()} {column.split}", metrics[column.metric]


def _entry(
    spec: TableSpec, block: Block, cell: Cell, column: Column, short: set[Cell], warnings: Warnings
) -> Entry:
    value = block[cell.model].get(column)
    if value is None:
        planned = any(
            other[1:] == cell[1:] and cell.language in (other.language, MEAN) for other in spec.cells()
        )
        return Entry(
            STALE if cell in spec.stale else PENDING if planned and spec.source == "snapshot" else GAP
        )

    def leads(group: list[str]) -> bool:
        values = [block[member][column] for member in group if column in block[member]]
        return len(values) > 1 and value == max(values)

    pair = spec.models[cell.model].pair
    twins = [other for other in block if pair and spec.models[other].pair == pair]
    partial = any(other[1:] == cell[1:] and cell.language in (other.language, MEAN) for other in short)
    warning = warnings.get(cell[:2], {}).get(column[:2], "")
    return Entry(marked(f"{value:.1f}" + "*" * partial, warning), leads(list(block)), leads(twins))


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

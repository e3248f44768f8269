"""Tables of task scores: a block for each language, then the means."""

from pathlib import Path
from statistics import fmean

from goodtok.analysis.scores import Score, collect_scores
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.markup import Entry, Table, latex, markdown
from goodtok.files import atomic_file
from goodtok.study.artifacts import TableSpec
from goodtok.tasks import TASKS

MEAN = "mean"
GAP = "–"

# Task, split and metric.
Column = tuple[str, str, str]
# Model, then column.
Block = dict[str, dict[Column, float]]


def write_score_table(spec: TableSpec, stem: Path) -> None:
    tasks = {cell.task for cell in spec.cells()}
    columns = [
        (n, task.reported_split, metric) for n, task in TASKS.items() if n in tasks for metric in task.metrics
    ]
    blocks = score_blocks(collect_scores(spec), list(spec.models), columns)
    rows = [
        (language, model, spec.models[model].label, *(values.get(column) for column in columns))
        for language, block in blocks.items()
        for model, values in block.items()
    ]
    header = ("language", "model", "label", *("_".join(column) for column in columns))
    write_csv(Path(f"{stem}.csv"), header, rows, spec.origin)
    table = Table(
        caption=_caption(spec, MEAN in blocks),
        text_columns=["Language", "Model"],
        number_columns=[
            (f"{task.upper()} {split}", TASKS[task].metrics[metric]) for task, split, metric in columns
        ],
        blocks=[_entries(spec, language, block, columns) for language, block in blocks.items()],
    )
    for suffix, render in ((".md", markdown), (".tex", latex)):
        with atomic_file(Path(f"{stem}{suffix}")) as file:
            file.write(render(table))


def score_blocks(scores: list[Score], models: list[str], columns: list[Column]) -> dict[str, Block]:
    """Values to one decimal. Means are taken before rounding."""
    blocks: dict[str, Block] = {}
    for score in scores:
        if (column := (score.task, score.split, score.metric)) in columns:
            blocks.setdefault(score.language, {}).setdefault(score.model, {})[column] = score.value
    if len(blocks) > 1:
        blocks[MEAN] = {model: _means(list(blocks.values()), model, columns) for model in models}
    return {
        language: {
            model: {c: round(value, 1) for c, value in values.items()} for model, values in block.items()
        }
        for language, block in blocks.items()
    }


def _means(blocks: list[Block], model: str, columns: list[Column]) -> dict[Column, float]:
    """A mean covers every language that has the column, or is left out: others would not be comparable."""
    means = {}
    for column in columns:
        own = [block.get(model, {}) for block in blocks if any(column in values for values in block.values())]
        if own and all(column in values for values in own):
            means[column] = fmean(values[column] for values in own)
    return means


def _entries(spec: TableSpec, language: str, block: Block, columns: list[Column]) -> list[list[Entry]]:
    def leads(model: str, column: Column, group: list[str]) -> bool:
        values = [block[member][column] for member in group if column in block[member]]
        return len(values) > 1 and block[model][column] == max(values)

    rows: list[list[Entry]] = []
    for model, values in block.items():
        pair = spec.models[model].pair
        twins = [other for other in block if pair and spec.models[other].pair == pair]
        row = [Entry("" if rows else spec.languages.get(language, "Mean")), Entry(spec.models[model].label)]
        row += [
            Entry(f"{values[column]:.1f}", leads(model, column, list(block)), leads(model, column, twins))
            if column in values
            else Entry(GAP)
            for column in columns
        ]
        rows.append(row)
    return rows


def _caption(spec: TableSpec, has_means: bool) -> str:
    count = len(spec.seeds)
    sentences = [
        spec.caption,
        "One seed." if count == 1 else f"Dev: mean of {count} seeds. Test: the seed with the best dev score.",
        "Bold: best in its block.",
        "Underlined: the better of a tokenizer pair." if any(s.pair for s in spec.models.values()) else "",
        "Means are over the languages that have the task." if has_means else "",
        spec.origin,
    ]
    return " ".join(filter(None, sentences))

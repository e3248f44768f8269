"""Our scores beside the paper's, as a table and as a figure."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from goodtok import paper, paths
from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.tables import (
    TOO_LITTLE,
    caption,
    decimal,
    in_blocks,
    marked,
    or_too_little,
    write_csv,
    write_table,
)
from goodtok.artifacts.scores import Score, collect_scores, published_margin
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import BesidePrinted, LabelledScores
from goodtok.study import setups
from goodtok.study.grid import Cell

# The paper prints one decimal.
ROUNDING = 0.05
# Table 7 counts some splits after cutting long sentences, which adds up to 1.2%.
SIZE_TOLERANCE = 0.02
HEADER = (
    *("language", "model", "task", "split", "metric", "seeds"),
    *("ours", "published", "difference", "explained", "flagged", "other_dump", "warning"),
)
# With more dots than this side by side, the figure spans two columns.
DOTS_PER_COLUMN = 30
# In points. An axis fitted to close scores would show the paper's rounding as a wide gap.
LEAST_REACH = 1.0


class ComparisonSpec(LabelledScores, BesidePrinted):
    # Language, then its models that learnt from another dump than the paper's.
    other_dump: dict[str, list[str]]
    # What differs from the paper, and in how many cells.
    left_out: dict[str, int]

    def files(self) -> list[str]:
        return super().files() + [paths.dataset_report(cell.language, cell.task) for cell in self.cells()]

    def shows_something(self) -> bool:
        return bool(self.grid or self.left_out)


def describe(selection: Selection) -> ComparisonSpec:
    departures = {
        cell: setups.departures(selection.grid, cell) for cell in selection.cells() if cell in paper.scores()
    }
    cells = [cell for cell, parts in departures.items() if not parts]
    caption = "Our scores against the paper's, for runs of the paper's own models, recipes and task data."
    fields = selection.labelled(cells, caption)
    return ComparisonSpec(
        **fields,
        other_dump={
            language: [
                name for name in models if setups.learns_from_another_dump(selection.grid, language, name)
            ]
            for language, models in fields["grid"].items()
        },
        left_out=Counter(parts[0] for parts in departures.values() if parts),
    )


class Comparison(NamedTuple):
    score: Score
    published: float
    # The largest difference that seeds and rounding explain, if there are seeds to tell.
    explained: float | None
    other_dump: bool

    @property
    def difference(self) -> float:
        return self.score.value - self.published

    @property
    def flagged(self) -> bool:
        return self.explained is not None and abs(self.difference) > self.explained


def compare(spec: ComparisonSpec) -> tuple[list[Comparison], str]:
    """Also says which cells were left out."""
    resized = {cell for cell in spec.cells() if not _has_papers_size(spec, cell)}
    rows = []
    for score in collect_scores(spec):
        if score.cell not in resized:
            margin = published_margin(score)
            rows.append(
                Comparison(
                    score,
                    paper.scores()[score.cell][score.split, score.metric],
                    None if margin is None else margin + ROUNDING,
                    score.model in spec.other_dump[score.language],
                )
            )
    left_out = Counter(spec.left_out) + Counter({"task data": len(resized)})
    reasons = ", ".join(f"{part} ({count})" for part, count in left_out.items())
    return rows, f"Cells that are left out, by what differs from the paper: {reasons}." if reasons else ""


def _has_papers_size(spec: ComparisonSpec, cell: Cell) -> bool:
    """The right catalog row may still have been given a sample of the files."""
    report = spec.read(paths.dataset_report(cell.language, cell.task))
    printed = paper.dataset(cell.language, cell.task)
    return report is None or all(
        abs(split["written"] / int(printed[name]) - 1) <= SIZE_TOLERANCE
        for name, split in report["splits"].items()
    )


def csv_row(row: Comparison) -> list[object]:
    judged = (or_too_little(row.explained), TOO_LITTLE if row.explained is None else row.flagged)
    return [
        *row.score[:5],
        row.score.seeds,
        row.score.value,
        row.published,
        row.difference,
        *judged,
        row.other_dump,
        row.score.warning,
    ]


def write_comparison(spec: ComparisonSpec, stem: Path) -> None:
    rows, left_out = compare(spec)
    judged = sum(row.explained is not None for row in rows)
    remark = (
        "Explained: the difference that our seeds' spread and the paper's rounding allow in 95% of cases."
        f" Bold: further apart, which {sum(row.flagged for row in rows)} of {judged} scores are; chance alone"
        " gives about one in 20. †: pretrained on another dump than the paper's."
    )
    table = Table(
        caption(spec, remark, left_out),
        ["Language", "Model", "Score"],
        ["Ours", "Paper", "Difference", "Explained"],
        in_blocks(
            [
                spec.languages[row.score.language],
                spec.models[row.score.model].label + (" †" if row.other_dump else ""),
                " ".join(row.score[2:5]),
                marked(decimal(row.score.value), row.score.warning),
                decimal(row.published, 1),
                Entry(decimal(row.difference), bold=row.flagged),
                decimal(row.explained, missing=TOO_LITTLE),
            ]
            for row in rows
        ),
    )
    write_table(spec, stem, HEADER, map(csv_row, rows), table)


def draw_comparison(spec: ComparisonSpec, stem: Path) -> None:
    from goodtok.artifacts.render.dots import Dot, add_dot_legend, plot_by_language
    from goodtok.artifacts.render.style import say_empty, styled_figure

    compared, left_out = compare(spec)
    rows = [row for row in compared if row.score.is_reported()]
    write_csv(Path(f"{stem}.csv"), HEADER, map(csv_row, rows), spec.origin)
    panels = {task: list[Dot]() for task in spec.tasks()}
    for row in rows:
        language, model, task = row.score.cell
        dot = Dot(language, model, row.difference, row.explained, row.other_dump, row.flagged)
        panels[task].append(dot._replace(warning=row.score.warning))
    notes = ("Lines: what the seeds explain; none with one seed.", left_out, spec.footnote)
    footnote = " ".join(filter(None, notes))
    wide = 2 if len(spec.grid) * len(spec.models) > DOTS_PER_COLUMN else 1
    with styled_figure(spec.style, stem, footnote, 0.45 + 0.36 * len(panels), wide) as figure:
        if not panels:
            axes = figure.subplots()
            say_empty(axes)
            axes.set_axis_off()
            return
        plot_by_language(figure, panels, list(spec.grid), spec.models, "Ours − paper", LEAST_REACH)
        other_dump = "Pretrained on another dump" if any(row.other_dump for row in rows) else ""
        add_dot_legend(figure, spec.models, "Further apart than seeds explain", other_dump)


ARTIFACTS = [
    Artifact("tables/comparison", describe, write_comparison, OURS),
    Artifact("figures/comparison", describe, draw_comparison, OURS),
]

"""Accuracy against the number of pieces in a word, as a table and as a figure."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import (
    GAP,
    PENDING,
    TOO_LITTLE,
    caption,
    decimal,
    in_blocks,
    marked,
    write_csv,
    write_table,
)
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import LabelledScores
from goodtok.evaluations.task import run_file
from goodtok.stats.resampling import Ratio, ratio_of_sums
from goodtok.study.grid import Cell
from goodtok.tasks import task_of
from goodtok.tasks.pieces import MAX_PIECES
from goodtok.tasks.records import Sentence

SIZES = [*map(str, range(1, MAX_PIECES)), f"{MAX_PIECES}+"]
HEADER = ("language", "model", "task", "pieces", "seeds", "words", "accuracy", "low", "high", "warning")


class PiecesSpec(LabelledScores):
    def files(self) -> list[str]:
        return self.run_files("pieces.json")


def describe(selection: Selection) -> PiecesSpec:
    cells = [cell for cell in selection.cells() if issubclass(task_of(cell.task).record, Sentence)]
    caption = (
        "Test accuracy by the number of pieces that the model's tokenizer makes of a word, as the mean"
        " over seeds. udp needs the right head and relation, and ner counts only the words of gold entities."
    )
    return PiecesSpec(**selection.labelled(cells, caption))


class Group(NamedTuple):
    cell: Cell
    pieces: str
    seeds: int
    words: int
    # In percent, and the mean over seeds.
    accuracy: Ratio
    warning: str = ""


def accuracy_by_pieces(spec: PiecesSpec) -> Iterator[Group]:
    for cell in spec.cells():
        runs = [run for seed in spec.seeds if (run := spec.read(run_file(cell, seed, "pieces.json")))]
        _, sizes, right, words = np.mean(runs, axis=0).T if runs else np.zeros((4, 0))
        warning = spec.warning(cell)
        for size, name in enumerate(SIZES, 1):
            own = sizes == size
            accuracy = ratio_of_sums(100 * right[own], words[own])
            yield Group(cell, name, len(runs), int(words[own].sum()), accuracy, warning)


def csv_row(group: Group) -> list[object]:
    return [*group.cell, group.pieces, group.seeds, group.words, *group.accuracy, group.warning]


def write_pieces(spec: PiecesSpec, stem: Path) -> None:
    found = list(accuracy_by_pieces(spec))
    languages, tasks = list(spec.grid), spec.tasks()
    ordered = sorted(found, key=lambda g: (languages.index(g.cell.language), tasks.index(g.cell.task)))
    rows = (
        [
            f"{spec.languages[cell.language]} {cell.task}",
            marked(spec.models[cell.model].label, spec.warning(cell)),
            *map(_entry, groups),
        ]
        for cell, groups in groupby(ordered, key=lambda group: group.cell)
    )
    remark = "In brackets: the 95% interval, or the number of words where they are too few for one."
    table = Table(
        caption(spec, remark),
        ["Task", "Model"],
        [("Pieces", size) for size in SIZES],
        in_blocks(rows),
    )
    write_table(spec, stem, HEADER, map(csv_row, found), table)


def _entry(group: Group) -> str:
    value, low, high = group.accuracy
    if value is None:
        return GAP if group.seeds else PENDING
    return f"{decimal(value, 1)} ({f'n={group.words}' if low is None else f'{low:.0f}–{high:.0f}'})"


def draw_pieces(spec: PiecesSpec, stem: Path) -> None:
    from goodtok.artifacts.render.dots import Dot, add_dot_legend, plot_dots
    from goodtok.artifacts.render.style import label_slots, styled_figure

    found, tasks = list(accuracy_by_pieces(spec)), spec.tasks()
    write_csv(Path(f"{stem}.csv"), HEADER, map(csv_row, found), spec.origin)
    panels: dict[tuple[str, str], list[Dot]] = {(cell.language, cell.task): [] for cell in spec.cells()}
    for cell, pieces, _, _, (value, low, high), warning in found:
        if value is not None:
            bounds = None if low is None or high is None else (low, high)
            panels[cell.language, cell.task].append(
                Dot(pieces, cell.model, value, None, not bounds, bounds=bounds, warning=warning)
            )
    footnote = f"Lines: 95% intervals over test sentences. {spec.footnote}"
    with styled_figure(spec.style, stem, footnote, 0.45 + 0.5 * len(spec.grid), min(2, len(tasks))) as figure:
        body = figure.subfigures()
        for row, language in zip(
            body.subplots(len(spec.grid), len(tasks), squeeze=False), spec.grid, strict=True
        ):
            for axes, task in zip(row, tasks, strict=True):
                if (language, task) not in panels:
                    axes.remove()
                    continue
                series = {name: spec.models[name] for name, own in spec.grid[language].items() if task in own}
                plot_dots(axes, panels[language, task], SIZES, series)
                label_slots(axes, SIZES)
                axes.set_title(f"{language} {task.upper()}", loc="left")
        body.supxlabel("Pieces in the word")
        body.supylabel("Accuracy")
        untested = any(dot.hollow for dots in panels.values() for dot in dots)
        add_dot_legend(figure, spec.models, hollow=f"No interval: {TOO_LITTLE}" if untested else "")


ARTIFACTS = [
    Artifact("tables/pieces", describe, write_pieces, OURS),
    Artifact("figures/pieces", describe, draw_pieces, OURS),
]

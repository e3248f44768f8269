"""Accuracy by the pieces in a word: a row for each language, a column for each task."""

from pathlib import Path

from goodtok.analysis.pieces import SIZES, accuracy_by_pieces
from goodtok.artifacts.dots import Dot, add_dot_legend, plot_dots
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.pieces_table import HEADER, csv_row
from goodtok.artifacts.style import label_slots, styled_figure
from goodtok.artifacts.tables import TOO_LITTLE
from goodtok.study.artifacts.specs import DrawnPieces


def draw_pieces(spec: DrawnPieces, stem: Path) -> None:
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
        add_dot_legend(figure, spec.models, hollow=f"No interval: {TOO_LITTLE}" * untested)

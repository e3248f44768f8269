"""Figure 2: each task's mean score over languages."""

import math
from pathlib import Path
from statistics import fmean

from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.tables import or_too_little, write_csv
from goodtok.artifacts.scores import mean_margin, reported_scores
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import LabelledScores
from goodtok.study.grid import Cell
from goodtok.tasks import task_of

COLUMNS = 3


def describe(selection: Selection) -> LabelledScores:
    cells = selection.cells(selection.group("baseline") + selection.group("adapter"), offering="adapter")
    caption = (
        "Baselines and adapter variants: each task's mean over the languages that all of them have."
        " Where there are seeds, lines are 95% intervals for the luck of the seeds."
    )
    return LabelledScores(**selection.labelled(cells, caption))


def draw_task_means(spec: LabelledScores, stem: Path) -> None:
    from goodtok.artifacts.render.dots import Dot, add_dot_legend, plot_dots, task_title
    from goodtok.artifacts.render.style import SMALL, font_size, styled_figure

    scores, panels, rows = reported_scores(spec), {}, []
    for task in spec.tasks():
        models = [model for model in spec.models if any(cell[1:] == (model, task) for cell in scores)]
        languages = [code for code in spec.grid if models and all((code, m, task) in scores for m in models)]
        dots = []
        for model in models if languages else []:
            own = [scores[Cell(language, model, task)] for language in languages]
            mean, margin = fmean(score.value for score in own), mean_margin(own)
            warning = "; ".join(f"{score.language}: {score.warning}" for score in own if score.warning)
            dots.append(Dot("", model, mean, margin, warning=warning))
            bounds = (None, None) if margin is None else (max(0, mean - margin), min(100, mean + margin))
            low, high = map(or_too_little, bounds)
            rows.append((task, model, task_of(task).primary, mean, low, high, " ".join(languages), warning))
        panels[task] = dots, len(languages)
    header = ("task", "model", "metric", "mean", "low", "high", "languages", "warning")
    write_csv(Path(f"{stem}.csv"), header, rows, spec.origin)

    columns = min(COLUMNS, len(panels))
    lines = math.ceil(len(panels) / columns)
    has_lines = any(dot.margin for dots, _ in panels.values() for dot in dots)
    footnote = f"Lines: 95% intervals over seeds. {spec.footnote}" if has_lines else spec.footnote
    with styled_figure(spec.style, stem, footnote, tall=0.3 + 0.45 * lines) as figure:
        grid = figure.subplots(lines, columns, squeeze=False).ravel()
        for axes, (task, (dots, count)) in zip(grid, panels.items(), strict=False):
            plot_dots(axes, dots, [""], spec.models)
            axes.set(title=task_title(task), xlim=(-0.5, 0.5), xticks=[])
            bottom, top = max(0, axes.get_ylim()[0]), axes.get_ylim()[1]
            axes.set_ylim(bottom, min(top, 100 + 0.1 * (100 - bottom)))  # Just the room for a dot at 100.
            counted = "1 language" if count == 1 else f"{count} languages"
            axes.set_xlabel(counted, size=SMALL * font_size(), labelpad=2)
        for axes in grid[len(panels) :]:
            axes.remove()
        add_dot_legend(figure, spec.models)


ARTIFACTS = [Artifact("figures/fig2", describe, draw_task_means)]

"""The paper's claim in one figure: what a twin gains, against how many more pieces its rival makes."""

import math
import textwrap
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from goodtok import paths
from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.extra.differences import DifferencesSpec, differences, warning_on
from goodtok.artifacts.render.tables import TOO_LITTLE, or_too_little, write_csv
from goodtok.artifacts.selection import MARKERS, SPARE_COLOURS, Selection, measurable
from goodtok.artifacts.specs import Series
from goodtok.artifacts.verdict.comparisons import Difference
from goodtok.artifacts.verdict.contenders import Contender, task_contests
from goodtok.stats.uncertainty import LEVEL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HEADER = (
    *("language", "task", "model", "against", "fertility", "against_fertility", "fertility_gap"),
    *("score", "against_score", "gain", "low", "high", "corrected_p_value", "warning"),
)
COLUMNS = 5


class GainsSpec(DifferencesSpec):
    def metrics_of(self, contender: Contender) -> str:
        return paths.TOKENIZER_METRICS.format(language=contender.language, tokenizer=contender.tokenizer)

    def files(self) -> list[str]:
        measured = (self.metrics_of(one) for contest in self.contests for one in contest.contenders)
        return [*super().files(), *dict.fromkeys(measured)]


class Gain(NamedTuple):
    row: Difference
    fertilities: tuple[float, float]

    @property
    def gap(self) -> float:
        return self.fertilities[1] - self.fertilities[0]

    @property
    def pair(self) -> str:
        return " − ".join(self.row.labels)


def describe(selection: Selection) -> GainsSpec:
    cells = [cell for cell in selection.grid.paired_cells() if cell.language in measurable(selection)]
    caption = "What the first twin of a pair gains, against how many more pieces the other makes of a word."
    fields = selection.labelled(cells, caption)
    return GainsSpec(**fields, contests=task_contests(selection.grid, fields["grid"]))


def gains(spec: GainsSpec) -> Iterator[Gain]:
    for row in differences(spec):
        first, second = (spec.read(spec.metrics_of(one)) for one in row.contenders)
        if first and second and row.value is not None:
            yield Gain(row, (first["fertility"], second["fertility"]))


def csv_row(spec: GainsSpec, gain: Gain) -> list[object]:
    row = gain.row
    return [
        *(
            row.items.language,
            row.items.name,
            *(one.rows[0] for one in row.contenders),
            *gain.fertilities,
            gain.gap,
        ),
        *(*row.scores, row.value),
        *map(or_too_little, (*(row.interval or [None] * 2)[:2], row.corrected_p)),
        warning_on(spec, row),
    ]


def draw_gains(spec: GainsSpec, stem: Path) -> None:
    from goodtok.artifacts.render.dots import add_dot_legend, task_title
    from goodtok.artifacts.render.style import characters_per_line, styled_figure

    found, tasks = list(gains(spec)), spec.tasks()
    write_csv(Path(f"{stem}.csv"), HEADER, (csv_row(spec, gain) for gain in found), spec.origin)
    looks = zip(spec.languages.items(), cycle(SPARE_COLOURS), cycle(MARKERS))
    series = {
        code: Series(label=name, colour=colour, marker=marker) for (code, name), colour, marker in looks
    }
    pairs, columns = list(dict.fromkeys(gain.pair for gain in found)) or [""], min(COLUMNS, len(tasks))
    lines = math.ceil(len(tasks) / columns)
    footnote = f"Lines: 95% intervals over test items and seeds. {spec.footnote}"
    tall, wide = 0.45 + (0.15 + 0.6 * lines) * len(pairs), min(2, 0.4 + 0.6 * columns)
    with styled_figure(spec.style, stem, footnote, tall, wide) as figure:
        body = figure.subfigures()
        for pair, part in zip(pairs, body.subfigures(len(pairs), squeeze=False).ravel(), strict=True):
            part.suptitle(textwrap.fill(pair, int(0.8 * characters_per_line(figure))), size="medium")
            panels = part.subplots(lines, columns, squeeze=False, sharex=True).ravel()
            for axes, task in zip(panels, tasks, strict=False):
                _plot(
                    spec,
                    axes,
                    [one for one in found if (one.pair, one.row.items.name) == (pair, task)],
                    series,
                )
                axes.set_title(task_title(task), loc="left")
            for axes in panels[len(tasks) :]:
                axes.remove()
        body.supxlabel("Gap in fertility, in pieces per word")
        body.supylabel("Gain in points")
        untested = f"No interval: {TOO_LITTLE}" if any(not gain.row.interval for gain in found) else ""
        add_dot_legend(figure, series, f"Corrected p < {LEVEL}", untested)


def _plot(spec: GainsSpec, axes: "Axes", found: list[Gain], series: dict[str, Series]) -> None:
    from goodtok.artifacts.render.dots import Dot, draw_dots
    from goodtok.artifacts.render.style import MUTED, SMALL, font_size, say_empty

    for gain in found:
        row, margin = gain.row, gain.row.noise.margin() if gain.row.noise else None
        dot = Dot(
            "", "", row.value or 0, margin, not margin, row.is_significant, warning=warning_on(spec, row)
        )
        draw_dots(axes, [(gain.gap, dot)], series[row.items.language])
    axes.tick_params(labelsize=SMALL * font_size())
    axes.locator_params(nbins=4)
    if not found:
        return say_empty(axes)
    for draw_zero in (axes.axhline, axes.axvline):
        draw_zero(0, color=MUTED, linewidth=0.6)
    axes.margins(0.12)


ARTIFACTS = [Artifact("figures/gains", describe, draw_gains, OURS)]

"""The paper's claim in one figure: what a twin gains, against how many more pieces its rival makes."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from goodtok import paths
from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.extra.differences import DifferencesSpec, differences, warning_on
from goodtok.artifacts.render.tables import TOO_LITTLE, or_too_little, write_csv
from goodtok.artifacts.selection import Selection, measurable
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
COLUMNS = 3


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
        *(*row.items, *(one.rows[0] for one in row.contenders), *gain.fertilities, gain.gap),
        *(*row.scores, row.value),
        *map(or_too_little, (*(row.interval or [None] * 2)[:2], row.corrected_p)),
        warning_on(spec, row),
    ]


def draw_gains(spec: GainsSpec, stem: Path) -> None:
    from goodtok.artifacts.render.dots import add_dot_legend, task_title
    from goodtok.artifacts.render.style import styled_figure

    found, tasks = list(gains(spec)), spec.tasks()
    write_csv(Path(f"{stem}.csv"), HEADER, (csv_row(spec, gain) for gain in found), spec.origin)
    series = {
        gain.pair: spec.models[gain.row.contenders[0].rows[0]].changed({"label": gain.pair}) for gain in found
    }
    columns = min(COLUMNS, len(tasks))
    lines = -(-len(tasks) // columns)
    footnote = f"Lines: 95% intervals over test items and seeds. {spec.footnote}"
    with styled_figure(spec.style, stem, footnote, 0.3 + 0.8 * lines, 0.4 + 0.6 * columns) as figure:
        body = figure.subfigures()
        panels = body.subplots(lines, columns, squeeze=False, sharex=True).ravel()
        for axes, task in zip(panels, tasks, strict=False):
            _plot(spec, axes, [gain for gain in found if gain.row.items.name == task], series)
            axes.set_title(task_title(task), loc="left")
        for axes in panels[len(tasks) :]:
            axes.remove()
        body.supxlabel("Gap in fertility: the other's further pieces per word")
        body.supylabel("Gain in points")
        untested = any(not gain.row.interval for gain in found)
        add_dot_legend(
            figure, series, f"Corrected p < {LEVEL}", f"No interval: {TOO_LITTLE}" if untested else ""
        )


def _plot(spec: GainsSpec, axes: "Axes", found: list[Gain], series: dict[str, Series]) -> None:
    from goodtok.artifacts.render.dots import Dot, draw_dots
    from goodtok.artifacts.render.style import MUTED, SMALL, font_size, say_empty

    for name, look in series.items():
        placed = []
        for row, gap in ((gain.row, gain.gap) for gain in found if gain.pair == name):
            value, margin = row.value or 0, row.noise and row.noise.margin()
            dot = Dot("", name, value, margin, not margin, row.is_significant, warning=warning_on(spec, row))
            placed.append((gap, dot))
            beside = {"xytext": (6, 0), "textcoords": "offset points", "va": "center"}
            axes.annotate(row.items.language, (gap, value), size=SMALL * font_size(), **beside)
        draw_dots(axes, placed, look)
    if not found:
        return say_empty(axes)
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.axvline(0, color=MUTED, linewidth=0.6)
    axes.margins(x=0.2, y=0.1)
    axes.tick_params(labelsize=SMALL * font_size())


ARTIFACTS = [Artifact("figures/gains", describe, draw_gains, OURS)]

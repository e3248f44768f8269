"""Values with intervals, as dots: a marker and a colour for each series, side by side in each slot."""

from collections.abc import Sequence
from typing import NamedTuple

import seaborn
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from goodtok.artifacts.render.style import MUTED, SMALL, add_legend, dodge, font_size, label_slots, say_empty
from goodtok.artifacts.specs import Series
from goodtok.tasks import task_of

SIZE = 4
RING = {
    "marker": "o",
    "markersize": 2 * SIZE,
    "markerfacecolor": "none",
    "markeredgewidth": 0.6,
    "color": "0.1",
}
CROSS = {"marker": "x", "markersize": 2 * SIZE, "markeredgewidth": 0.7, "color": "0.1", "gid": "broken"}


class Dot(NamedTuple):
    slot: str
    series: str
    value: float
    # Half the interval.
    margin: float | None
    hollow: bool = False
    ringed: bool = False
    # For an interval that is not symmetric.
    bounds: tuple[float, float] | None = None
    # Why the runs behind it cannot be trusted.
    warning: str = ""


def task_title(task: str) -> str:
    return f"{task.upper()} {task_of(task).metrics[task_of(task).primary]}"


def draw_dots(axes: Axes, own: Sequence[tuple[float, Dot]], look: Series) -> None:
    """Those of one series, each at its x."""
    for x, dot in own:
        if bounds := dot.bounds or (dot.margin and (dot.value - dot.margin, dot.value + dot.margin)):
            axes.vlines(x, *bounds, look.colour, linewidth=0.8)
        if dot.ringed:
            axes.plot(x, dot.value, zorder=4, **RING)
        if dot.warning:
            axes.plot(x, dot.value, zorder=4, clip_on=False, **CROSS)
    if own:
        seaborn.scatterplot(
            x=[x for x, _ in own],
            y=[dot.value for _, dot in own],
            marker=look.marker,
            s=SIZE**2,
            facecolor=["white" if dot.hollow else look.colour for _, dot in own],
            edgecolor=look.colour,
            linewidth=0.6,
            zorder=3,
            clip_on=False,
            ax=axes,
        )


def plot_dots(axes: Axes, dots: Sequence[Dot], slots: Sequence[str], series: dict[str, Series]) -> None:
    for place, (name, look) in enumerate(series.items()):
        own = [(slots.index(dot.slot) + dodge(place, len(series)), dot) for dot in dots if dot.series == name]
        draw_dots(axes, own, look)
    axes.margins(y=0.15)
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", labelsize=SMALL * font_size())
    if not dots:
        say_empty(axes)


def plot_by_language(
    figure: Figure,
    panels: dict[str, list[Dot]],
    languages: list[str],
    series: dict[str, Series],
    axis: str,
    least_reach: float = 0,
) -> None:
    """Differences around 0, in a panel for each task. Each reaches at least so far to both sides."""
    body = figure.subfigures()
    column = body.subplots(len(panels), squeeze=False, sharex=True)[:, 0]
    for axes, (task, dots) in zip(column, panels.items(), strict=True):
        plot_dots(axes, dots, languages, series)
        if dots:
            axes.axhline(0, color=MUTED, linewidth=0.6)
            low, high = axes.get_ylim()
            axes.set_ylim(min(low, -least_reach), max(high, least_reach))
        for slot in range(1, len(languages), 2):
            axes.axvspan(slot - 0.5, slot + 0.5, color="0.95", linewidth=0, zorder=0)
        label_slots(axes, languages)
        axes.set_title(task_title(task), loc="left")
    body.supylabel(axis)


def add_dot_legend(figure: Figure, series: dict[str, Series], ring: str = "", hollow: str = "") -> None:
    plain = {"linestyle": "", "markersize": SIZE}
    keys = [
        (Line2D([], [], marker=row.marker, color=row.colour, **plain), row.label) for row in series.values()
    ]
    if hollow:
        keys.append((Line2D([], [], marker="o", color=MUTED, markerfacecolor="white", **plain), hollow))
    if ring:
        keys.append((Line2D([], [], linestyle="", **RING), ring))
    if figure.findobj(lambda part: part.get_gid() == CROSS["gid"]):
        keys.append((Line2D([], [], linestyle="", **CROSS), "Diverged or trivial"))
    add_legend(figure, keys)

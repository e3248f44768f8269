"""The figure of `goodtok compare`: the ranking, and below it a panel for each metric."""

import math
from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.patches import Patch

from goodtok.artifacts.compare_tables import (
    METRICS,
    ORIGIN,
    Metric,
    Results,
    by_rank,
    is_flattered,
    remarks_on_text,
)
from goodtok.artifacts.render.style import MUTED, SMALL, add_legend, font_size, styled_figure
from goodtok.artifacts.selection import SPARE_COLOURS
from goodtok.stats.resampling import Ratio
from goodtok.tokenizer.health import percent
from goodtok.tokenizer.ranking import with_size

# A bar below this share of the longest gets its value in writing.
INVISIBLE = 0.01
# Beside the longest bar of the ranking, for its number.
LABEL_ROOM = 1.3
PALE = 0.35


def draw(results: Results, stem: Path) -> None:
    colours, ranked = dict(zip(results, cycle(SPARE_COLOURS))), by_rank(results)
    metrics = list(next(iter(results.values()))["metrics"])
    shades = [
        to_hex((colours[name], PALE if is_flattered(found) else 1), True) for name, found in ranked.items()
    ]
    lines = 1 + math.ceil(len(metrics) / 2)
    notes = ["Lines: 95% bootstrap intervals over documents."]
    if any(found["lost_bytes"] for found in results.values()):
        notes.append("Hatched: a token for each byte that is lost.")
    if any(map(is_flattered, results.values())):
        notes.append("Pale: the tokenizer loses text, which flatters its figures.")
    # The figure's font lacks most scripts, so it quotes no word of the text.
    footnote = " ".join([*notes, *remarks_on_text(results), ORIGIN])
    with styled_figure(None, stem, footnote, tall=0.2 + lines * (0.28 + 0.05 * len(results))) as figure:
        grid = figure.add_gridspec(lines, 2, height_ratios=[1.6, *[1] * (lines - 1)])
        _draw_ranking(figure.add_subplot(grid[0, :]), ranked, [colours[name] for name in ranked])
        for place, metric in enumerate(metrics, 2):
            ratios = [found["metrics"][metric] for found in ranked.values()]
            _draw_metric(figure.add_subplot(grid[divmod(place, 2)]), METRICS[metric], ratios, shades)
        keys = []
        for name, found in ranked.items():
            loss = f", loses {percent(found['metrics']['lost'].value)}" if is_flattered(found) else ""
            keys.append((Patch(facecolor=colours[name]), with_size(name, found) + loss))
        add_legend(figure, keys)


def _draw_ranking(axes: Axes, ranked: Results, colours: list[str]) -> None:
    tokens, lost, charged = (
        [found[key] for found in ranked.values()] for key in ("tokens", "lost_bytes", "charged_tokens")
    )
    places = range(len(ranked))
    axes.barh(places, tokens, color=colours, linewidth=0)
    axes.barh(places, lost, left=tokens, color=colours, linewidth=0, hatch="//////", edgecolor="white")
    for place, total in enumerate(charged):
        _write(axes, total, place, f"{total:,}")
    _frame(axes, "Tokens, with lost text charged\nfewest first", LABEL_ROOM * max(charged))
    axes.set_xticks([])


def _draw_metric(axes: Axes, metric: Metric, ratios: list[Ratio], colours: list[str]) -> None:
    values = [metric.factor * (ratio.value or 0) for ratio in ratios]
    axes.barh(range(len(values)), values, color=colours, linewidth=0)
    for place, (value, ratio) in enumerate(zip(values, ratios, strict=True)):
        if ratio.low is not None and ratio.high is not None:
            axes.hlines(place, metric.factor * ratio.low, metric.factor * ratio.high, "black", linewidth=0.8)
        if value <= INVISIBLE * max(values):
            _write(axes, 0, place, "no data" if ratio.value is None else f"{value:.1g}")
    _frame(axes, f"{metric.heading}\n{metric.better} is better", None if any(values) else 1)


def _write(axes: Axes, x: float, place: int, text: str) -> None:
    axes.text(x, place, f" {text}", va="center", color=MUTED, size=SMALL * font_size())


def _frame(axes: Axes, title: str, end: float | None) -> None:
    axes.set_title(title, size=SMALL * font_size())
    axes.set(yticks=[], xlim=(0, end))
    axes.invert_yaxis()
    axes.locator_params(axis="x", nbins=4)
    axes.tick_params(labelsize=SMALL * font_size())

"""The figure of `goodtok compare`: a panel for each metric, and a bar for each tokenizer."""

import math
from itertools import cycle
from pathlib import Path

from matplotlib.patches import Patch

from goodtok.artifacts.style import MUTED, SMALL, add_legend, font_size, styled_figure
from goodtok.artifacts.tokenizer_table import METRICS, ORIGIN, Results, write_values
from goodtok.study.artifacts.selection import SPARE_COLOURS
from goodtok.study.config import FigureStyle


def draw_comparison(results: Results, stem: Path) -> None:
    write_values(results, Path(f"{stem}.csv"))
    metrics, colours = list(next(iter(results.values()))["metrics"]), dict(zip(results, cycle(SPARE_COLOURS)))
    lines, footnote = math.ceil(len(metrics) / 2), f"Lines: 95% bootstrap intervals over sentences. {ORIGIN}"
    with styled_figure(
        FigureStyle(), stem, footnote, tall=0.2 + lines * (0.22 + 0.05 * len(results))
    ) as figure:
        panels = figure.subplots(lines, 2, squeeze=False).ravel()
        for axes, metric in zip(panels, metrics, strict=False):
            heading, factor, _ = METRICS[metric]
            ratios = [found["metrics"][metric] for found in results.values()]
            axes.barh(
                range(len(ratios)),
                [factor * (r.value or 0) for r in ratios],
                color=colours.values(),
                linewidth=0,
            )
            for place, ratio in enumerate(ratios):
                if ratio.low is not None:
                    axes.hlines(place, factor * ratio.low, factor * ratio.high, "black", linewidth=0.8)
                if not ratio.value:
                    text = " no data" if ratio.value is None else " 0"
                    axes.text(0, place, text, va="center", color=MUTED, size=SMALL * font_size())
            axes.set(title=heading, yticks=[], xlim=(0, None if any(r.value for r in ratios) else 1))
            axes.invert_yaxis()
            axes.locator_params(axis="x", nbins=4)
            axes.tick_params(labelsize=SMALL * font_size())
        for axes in panels[len(metrics) :]:
            axes.remove()
        add_legend(figure, [(Patch(facecolor=colour), name) for name, colour in colours.items()])

"""The figure of `goodtok compare`: a panel for each metric, and a bar for each tokenizer."""

import math
from itertools import cycle
from pathlib import Path

from matplotlib.patches import Patch

from goodtok.artifacts.style import MAKER, MUTED, SMALL, add_legend, font_size, styled_figure
from goodtok.artifacts.tokenizer_table import METRICS, ORIGIN, VALUE_COLUMNS, Results, caveats, write_values
from goodtok.errors import InputError
from goodtok.study.artifacts.selection import SPARE_COLOURS
from goodtok.study.config import FigureStyle


def figure_stem(figure: Path, output: Path | None) -> Path:
    """The figure comes with two files that the user did not name, so those must be absent or our own."""
    stem = figure.with_suffix("") if figure.suffix.lower() in (".pdf", ".png") else figure
    values, *pictures = (Path(f"{stem}.{ending}") for ending in ("csv", "pdf", "png"))
    has_values = values.is_file() and values.read_bytes().startswith(",".join(VALUE_COLUMNS).encode())
    # Beside our values, a picture that names only Matplotlib is ours too.
    mark = b"Matplotlib" if has_values else MAKER.encode()
    own = [
        figure,
        output,
        *[values] * has_values,
        *(p for p in pictures if p.is_file() and mark in p.read_bytes()),
    ]
    for file in (values, *pictures):
        if file.exists() and file not in own:
            raise InputError(
                f"--figure also writes {file}, which exists and is not goodtok's; choose another name"
            )
    return stem


def draw_comparison(results: Results, stem: Path) -> None:
    write_values(results, Path(f"{stem}.csv"))
    metrics, colours = list(next(iter(results.values()))["metrics"]), dict(zip(results, cycle(SPARE_COLOURS)))
    lines = math.ceil(len(metrics) / 2)
    footnote = " ".join(["Lines: 95% bootstrap intervals over sentences.", *caveats(results), ORIGIN])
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

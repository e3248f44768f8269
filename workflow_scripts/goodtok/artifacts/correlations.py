"""A heat map of correlations, each with its interval and its number of points."""

from pathlib import Path

import numpy as np
import seaborn

from goodtok.analysis.correlations import samples
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.style import MUTED, font_size, styled_figure
from goodtok.artifacts.tables import TOO_LITTLE, decimal, or_too_little
from goodtok.study.artifacts.specs import CorrelationsSpec

FACTORS = {
    "continued": "Fewer\ncontinued words",
    "fertility": "Lower\nfertility",
    "corpus_size": "Larger\ncorpus",
}
# Beyond this, the colour is too dark for black text.
DARK = 0.7


def draw_correlations(spec: CorrelationsSpec, stem: Path) -> None:
    found = [(s, s.rho(), s.interval(), sum(map(len, s.points))) for s in samples(spec)]
    rows = [
        (s.factor, s.task, *map(or_too_little, (rho, *(interval or (None, None)))), count, len(s.points))
        for s, rho, interval, count in found
    ]
    write_csv(
        Path(f"{stem}.csv"), ("factor", "task", "rho", "low", "high", "n", "languages"), rows, spec.footnote
    )

    tasks = list(dict.fromkeys(sample.task for sample, *_ in found))
    values = np.array([rho for _, rho, *_ in found], dtype=float).reshape(len(FACTORS), len(tasks)).T
    footnote = f"Spearman's rho with the gain in score, and a 95% interval over languages. {spec.footnote}"
    with styled_figure(spec.style, stem, footnote, tall=0.32 + 0.18 * len(tasks)) as figure:
        axes = figure.subplots()
        seaborn.heatmap(values, vmin=-1, vmax=1, cmap="RdBu", cbar=False, linewidths=1, ax=axes)
        axes.set_xticks(np.arange(len(FACTORS)) + 0.5, FACTORS.values(), size=0.9 * font_size())
        axes.set_yticks(np.arange(len(tasks)) + 0.5, [task.upper() for task in tasks], rotation=0)
        axes.tick_params(labeltop=True, labelbottom=False)
        axes.set_facecolor("0.95")
        axes.grid(False)
        for sample, rho, interval, count in found:
            x, y = list(FACTORS).index(sample.factor) + 0.5, tasks.index(sample.task) + 0.5
            bounds = " to ".join(map(decimal, interval)) if interval else "no interval"
            text = TOO_LITTLE if rho is None else f"{decimal(rho)} (n = {count})\n{bounds}"
            colour = MUTED if rho is None else "white" if abs(rho) > DARK else "black"
            axes.text(
                x, y, text, ha="center", va="center", color=colour, size=0.85 * font_size(), linespacing=1.3
            )

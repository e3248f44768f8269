"""A tokenizer metric as bars by language."""

import textwrap
from pathlib import Path

import pandas as pd
import seaborn
from matplotlib.patches import Patch

from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.style import characters_per_line, colours, styled_figure
from goodtok.files import read_json
from goodtok.study.artifacts import BarsSpec

# With fewer languages than this, the bars keep their width and the axis gets a margin.
MIN_SLOTS = 3
LEGEND_KEY_CHARACTERS = 6


def draw_tokenizer_bars(spec: BarsSpec, stem: Path) -> None:
    columns = ["language", "tokenizer", spec.metric]
    rows = [(*key, read_json(Path(file))[spec.metric]) for key, file in spec.metrics_files().items()]
    write_csv(Path(f"{stem}.csv"), columns, rows, spec.origin)
    palette, room = colours(spec.tokenizers), characters_per_line(spec.style, spec.style.font_size)
    with styled_figure(spec.style, stem, spec.origin) as figure:
        axes = figure.subplots()
        seaborn.barplot(
            pd.DataFrame(rows, columns=columns),
            x="language",
            y=spec.metric,
            hue="tokenizer",
            hue_order=list(palette),
            palette=palette,
            saturation=1,
            linewidth=0,
            errorbar=None,
            legend=False,
            ax=axes,
        )
        margin = 0.5 + max(0, MIN_SLOTS - len(spec.grid)) / 2
        axes.set(xlabel=None, ylabel=spec.axis, xlim=(-margin, len(spec.grid) - 1 + margin))
        if (max(map(len, spec.grid)) + 1.5) * len(spec.grid) > room:
            axes.tick_params(axis="x", labelrotation=90)
        seaborn.despine(ax=axes, left=True)
        labels = [textwrap.fill(row.label, room - LEGEND_KEY_CHARACTERS) for row in spec.tokenizers.values()]
        figure.legend(
            [Patch(facecolor=colour) for colour in palette.values()],
            labels,
            loc="outside upper center",
            ncols=max(1, room // (max(map(len, labels)) + LEGEND_KEY_CHARACTERS)),
            frameon=False,
            handlelength=1,
            columnspacing=1.2,
            borderpad=0,
        )

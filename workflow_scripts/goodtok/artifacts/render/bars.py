"""Bars by language. A value that is missing shows as a marked gap, not as a bar of height 0."""

from collections.abc import Collection

import pandas as pd
import seaborn
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from goodtok.artifacts.render.style import MUTED, SMALL, add_legend, dodge, font_size, label_slots
from goodtok.artifacts.specs import Series

HATCH = {"hatch": "//////", "edgecolor": "white"}

# Language and series.
Key = tuple[str, str]


def draw_bars(
    figure: Figure,
    values: dict[Key, float | None],
    series: dict[str, Series],
    axis: str,
    estimates: Collection[Key] = (),
) -> None:
    languages, names = list(dict.fromkeys(language for language, _ in values)), list(series)
    places = {key: languages.index(key[0]) + dodge(names.index(key[1]), len(names)) for key in values}
    rows = [(*key, value) for key, value in values.items() if value is not None]
    axes = figure.subplots()
    if rows:
        seaborn.barplot(
            pd.DataFrame(rows, columns=["language", "series", "value"]),
            x="language",
            y="value",
            order=languages,
            hue="series",
            hue_order=names,
            palette={name: row.colour for name, row in series.items()},
            dodge=True,
            saturation=1,
            linewidth=0,
            errorbar=None,
            legend=False,
            ax=axes,
        )
    for bar in (bar for container in axes.containers for bar in container):
        if min(places, key=lambda key: abs(places[key] - bar.get_center()[0])) in estimates:
            bar.set(**HATCH)
    drawn = {language for language, *_ in rows}
    position = {"transform": axes.get_xaxis_transform(), "rotation": 90, "ha": "center", "va": "bottom"}
    # A language without any value gets one mark. Each is as small as its place requires.
    gaps = {
        (places[key], len(names)) if key[0] in drawn else (languages.index(key[0]), 1)
        for key in values
        if values[key] is None
    }
    for x, sharing in sorted(gaps):
        size = min(SMALL * font_size(), 34 * figure.get_figwidth() / (len(languages) * sharing))
        axes.text(x, 0.02, "no data", size=size, color=MUTED, **position)
    if rows and not any(value for *_, value in rows):
        axes.text(0.5, 0.5, "All values are 0", transform=axes.transAxes, ha="center", color=MUTED)
        axes.set_yticks([0])
    label_slots(axes, languages)
    axes.set(ylabel=axis, ylim=(0, None))
    keys = [(Patch(facecolor=row.colour), row.label) for row in series.values()]
    if estimates:
        keys.append((Patch(facecolor=MUTED, linewidth=0, **HATCH), "Estimate"))
    add_legend(figure, keys)

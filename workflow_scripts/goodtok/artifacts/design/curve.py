"""The picture of cost against size, for the report's page."""

import base64
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from goodtok.artifacts.design.outcome import Outcome
from goodtok.artifacts.render.style import MUTED, SMALL, add_legend, font_size, styled_figure
from goodtok.artifacts.selection import MARKERS, SPARE_COLOURS
from goodtok.config.schema import FigureStyle
from goodtok.screening.candidates import Counted

STYLE = FigureStyle(width=6.4, height=3, font_size=9, dpi=200)
NOTE = "Hollow: it fails a gate. Ringed: the choice. Rivals are numbered as in the table of candidates."


def curve_html(outcome: Outcome) -> str:
    with TemporaryDirectory() as folder:
        _draw(outcome, Path(folder, "curve"))
        picture = base64.b64encode(Path(folder, "curve.png").read_bytes()).decode()
    return (
        '<img width="800" style="max-width: 100%" alt="The cost of each candidate against its size"'
        f' src="data:image/png;base64,{picture}">'
    )


def _draw(outcome: Outcome, stem: Path) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.ticker import LogLocator, NullFormatter

    groups: dict[str, list[Counted]] = {}
    for one in sorted(outcome.of_round("final"), key=lambda one: (one.family, one.entries)):
        groups.setdefault(one.family, []).append(one)
    if rivals := outcome.of_round("rival"):
        groups["Rivals"] = rivals
    note = NOTE if rivals else NOTE.partition(" Rivals")[0]
    with styled_figure(STYLE, stem, f"{note} {outcome.spec.credit()}") as figure:
        axes, keys = figure.subplots(), []
        for (name, own), colour, marker in zip(groups.items(), cycle(SPARE_COLOURS), cycle(MARKERS)):
            if own is not rivals:
                axes.plot(
                    [one.entries for one in own], [one.cost / 1e9 for one in own], color=colour, linewidth=1
                )
            for number, one in enumerate(own, 1):
                place = one.entries, one.cost / 1e9
                axes.plot(
                    *place,
                    marker,
                    color=colour,
                    markerfacecolor="white" if one.faults else colour,
                    markersize=5,
                )
                if own is rivals:
                    # The figure's font lacks most scripts, so it quotes no label.
                    axes.annotate(number, place, (5, 3), textcoords="offset points", size=SMALL * font_size())
            keys.append((Line2D([], [], color=colour, marker=marker, linestyle=""), name))
        chosen = outcome.chosen
        axes.plot(chosen.entries, chosen.cost / 1e9, "o", color=MUTED, markerfacecolor="none", markersize=12)
        axes.set(
            xscale="log",
            xlabel="Entries",
            ylabel=f"Billions of operations\nper byte, at {outcome.screened.target}",
        )
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        axes.xaxis.set(major_formatter="{x:,.0f}", minor_formatter=NullFormatter())
        axes.margins(0.08)
        add_legend(figure, keys)

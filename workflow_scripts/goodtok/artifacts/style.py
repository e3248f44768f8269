"""The one look of all figures, and saving them so that the same inputs give the same bytes."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import matplotlib
import seaborn
from matplotlib.figure import Figure

from goodtok.files import atomic_file
from goodtok.study.artifacts import Series
from goodtok.study.config import FigureStyle

POINTS_PER_INCH = 72
# The mean width of a character, as a share of the font size.
CHARACTER_WIDTH = 0.56


@contextmanager
def styled_figure(style: FigureStyle, stem: Path, footnote: str) -> Iterator[Figure]:
    """A figure that is saved as PDF and PNG when the block ends."""
    settings = {
        **seaborn.axes_style("whitegrid"),
        "font.family": "DejaVu Sans",  # It ships with matplotlib, so it is the same everywhere.
        "font.size": style.font_size,
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
        "text.parse_math": False,
        "grid.linewidth": 0.5,
    }
    with matplotlib.rc_context(settings):
        figure = Figure(figsize=(style.width, style.height), layout="constrained")
        yield figure
        size = 0.75 * style.font_size
        figure.supxlabel(
            textwrap.fill(footnote, characters_per_line(style, size)), fontsize=size, color="0.35"
        )
        for suffix, metadata in (("pdf", {"CreationDate": None}), ("png", {})):
            with atomic_file(Path(f"{stem}.{suffix}"), "wb") as file:
                figure.savefig(file, format=suffix, dpi=style.dpi, metadata=metadata)


def characters_per_line(style: FigureStyle, font_size: float) -> int:
    return int(style.width * POINTS_PER_INCH / (CHARACTER_WIDTH * font_size))


def colours(series: dict[str, Series]) -> dict[str, str]:
    """A row's own colour, or else the next free one of a palette for colour-blind readers."""
    palette = seaborn.color_palette("colorblind").as_hex()
    taken = {row.colour.lower() for row in series.values() if row.colour}
    free = cycle([colour for colour in palette if colour not in taken] or palette)
    return {name: row.colour or next(free) for name, row in series.items()}

"""The one look of all figures, and saving them so that the same inputs give the same bytes."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import seaborn
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from goodtok.artifacts.render.tables import TOO_LITTLE
from goodtok.config.schema import FigureStyle
from goodtok.files import atomic_file

MAKER = "goodtok, with Matplotlib"
POINTS_PER_INCH = 72
# The mean width of a character, as a share of the font size.
CHARACTER_WIDTH = 0.56
LEGEND_KEY_CHARACTERS = 6
MIN_SLOTS = 3
SMALL = 0.8
MUTED = "0.35"


@contextmanager
def styled_figure(
    style: FigureStyle | None, stem: Path, footnote: str, tall: float = 1, wide: float = 1
) -> Iterator[Figure]:
    """A figure that is saved as PDF and PNG when the block ends. `tall` and `wide` scale the style's size."""
    style = style or FigureStyle()
    settings = {
        **seaborn.axes_style("whitegrid"),
        "font.family": "DejaVu Sans",  # It ships with matplotlib, so it is the same everywhere.
        "font.size": style.font_size,
        "axes.titlesize": style.font_size,
        "axes.titlepad": 3,
        "figure.labelsize": style.font_size,
        "xtick.major.pad": 0,
        "ytick.major.pad": 0,
        "axes.formatter.useoffset": False,
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
        "text.parse_math": False,
        "grid.linewidth": 0.5,
        "hatch.linewidth": 0.5,
    }
    # The defaults come first, so that a user's matplotlibrc changes nothing.
    with matplotlib.style.context(["default", settings]):
        figure = Figure(figsize=(style.width * wide, style.height * tall), layout="constrained")
        yield figure
        size = 0.75 * style.font_size
        lines = textwrap.fill(footnote, characters_per_line(figure, size))
        note = figure.supxlabel(lines, fontsize=size, color=MUTED)
        # The style's height has room for one line of legend and one of footnote.
        around = sum(part.get_window_extent().height for part in (note, *figure.legends)) / figure.dpi
        figure.set_figheight(figure.get_figheight() + max(0, around - 2 * style.font_size / POINTS_PER_INCH))
        for suffix, metadata in (
            ("pdf", {"CreationDate": None, "Creator": MAKER}),
            ("png", {"Software": MAKER}),
        ):
            with atomic_file(Path(f"{stem}.{suffix}"), "wb") as file:
                figure.savefig(file, format=suffix, dpi=style.dpi, metadata=metadata)


def font_size() -> float:
    return float(matplotlib.rcParams["font.size"])


def characters_per_line(figure: Figure, size: float | None = None) -> int:
    return int(figure.get_figwidth() * POINTS_PER_INCH / (CHARACTER_WIDTH * (size or font_size())))


def add_legend(figure: Figure, keys: Sequence[tuple[Artist, str]]) -> None:
    """Above the figure, in as many columns as fit."""
    room = int(0.9 * characters_per_line(figure)) - LEGEND_KEY_CHARACTERS
    for columns in range(len(keys), 0, -1):
        figure.legends.clear()
        legend = figure.legend(
            [handle for handle, _ in keys],
            [textwrap.fill(label, room) for _, label in keys],
            loc="outside upper center",
            ncols=columns,
            frameon=False,
            fontsize=0.9 * font_size(),
            handlelength=1,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.3,
            borderpad=0,
            borderaxespad=0.3,
        )
        if legend.get_window_extent().width < 0.97 * figure.bbox.width:
            break


def label_slots(axes: Axes, labels: Sequence[str]) -> None:
    """Label x = 0, 1, ... With few slots, the axis gets a margin and what stands in them keeps its width."""
    margin = 0.5 + max(0, MIN_SLOTS - len(labels)) / 2
    room = 0.82 * characters_per_line(axes.get_figure(root=True))
    crowded = (max(map(len, labels), default=0) + 1) * len(labels) > room
    axes.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0)
    axes.set(xlabel=None, xlim=(-margin, len(labels) - 1 + margin))
    axes.grid(False, axis="x")


def dodge(place: int, count: int) -> float:
    """The offset of one of `count` things that share a slot, as seaborn sets its bars."""
    return 0.8 * ((place + 0.5) / count - 0.5)


def say_empty(axes: Axes, text: str = TOO_LITTLE) -> None:
    axes.text(
        0.5,
        0.5,
        text,
        transform=axes.transAxes,
        ha="center",
        va="center",
        color=MUTED,
        size=SMALL * font_size(),
    )
    axes.tick_params(labelleft=False)
    axes.grid(False)

"""Figure 5: densities of sentence length, a panel for each language."""

import math
import textwrap
from pathlib import Path

import numpy as np

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import Selection, shown_tokenizers
from goodtok.artifacts.specs import Series, TokenizerMetricsSpec

LENGTHS = np.arange(201)
# No tokenizer's id has a space.
WORDS = "treebank words"
# Lengths are whole numbers, so a narrower kernel would draw a comb.
MIN_BANDWIDTH = 1.0


class LengthsSpec(TokenizerMetricsSpec):
    languages: dict[str, str]
    tokenizers: dict[str, Series]


def describe(selection: Selection) -> LengthsSpec:
    shown = shown_tokenizers(selection)
    caption = "The length of treebank sentences in words, and in each tokenizer's subwords."
    return LengthsSpec(
        **selection.fields(caption, drawn=True),
        grid=shown,
        tokenizers=selection.tokenizers(shown),
        languages=selection.language_names(shown),
    )


def density(histogram: dict[str, int]) -> np.ndarray:
    """A Gaussian kernel density with Scott's bandwidth."""
    from scipy import stats

    lengths, counts = np.array(list(histogram), dtype=float), np.array(list(histogram.values()))
    deviation = np.repeat(lengths, counts).std(ddof=1) if counts.sum() > 1 else 0
    bandwidth = max(MIN_BANDWIDTH, deviation * counts.sum() ** -0.2)
    return stats.norm.pdf(LENGTHS[:, None], lengths, bandwidth) @ counts / counts.sum()


def draw_sentence_lengths(spec: LengthsSpec, stem: Path) -> None:
    import seaborn
    from matplotlib.lines import Line2D

    from goodtok.artifacts.render.style import (
        SMALL,
        add_legend,
        characters_per_line,
        font_size,
        say_empty,
        styled_figure,
    )

    curves: dict[str, dict[str, np.ndarray]] = {language: {} for language in spec.grid}
    for (language, name), file in spec.metrics_files().items():
        if metrics := spec.read(file):
            curves[language].setdefault(WORDS, density(metrics["sentence_lengths"]["words"]))
            curves[language][name] = density(metrics["sentence_lengths"]["subwords"])
    rows = [
        (language, name, int(length), float(value))
        for language, named in curves.items()
        for name, curve in named.items()
        for length, value in zip(LENGTHS, curve, strict=True)
    ]
    write_csv(Path(f"{stem}.csv"), ("language", "tokenizer", "length", "density"), rows, spec.origin)

    looks: dict[str, dict[str, str | None]] = {
        WORDS: {"color": "0.2", "linestyle": ":"},
        **{n: {"color": s.colour} for n, s in spec.tokenizers.items()},
    }
    columns = min(len(curves), 3 if len(curves) <= 12 else 4)
    lines = math.ceil(len(curves) / columns)
    with styled_figure(spec.style, stem, spec.footnote, tall=max(1, 0.4 + 0.42 * lines)) as figure:
        body = figure.subfigures()
        panels = body.subplots(lines, columns, squeeze=False, sharey=True).ravel()
        for axes, (language, named) in zip(panels, curves.items(), strict=False):
            for name, curve in named.items():
                seaborn.lineplot(x=LENGTHS, y=curve, estimator=None, linewidth=1, ax=axes, **looks[name])
            if not named:
                say_empty(axes, "no data")
            title = textwrap.fill(
                spec.languages[language],
                int(0.8 * characters_per_line(figure) / columns),
                break_long_words=False,
            )
            axes.set(title=title, xlim=(0, LENGTHS[-1]), xticks=LENGTHS[:: 100 if columns < 4 else 200])
            axes.tick_params(labelsize=SMALL * font_size())
        panels[0].set_ylim(bottom=0)
        for axes in panels[len(curves) :]:
            axes.remove()
        body.supxlabel("Sentence length")
        body.supylabel("Density")
        labels = {WORDS: "Words", **{name: row.label for name, row in spec.tokenizers.items()}}
        add_legend(figure, [(Line2D([], [], **looks[name]), label) for name, label in labels.items()])


ARTIFACTS = [Artifact("figures/fig5", describe, draw_sentence_lengths, OURS)]

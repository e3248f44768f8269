"""Figure 5: densities of sentence length, a panel for each language."""

import math
import textwrap
from pathlib import Path

import numpy as np

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import Selection, other_treebanks, shown_tokenizers
from goodtok.artifacts.specs import Series, TokenizerMetricsSpec

# The CSV goes at least so far.
LEAST_END = 200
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
        **selection.fields(caption),
        grid=shown,
        other_treebanks=other_treebanks(selection),
        tokenizers=selection.tokenizers(shown),
        languages=selection.language_names(shown),
    )


def axis_end(histograms: list[dict[str, int]]) -> int:
    """A round length that leaves out at most one sentence in a hundred of any curve."""
    lengths = (np.repeat(list(map(int, counts)), list(counts.values())) for counts in histograms)
    longest = max((float(np.quantile(one, 0.99)) for one in lengths), default=1)
    step = 10 if longest < 50 else 20 if longest < 100 else 100
    return step * math.ceil(1.05 * longest / step)


def density(histogram: dict[str, int], places: np.ndarray) -> np.ndarray:
    """A Gaussian kernel density with Scott's bandwidth."""
    from scipy import stats

    lengths, counts = np.array(list(histogram), dtype=float), np.array(list(histogram.values()))
    deviation = np.repeat(lengths, counts).std(ddof=1) if counts.sum() > 1 else 0
    bandwidth = max(MIN_BANDWIDTH, deviation * counts.sum() ** -0.2)
    return stats.norm.pdf(places[:, None], lengths, bandwidth) @ counts / counts.sum()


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

    histograms: dict[str, dict[str, dict[str, int]]] = {language: {} for language in spec.grid}
    for (language, name), file in spec.metrics_files().items():
        if metrics := spec.read(file):
            histograms[language].setdefault(WORDS, metrics["sentence_lengths"]["words"])
            histograms[language][name] = metrics["sentence_lengths"]["subwords"]
    end = axis_end([counts for named in histograms.values() for counts in named.values()])
    places = np.arange(max(end, LEAST_END) + 1)
    curves = {
        language: {name: density(counts, places) for name, counts in named.items()}
        for language, named in histograms.items()
    }
    rows = [
        (language, name, int(length), float(value))
        for language, named in curves.items()
        for name, curve in named.items()
        for length, value in zip(places, curve, strict=True)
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
                seaborn.lineplot(x=places, y=curve, estimator=None, linewidth=1, ax=axes, **looks[name])
            if not named:
                say_empty(axes, "no data")
            title = textwrap.fill(
                spec.languages[language],
                int(0.8 * characters_per_line(figure) / columns),
                break_long_words=False,
            )
            axes.set(title=title, xlim=(0, end), xticks=range(0, end + 1, end // 2 if columns < 4 else end))
            axes.tick_params(labelsize=SMALL * font_size())
        panels[0].set_ylim(bottom=0)
        for axes in panels[len(curves) :]:
            axes.remove()
        body.supxlabel("Sentence length")
        body.supylabel("Density")
        labels = {WORDS: "Words", **{name: row.label for name, row in spec.tokenizers.items()}}
        add_legend(figure, [(Line2D([], [], **looks[name]), label) for name, label in labels.items()])


ARTIFACTS = [Artifact("figures/fig5", describe, draw_sentence_lengths, OURS)]

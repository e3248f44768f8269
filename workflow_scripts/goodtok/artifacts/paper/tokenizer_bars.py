"""Figures 1b, 1c and 4: a tokenizer metric as bars by language."""

from functools import partial
from pathlib import Path

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import Selection, other_treebanks, shown_tokenizers
from goodtok.artifacts.specs import Series, TokenizerMetricsSpec

BARS = {
    "fertility": ("Subwords per word", "Fertility: the mean number of subwords in a treebank word."),
    "continued": ("Continued words", "The share of treebank words that are split into several subwords."),
    "unknown": ("Unknown words", "The share of treebank words that contain the unknown token."),
}


class BarsSpec(TokenizerMetricsSpec):
    metric: str
    tokenizers: dict[str, Series]


def describe(selection: Selection, metric: str) -> BarsSpec:
    (_, caption), shown = BARS[metric], shown_tokenizers(selection)
    return BarsSpec(
        **selection.fields(caption),
        grid=shown,
        other_treebanks=other_treebanks(selection),
        tokenizers=selection.tokenizers(shown),
        metric=metric,
    )


def draw_tokenizer_bars(spec: BarsSpec, stem: Path) -> None:
    from goodtok.artifacts.render.bars import draw_bars
    from goodtok.artifacts.render.style import styled_figure

    values = {key: (spec.read(file) or {}).get(spec.metric) for key, file in spec.metrics_files().items()}
    rows = [(*key, value) for key, value in values.items()]
    write_csv(Path(f"{stem}.csv"), ("language", "tokenizer", spec.metric), rows, spec.footnote)
    axis, _ = BARS[spec.metric]
    with styled_figure(spec.style, stem, spec.footnote) as figure:
        draw_bars(figure, values, spec.tokenizers, axis)


ARTIFACTS = [
    Artifact(f"figures/{name}", partial(describe, metric=metric), draw_tokenizer_bars, OURS)
    for name, metric in {"fig1b": "fertility", "fig1c": "continued", "fig4": "unknown"}.items()
]

"""What each table, figure and export shows of a selection."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from goodtok.study.artifacts import of_factors, of_inputs, of_scores, of_tokenizers
from goodtok.study.artifacts.selection import Selection
from goodtok.study.artifacts.specs import (
    BarsSpec,
    ScoresSpec,
    Series,
    Source,
    Spec,
    TableSpec,
    TokenizerMetricsSpec,
)
from goodtok.study.grid import Grid

__all__ = ["BarsSpec", "ScoresSpec", "Series", "Spec", "TableSpec", "TokenizerMetricsSpec"]

ANY: tuple[Source, ...] = ("measured", "snapshot", "published")
OURS: tuple[Source, ...] = ("measured", "snapshot")


@dataclass(frozen=True)
class Artifact:
    describe: Callable[[Selection], Spec]
    # Whose numbers it can be made from.
    sources: tuple[Source, ...] = ANY

    def __call__(self, grid: Grid, source: Source = "measured") -> Spec:
        return self.describe(Selection.of(grid, source))


def _score_table(number: int) -> Artifact:
    return Artifact(partial(of_scores.score_table, number=number))


TABLES = {
    "table1": Artifact(of_inputs.languages),
    "table2": _score_table(2),
    "table3": _score_table(3),
    "table4": _score_table(4),
    "table5": Artifact(of_inputs.vocabularies),
    "table6": Artifact(of_inputs.treebanks),
    "table7": Artifact(of_inputs.datasets),
    "table8": _score_table(8),
    "table9": _score_table(9),
    "table10": _score_table(10),
    "averages": Artifact(of_scores.averages, ("published",)),
    "spread": Artifact(of_scores.spread, OURS),
    "differences": Artifact(of_scores.differences, OURS),
    "comparison": Artifact(of_scores.comparison, OURS),
    "pieces": Artifact(of_scores.pieces, OURS),
}
FIGURES = {
    "fig1a": Artifact(of_tokenizers.corpus_sizes),
    "fig1b": Artifact(partial(of_tokenizers.tokenizer_bars, metric="fertility"), OURS),
    "fig1c": Artifact(partial(of_tokenizers.tokenizer_bars, metric="continued"), OURS),
    "fig2": Artifact(of_scores.task_means),
    "fig3": Artifact(partial(of_factors.correlations, figure="fig3")),
    "fig4": Artifact(partial(of_tokenizers.tokenizer_bars, metric="unknown"), OURS),
    "fig5": Artifact(of_tokenizers.sentence_lengths, OURS),
    "fig6a": Artifact(partial(of_factors.correlations, figure="fig6a")),
    "fig6b": Artifact(partial(of_factors.correlations, figure="fig6b")),
    "differences": Artifact(partial(of_scores.differences, drawn=True), OURS),
    "comparison": Artifact(partial(of_scores.comparison, drawn=True), OURS),
    "pieces": Artifact(partial(of_scores.pieces, drawn=True), OURS),
    "curves": Artifact(of_scores.curves, OURS),
}
# Tables that are too wordy for print.
PAGES = {"claims": Artifact(of_factors.claims), "provenance": Artifact(of_scores.provenance, OURS)}

# By the folder that they are written to.
FOLDERS = {"tables/": TABLES, "figures/": FIGURES, "": PAGES}


def scores(grid: Grid, source: Source = "measured") -> ScoresSpec:
    view = Selection.of(grid, source)
    return ScoresSpec(**view.scores(view.cells()))


def tokenizer_metrics(grid: Grid, source: Source = "measured") -> TokenizerMetricsSpec:
    view = Selection.of(grid, source)
    shown = {language: grid.tokenizers(language) for language in of_tokenizers.measurable(view)}
    return TokenizerMetricsSpec(**view.fields(), grid=shown)

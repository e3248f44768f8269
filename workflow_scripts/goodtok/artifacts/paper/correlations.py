"""Figures 3 and 6: how what sets a model apart from the reference goes with what it gains over it."""

from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from goodtok import paper, paths
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.tables import TOO_LITTLE, decimal, or_too_little, write_csv
from goodtok.artifacts.scores import reported_scores
from goodtok.artifacts.selection import Selection, measurable
from goodtok.artifacts.specs import ScoresSpec
from goodtok.stats.uncertainty import LEVEL
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

SCOPES = {
    "fig3": "the models pretrained here, without the languages of analysis.fig3_without",
    "fig6a": "all models and languages",
    "fig6b": "the models pretrained here",
}
TOKENIZER_FACTORS = ("continued", "fertility")
MIN_LANGUAGES = 3
# Three languages can be resampled in only ten ways.
MIN_LANGUAGES_FOR_INTERVAL = 4
RESAMPLES = 1000
# For each language, its points: a factor and a gain in score.
Points = list[list[tuple[float, float]]]
FACTORS = {
    "continued": "Fewer\ncontinued words",
    "fertility": "Lower\nfertility",
    "corpus_size": "Larger\ncorpus",
}
# Beyond this, the colour is too dark for black text.
DARK = 0.7


class FactorsSpec(ScoresSpec):
    """Models whose gain over the reference is set against their tokenizer and their corpus."""

    reference: str
    # Language, then model, then the tokenizer whose metrics stand for it.
    tokenizers: dict[str, dict[str, str]]
    # Language, then model, then the relative increase of its corpus over the reference's.
    corpus_gains: dict[str, dict[str, float]]

    def tokenizer_files(self) -> dict[tuple[str, str], str]:
        return {
            (language, model): paths.TOKENIZER_METRICS.format(language=language, tokenizer=name)
            for language, names in self.tokenizers.items()
            for model, name in names.items()
        }

    def files(self) -> list[str]:
        return [*super().files(), *self.tokenizer_files().values()]


class CorrelationsSpec(FactorsSpec):
    def credit(self) -> str:
        joined = f"Scores published by {paper.CITATION}, joined to tokenizer metrics measured with goodtok."
        return joined if self.source == "published" else super().credit()


def describe(selection: Selection, figure: str) -> CorrelationsSpec:
    caption = (
        "Spearman's rho between three factors and the relative gain in score over the multilingual model,"
        f" for {SCOPES[figure]}. The 95% intervals resample languages."
    )
    fields = factor_fields(selection, figure, with_tokenizers=True)
    return CorrelationsSpec(**fields | selection.fields(caption))


def factor_fields(selection: Selection, figure: str, with_tokenizers: bool) -> dict[str, Any]:
    settings = selection.grid.config.analysis
    if figure == "fig6a":
        by_tokenizer = by_size = list(selection.grid.catalog.models)
        cells = selection.cells()
    else:
        by_tokenizer = [settings.reference, *selection.group("pretrained")]
        rows = selection.grid.catalog.models.items()
        by_size = [name for name, row in rows if (row.variation_of or name) in settings.corpus_size_models]
        cells = selection.cells(by_tokenizer + by_size, offering="pretrained")
    with_reference = {(cell.language, cell.task) for cell in cells if cell.model == settings.reference}
    cells = [
        cell
        for cell in cells
        if (cell.language, cell.task) in with_reference
        and cell.task in TASKS
        and not (figure == "fig3" and cell.language in settings.fig3_without)
    ]
    fields = selection.scores(cells)
    return {
        **fields,
        "reference": settings.reference,
        "tokenizers": {
            code: {name: measured_tokenizer(selection, code, name) for name in models if name in by_tokenizer}
            for code, models in fields["grid"].items()
            if with_tokenizers and code in measurable(selection)
        },
        "corpus_gains": {
            code: {
                m: gain
                for m in models
                if m in by_size and (gain := _corpus_gain(selection, code, m)) is not None
            }
            for code, models in fields["grid"].items()
        },
    }


def measured_tokenizer(selection: Selection, language: str, model: str) -> str:
    """A pruned vocabulary counts as the one that it was pruned from, also in released weights."""
    grid, name = selection.grid, selection.grid.catalog.models[model].tokenizer
    row = grid.tokenizer(language, name)
    if row.size or not row.prune:
        return grid.model(language, model).tokenizer
    return str(grid.tokenizer_rows(language, name)[-2].prune)


def _corpus_gain(selection: Selection, language: str, model: str) -> float | None:
    """Models that we train or adapt have seen the reference's Wikipedia, so they gain nothing."""
    reference = selection.grid.config.analysis.reference
    if model == reference or model not in selection.group("baseline"):
        return 0.0
    own, base = selection.corpus_size(language, model), selection.corpus_size(language, reference)
    if not (own.source and base.words):
        return None
    # Where a model's makers give no count, the paper calls its corpus similar to mBERT's.
    return own.words / base.words - 1 if own.words else 0.0


class Sample(NamedTuple):
    factor: str
    task: str
    points: Points

    def rho(self) -> float | None:
        return _rho(self.points) if len(self.points) >= MIN_LANGUAGES else None

    def interval(self) -> tuple[float, float] | None:
        """A percentile bootstrap of whole languages, since the points of one share its reference score."""
        count = len(self.points)
        if count < MIN_LANGUAGES_FOR_INTERVAL or self.rho() is None:
            return None
        rho_of = cache(lambda languages: _rho([self.points[index] for index in languages]))
        draws = np.sort(np.random.default_rng(0).integers(count, size=(RESAMPLES, count)))
        values = [rho for draw in draws if (rho := rho_of(tuple(draw))) is not None]
        low, high = np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)


def samples(spec: FactorsSpec) -> list[Sample]:
    scores = {cell: score.value for cell, score in reported_scores(spec).items()}

    def points(language: str, task: str, factors: dict[str, float]) -> list[tuple[float, float]]:
        base = scores.get(Cell(language, spec.reference, task))
        cells = {Cell(language, model, task): factor for model, factor in factors.items()}
        # The reference alone says nothing.
        if not base or not any(cell in scores for cell in cells if cell.model != spec.reference):
            return []
        return [(factor, scores[cell] / base - 1) for cell, factor in cells.items() if cell in scores]

    return [
        Sample(
            factor,
            task,
            [found for code, values in languages.items() if (found := points(code, task, values))],
        )
        for factor, languages in _factors(spec).items()
        for task in spec.tasks()
    ]


def _factors(spec: FactorsSpec) -> dict[str, dict[str, dict[str, float]]]:
    """By factor, language and model. The tokenizer's are relative decreases."""
    measured = {key: found for key, file in spec.tokenizer_files().items() if (found := spec.read(file))}
    factors: dict[str, dict[str, dict[str, float]]] = {name: {} for name in TOKENIZER_FACTORS}
    for (language, model), metrics in measured.items():
        for name, values in factors.items():
            if base := measured.get((language, spec.reference), {}).get(name):
                values.setdefault(language, {})[model] = 1 - metrics[name] / base
    return factors | {"corpus_size": spec.corpus_gains}


def _rho(points: Points) -> float | None:
    from scipy import stats

    values = np.concatenate(points)
    return float(stats.spearmanr(values).statistic) if np.ptp(values, axis=0).all() else None


def draw_correlations(spec: CorrelationsSpec, stem: Path) -> None:
    import seaborn

    from goodtok.artifacts.render.style import MUTED, font_size, styled_figure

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


ARTIFACTS = [
    Artifact(f"figures/{name}", partial(describe, figure=name), draw_correlations) for name in SCOPES
]

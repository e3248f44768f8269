"""Specs of the correlation figures, and of the claims, which read them too."""

from typing import Any

from goodtok import paper
from goodtok.study.artifacts import specs
from goodtok.study.artifacts.of_tokenizers import measurable
from goodtok.study.artifacts.selection import Selection
from goodtok.study.grid import Grid

SCOPES = {
    "fig3": "the models pretrained here, without the languages of analysis.fig3_without",
    "fig6a": "all models and languages",
    "fig6b": "the models pretrained here",
}


def correlations(view: Selection, figure: str) -> specs.CorrelationsSpec:
    caption = (
        "Spearman's rho between three factors and the relative gain in score over the multilingual model,"
        f" for {SCOPES[figure]}. The 95% intervals resample languages."
    )
    fields: dict[str, Any] = _factors(view, figure, with_tokenizers=True) | {"caption": caption}
    return specs.CorrelationsSpec(**fields, style=view.grid.config.figures)


def claims(view: Selection) -> specs.ClaimsSpec:
    # The paper prints no tokenizer metrics, and its recount must need no download.
    measured = view.source != "published"
    # No claim is about a model of the user's own, so none is trained for this.
    named = {model for _, model, _ in paper.scores()}
    models = [model for model in view.grid.config.models if model in named]
    view = Selection(Grid(view.grid.config.model_copy(update={"models": models})), view.source)
    return specs.ClaimsSpec(
        **view.scores(view.cells(), "The paper's claims, recounted."),
        reference=view.grid.config.analysis.reference,
        tokenizers={
            code: {model: _measured_tokenizer(view, code, model) for model in view.baselines(code)}
            for code in measurable(view)
            if measured
        },
        corpus_gains={},
        corpus_words={
            code: {m: words for m in view.baselines(code) if (words := view.corpus_size(code, m).words)}
            for code in view.languages()
        },
        figures={name: specs.FactorsSpec(**_factors(view, name, measured)) for name in ("fig3", "fig6b")},
    )


def _factors(view: Selection, figure: str, with_tokenizers: bool) -> dict[str, Any]:
    settings = view.grid.config.analysis
    if figure == "fig6a":
        by_tokenizer = by_size = list(view.grid.catalog.models)
        cells = view.cells()
    else:
        by_tokenizer, rows = [settings.reference, *view.group("pretrained")], view.grid.catalog.models.items()
        by_size = [name for name, row in rows if (row.variation_of or name) in settings.corpus_size_models]
        cells = view.cells(by_tokenizer + by_size, offering="pretrained")
    with_reference = {(cell.language, cell.task) for cell in cells if cell.model == settings.reference}
    cells = [
        cell
        for cell in cells
        if (cell.language, cell.task) in with_reference
        and not (figure == "fig3" and cell.language in settings.fig3_without)
    ]
    fields = view.scores(cells)
    return {
        **fields,
        "reference": settings.reference,
        "tokenizers": {
            code: {name: _measured_tokenizer(view, code, name) for name in models if name in by_tokenizer}
            for code, models in fields["grid"].items()
            if with_tokenizers and code in measurable(view)
        },
        "corpus_gains": {
            code: {
                m: gain for m in models if m in by_size and (gain := _corpus_gain(view, code, m)) is not None
            }
            for code, models in fields["grid"].items()
        },
    }


def _measured_tokenizer(view: Selection, language: str, model: str) -> str:
    """A pruned vocabulary counts as the one that it was pruned from, also in released weights."""
    grid, name = view.grid, view.grid.catalog.models[model].tokenizer
    row = grid.tokenizer(language, name)
    if row.size or not row.prune:
        return grid.model(language, model).tokenizer
    return str(grid.tokenizer_rows(language, name)[-2].prune)


def _corpus_gain(view: Selection, language: str, model: str) -> float | None:
    """Models that we train or adapt have seen the reference's Wikipedia, so they gain nothing."""
    reference = view.grid.config.analysis.reference
    if model == reference or model not in view.group("baseline"):
        return 0.0
    own, base = view.corpus_size(language, model), view.corpus_size(language, reference)
    if not (own.source and base.words):
        return None
    # Where a model's makers give no count, the paper calls its corpus similar to mBERT's.
    return own.words / base.words - 1 if own.words else 0.0

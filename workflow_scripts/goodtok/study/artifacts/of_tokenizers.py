"""Specs of the figures that compare tokenizers and corpora, and train nothing."""

from goodtok import paper
from goodtok.study.artifacts import specs
from goodtok.study.artifacts.selection import Selection
from goodtok.study.grid import RELEASED

BARS = {
    "fertility": ("Subwords per word", "Fertility: the mean number of subwords in a treebank word."),
    "continued": ("Continued words", "The share of treebank words that are split into several subwords."),
    "unknown": ("Unknown words", "The share of treebank words that contain the unknown token."),
}


def measurable(view: Selection) -> list[str]:
    return [code for code in view.languages() if view.grid.catalog.languages[code].treebanks]


def shown_tokenizers(view: Selection) -> dict[str, list[str]]:
    return {code: _shown_in(view, code) for code in measurable(view)}


def _shown_in(view: Selection, code: str) -> list[str]:
    """Those of the selected baselines and the study's own or, where no baseline is selected, all."""
    of_baselines = [view.grid.model(code, name).tokenizer for name in view.baselines(code)]
    if not of_baselines:
        return view.grid.tokenizers(code)
    return list(dict.fromkeys(own_tokenizers(view, code) + of_baselines))


def own_tokenizers(view: Selection, code: str) -> list[str]:
    """The selected ones that no baseline stands for, and that the paper did not have."""
    grid, found = view.grid, []
    baselines = [
        grid.model(code, name) for name in grid.offered_models(code) if name in view.group("baseline")
    ]
    for name in grid.tokenizers(code) if view.source != "published" else ():
        row = grid.tokenizer(code, name)
        covered = name.startswith(RELEASED) or any(
            name == model.tokenizer or (row.checkpoint and row.checkpoint == model.checkpoint)
            for model in baselines
        )
        papers = name in grid.catalog.languages[code].tokenizers and paper.find("treebanks", language=code)
        if not (covered or papers or (row.prune and not row.size)):
            found.append(name)
    return found


def tokenizer_bars(view: Selection, metric: str) -> specs.BarsSpec:
    (axis, caption), shown = BARS[metric], shown_tokenizers(view)
    return specs.BarsSpec(
        **view.fields(caption),
        style=view.grid.config.figures,
        grid=shown,
        tokenizers=view.tokenizers(shown),
        metric=metric,
        axis=axis,
    )


def sentence_lengths(view: Selection) -> specs.LengthsSpec:
    shown = shown_tokenizers(view)
    return specs.LengthsSpec(
        **view.fields("The length of treebank sentences in words, and in each tokenizer's subwords."),
        style=view.grid.config.figures,
        grid=shown,
        tokenizers=view.tokenizers(shown),
        languages=view.language_names(shown),
    )


def corpus_sizes(view: Selection) -> specs.CorpusSizesSpec:
    sizes = {
        code: {model: view.corpus_size(code, model) for model in view.baselines(code)}
        for code in view.languages()
        if view.baselines(code)
    }
    return specs.CorpusSizesSpec(
        **view.fields("The words that each baseline was pretrained on. The CSV gives each number's source."),
        style=view.grid.config.figures,
        sizes=sizes,
        models=view.models({model for models in sizes.values() for model in models}, drawn=True),
    )

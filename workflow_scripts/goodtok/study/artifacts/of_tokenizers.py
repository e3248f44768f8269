"""Specs of the figures that compare tokenizers and corpora, and train nothing."""

from goodtok.study.artifacts import specs
from goodtok.study.artifacts.selection import Selection

BARS = {
    "fertility": ("Subwords per word", "Fertility: the mean number of subwords in a treebank word."),
    "continued": ("Continued words", "The share of treebank words that are split into several subwords."),
    "unknown": ("Unknown words", "The share of treebank words that contain the unknown token."),
}


def measurable(view: Selection) -> list[str]:
    return [code for code in view.languages() if view.grid.catalog.languages[code].treebanks]


def shown_tokenizers(view: Selection) -> dict[str, list[str]]:
    """Those of the selected baselines or, where no baseline is selected, of all selected models."""
    return {
        code: list(dict.fromkeys(view.grid.model(code, name).tokenizer for name in view.baselines(code)))
        or view.grid.tokenizers(code)
        for code in measurable(view)
    }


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

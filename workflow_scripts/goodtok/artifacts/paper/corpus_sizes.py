"""Figure 1a: the size of each baseline's pretraining corpus."""

from pathlib import Path

from goodtok import paper
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import OWN_COUNT, CorpusSize, Series, Spec


class CorpusSizesSpec(Spec):
    # Language, then model.
    sizes: dict[str, dict[str, CorpusSize]]
    models: dict[str, Series]

    def credit(self) -> str:
        stated = any(size.source == OWN_COUNT for sizes in self.sizes.values() for size in sizes.values())
        published = f"Published by {paper.CITATION} and by the models' makers"
        return f"{published}, or from {OWN_COUNT}." if stated else f"{published}."

    def shows_something(self) -> bool:
        return any(size.words for sizes in self.sizes.values() for size in sizes.values())


def describe(selection: Selection) -> CorpusSizesSpec:
    sizes = {
        code: {model: selection.corpus_size(code, model) for model in selection.baselines(code)}
        for code in selection.languages()
        if selection.baselines(code)
    }
    caption = "The words that each baseline was pretrained on. The CSV gives each number's source."
    return CorpusSizesSpec(
        **selection.fields(caption),
        sizes=sizes,
        models=selection.models({model for models in sizes.values() for model in models}),
    )


def draw_corpus_sizes(spec: CorpusSizesSpec, stem: Path) -> None:
    from goodtok.artifacts.render.bars import draw_bars
    from goodtok.artifacts.render.style import styled_figure

    sizes = {(code, model): size for code, models in spec.sizes.items() for model, size in models.items()}
    rows = [(*key, *size.model_dump().values()) for key, size in sizes.items()]
    write_csv(Path(f"{stem}.csv"), ("language", "model", *CorpusSize.model_fields), rows, spec.origin)
    billions = {key: size.words / 1e9 if size.words else None for key, size in sizes.items()}
    with styled_figure(spec.style, stem, spec.origin) as figure:
        estimates = [key for key, size in sizes.items() if size.estimate]
        draw_bars(figure, billions, spec.models, "Words (billions)", estimates)


ARTIFACTS = [Artifact("figures/fig1a", describe, draw_corpus_sizes)]

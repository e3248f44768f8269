"""The size of each baseline's pretraining corpus."""

from pathlib import Path

from goodtok.artifacts.bars import draw_bars
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.style import styled_figure
from goodtok.study.artifacts.specs import CorpusSize, CorpusSizesSpec


def draw_corpus_sizes(spec: CorpusSizesSpec, stem: Path) -> None:
    sizes = {(code, model): size for code, models in spec.sizes.items() for model, size in models.items()}
    rows = [(*key, *size.model_dump().values()) for key, size in sizes.items()]
    write_csv(Path(f"{stem}.csv"), ("language", "model", *CorpusSize.model_fields), rows, spec.origin)
    billions = {key: size.words / 1e9 if size.words else None for key, size in sizes.items()}
    with styled_figure(spec.style, stem, spec.origin) as figure:
        estimates = [key for key, size in sizes.items() if size.estimate]
        draw_bars(figure, billions, spec.models, "Words (billions)", estimates)

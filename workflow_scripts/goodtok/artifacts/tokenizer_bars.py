"""A tokenizer metric as bars by language."""

from pathlib import Path

from goodtok.artifacts.bars import draw_bars
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.style import styled_figure
from goodtok.study.artifacts import BarsSpec


def draw_tokenizer_bars(spec: BarsSpec, stem: Path) -> None:
    values = {key: (spec.read(file) or {}).get(spec.metric) for key, file in spec.metrics_files().items()}
    rows = [(*key, value) for key, value in values.items()]
    write_csv(Path(f"{stem}.csv"), ("language", "tokenizer", spec.metric), rows, spec.footnote)
    with styled_figure(spec.style, stem, spec.footnote) as figure:
        draw_bars(figure, values, spec.tokenizers, spec.axis)

"""The two CSV files that gather a whole selection."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.causal import MEASURE, CausalSpec, causal_fields
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.scores import Clean, Score, collect_scores
from goodtok.artifacts.selection import Selection, measurable
from goodtok.artifacts.specs import ScoresSpec, TokenizerMetricsSpec

TOKENIZER_COLUMNS = ("words", "fertility", "continued", "unknown", "subwords", "sentences", "vocabulary")


class AllScoresSpec(ScoresSpec, CausalSpec):
    def files(self) -> list[str]:
        return super().files() + self.bits_files()


def export_scores(spec: ScoresSpec, path: Path | None) -> None:
    rows: list[tuple[object, ...]] = [
        (*score[:8], score.warning, spec.ceiling(score.cell, score.split, score.metric), *score.clean)
        for score in collect_scores(spec)
    ]
    rows += _causal_rows(spec) if isinstance(spec, CausalSpec) else ()
    # The paper prints no clean scores.
    header = (
        *Score._fields[:8],
        "warning",
        "ceiling",
        *(() if spec.source == "published" else Clean._fields),
    )
    write_csv(path, header, (row[: len(header)] for row in rows), spec.origin)


def _causal_rows(spec: CausalSpec) -> Iterator[tuple[object, ...]]:
    """As for other scores, each pretraining seed is a model of its own."""
    for language, model in spec.causal_models():
        for row, text in product(model.rows, spec.texts[language]):
            if bits := spec.bits(language, model.changed({"rows": [row]}), text):
                split = "heldout" if text == language else f"heldout-{text}"
                yield language, row, "lm", split, MEASURE, bits.value, 1, None, bits.warning, None, *Clean()


def export_tokenizer_metrics(spec: TokenizerMetricsSpec, path: Path | None) -> None:
    measured = {key: found for key, file in spec.metrics_files().items() if (found := spec.read(file))}
    rows = [
        (
            *key,
            *(metrics[column] for column in TOKENIZER_COLUMNS),
            " ".join(f"It {w}" for w in metrics.get("warnings", ())),
        )
        for key, metrics in measured.items()
    ]
    write_csv(path, ("language", "tokenizer", *TOKENIZER_COLUMNS, "warning"), rows, spec.origin)


def _describe_scores(selection: Selection) -> ScoresSpec:
    causal = causal_fields(selection.grid) if selection.source != "published" else {}
    return AllScoresSpec(**selection.scores(selection.cells()), **causal)


def _describe_tokenizers(selection: Selection) -> TokenizerMetricsSpec:
    shown = {language: selection.grid.tokenizers(language) for language in measurable(selection)}
    return TokenizerMetricsSpec(**selection.fields(), grid=shown)


scores = Artifact("scores", _describe_scores, export_scores)
tokenizer_metrics = Artifact("tokenizer_metrics", _describe_tokenizers, export_tokenizer_metrics)
EXPORTS = {export.name: export for export in (scores, tokenizer_metrics)}

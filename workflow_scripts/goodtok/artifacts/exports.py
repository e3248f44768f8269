"""The two CSV files that gather a whole selection."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.scores import Score, collect_scores
from goodtok.artifacts.selection import Selection, measurable
from goodtok.artifacts.specs import ScoresSpec, TokenizerMetricsSpec
from goodtok.artifacts.verdict.contenders import ContestsSpec, model_contests
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import Clean

TOKENIZER_COLUMNS = ("words", "fertility", "continued", "unknown", "subwords", "sentences", "vocabulary")


class AllScoresSpec(ContestsSpec):
    def files(self) -> list[str]:
        return ScoresSpec.files(self) + super().files()


def export_scores(spec: AllScoresSpec, stem: Path) -> None:
    rows: list[tuple[object, ...]] = [
        (*score[:8], score.warning, spec.ceiling(score.cell, score.split, score.metric), *score.clean)
        for score in collect_scores(spec)
    ]
    rows += _model_rows(spec)
    # The paper prints no clean scores.
    clean = () if spec.source == "published" else Clean._fields
    header = (*Score._fields[:8], "warning", "ceiling", *clean)
    write_csv(Path(f"{stem}.csv"), header, (row[: len(header)] for row in rows), spec.origin)


def _model_rows(spec: AllScoresSpec) -> Iterator[tuple[object, ...]]:
    """As for other scores, each pretraining seed is a model of its own."""
    for contest in spec.contests:
        evaluation = MODEL_EVALUATIONS[contest.evaluated_by]
        rows = [(row, one.changed({"rows": [row]})) for one in contest.contenders for row in one.rows]
        for (row, alone), items in product(rows, contest.item_sets() + contest.source_sets()):
            if result := evaluation.result(spec, items, alone):
                part = items.source or (items.name if items.name != items.language else "")
                split = f"{evaluation.split}-{part}" if part else evaluation.split
                score = (items.language, row, evaluation.task, split, evaluation.metric, result.value)
                yield *score, 1, None, evaluation.warning(result), None, *Clean()


def export_tokenizer_metrics(spec: TokenizerMetricsSpec, stem: Path) -> None:
    measured = {key: found for key, file in spec.metrics_files().items() if (found := spec.read(file))}
    rows = [
        (
            *key,
            *(metrics[column] for column in TOKENIZER_COLUMNS),
            " ".join(f"It {w}" for w in metrics.get("warnings", ())),
        )
        for key, metrics in measured.items()
    ]
    header = ("language", "tokenizer", *TOKENIZER_COLUMNS, "warning")
    write_csv(Path(f"{stem}.csv"), header, rows, spec.origin)


def _describe_scores(selection: Selection) -> AllScoresSpec:
    contests = [] if selection.source == "published" else model_contests(selection.grid)
    return AllScoresSpec(**selection.scores(selection.cells()), contests=contests)


def _describe_tokenizers(selection: Selection) -> TokenizerMetricsSpec:
    shown = {language: selection.grid.tokenizers(language) for language in measurable(selection)}
    return TokenizerMetricsSpec(**selection.fields(), grid=shown)


scores = Artifact("scores", _describe_scores, export_scores)
tokenizer_metrics = Artifact("tokenizer_metrics", _describe_tokenizers, export_tokenizer_metrics)
EXPORTS = {export.name: export for export in (scores, tokenizer_metrics)}

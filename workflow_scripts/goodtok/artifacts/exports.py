"""CSV files, and the two that gather a whole selection."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from goodtok.analysis.scores import Score, collect_scores
from goodtok.files import text_output
from goodtok.study.artifacts import ScoresSpec, TokenizerMetricsSpec

TOKENIZER_COLUMNS = ("words", "fertility", "continued", "unknown", "subwords", "sentences", "vocabulary")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(
    path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]], origin: str
) -> None:
    with text_output(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*header, "origin"])
        writer.writerows([_field(value) for value in (*row, origin)] for row in rows)


def _field(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"  # A spreadsheet would run it as a formula.
    return round(value, 6) if isinstance(value, float) else value


def export_scores(spec: ScoresSpec, path: Path | None) -> None:
    rows = (
        (*score[:8], score.warning, spec.ceiling(score.cell, score.split, score.metric))
        for score in collect_scores(spec)
    )
    write_csv(path, (*Score._fields[:8], "warning", "ceiling"), rows, spec.origin)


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

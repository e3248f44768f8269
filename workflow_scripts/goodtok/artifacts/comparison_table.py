"""The table of our scores against the paper's."""

from pathlib import Path

from goodtok.analysis.comparison import Comparison, compare
from goodtok.artifacts.markup import Entry, Table
from goodtok.artifacts.tables import (
    TOO_LITTLE,
    caption,
    decimal,
    explain_marks,
    in_blocks,
    marked,
    or_too_little,
    write_table,
)
from goodtok.study.artifacts.specs import ComparisonSpec

HEADER = (
    *("language", "model", "task", "split", "metric", "seeds"),
    *("ours", "published", "difference", "explained", "flagged", "other_dump", "warning"),
)


def csv_row(row: Comparison) -> list[object]:
    judged = (or_too_little(row.explained), TOO_LITTLE if row.explained is None else row.flagged)
    return [
        *row.score[:5],
        row.score.seeds,
        row.score.value,
        row.published,
        row.difference,
        *judged,
        row.other_dump,
        row.score.warning,
    ]


def write_comparison(spec: ComparisonSpec, stem: Path) -> None:
    rows, left_out = compare(spec)
    judged = sum(row.explained is not None for row in rows)
    remark = (
        "Explained: the difference that our seeds' spread and the paper's rounding allow in 95% of cases."
        f" Bold: further apart, which {sum(row.flagged for row in rows)} of {judged} scores are; chance alone"
        " gives about one in 20. †: pretrained on another dump than the paper's."
    )
    table = Table(
        caption(spec, remark, explain_marks(row.score.warning for row in rows), left_out),
        ["Language", "Model", "Score"],
        [("", heading) for heading in ("Ours", "Paper", "Difference", "Explained")],
        in_blocks(
            [
                spec.languages[row.score.language],
                spec.models[row.score.model].label + " †" * row.other_dump,
                " ".join(row.score[2:5]),
                marked(decimal(row.score.value), row.score.warning),
                decimal(row.published, 1),
                Entry(decimal(row.difference), bold=row.flagged),
                decimal(row.explained, missing=TOO_LITTLE),
            ]
            for row in rows
        ),
    )
    write_table(spec, stem, HEADER, map(csv_row, rows), table)

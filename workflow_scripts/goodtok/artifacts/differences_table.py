"""The table of paired differences."""

from pathlib import Path

from goodtok.analysis.differences import Difference, differences
from goodtok.analysis.uncertainty import LEVEL
from goodtok.artifacts.markup import Entry, Table
from goodtok.artifacts.tables import (
    PENDING,
    TOO_LITTLE,
    caption,
    decimal,
    explain_marks,
    in_blocks,
    marked,
    or_too_little,
    p_value,
    write_table,
)
from goodtok.study.artifacts.specs import DifferencesSpec

HEADER = (
    *("language", "task", "model", "against", "seeds", "items"),
    *("difference", "low", "high", "p_value", "corrected_p_value", "pretraining_seeds"),
    *("ceiling", "against_ceiling", "warning"),
)
CEILINGS = (
    "Ceilings: the best qa score that each twin's tokenizer allows, since an answer's pieces are limited."
)


def csv_row(row: Difference) -> list[object]:
    return [
        *row[:7],
        *map(or_too_little, (*(row.interval or [None] * 3), row.corrected_p)),
        row.pretraining_seeds,
        *row.ceilings,
        row.warning,
    ]


def pair_label(spec: DifferencesSpec, row: Difference) -> str:
    twins = (spec.models[name] for name in (row.first, row.second))
    return " − ".join(
        twin.replicates if row.pretraining_seeds > 1 and twin.replicates else twin.label for twin in twins
    )


def ceilings(row: Difference) -> str:
    return "" if None in row.ceilings else ", ".join(decimal(value, 1) for value in row.ceilings)


def is_significant(row: Difference) -> bool:
    return row.corrected_p is not None and row.corrected_p < LEVEL


def write_differences(spec: DifferencesSpec, stem: Path) -> None:
    found = differences(spec)
    remark = (
        "Scores are in each task's primary metric, on the split of Table 2. Corrected: by Holm's method, for"
        f" {len(found)} comparisons. Bold: corrected p below {LEVEL}."
    )
    capped = any(map(ceilings, found))
    table = Table(
        caption(spec, remark, CEILINGS * capped, explain_marks(row.warning for row in found)),
        ["Language", "Pair", "Task"],
        [("", "Difference"), ("", "95% interval"), ("", "p"), ("", "Corrected")]
        + [("", "Ceilings")] * capped,
        in_blocks(
            [
                spec.languages[row.language],
                pair_label(spec, row),
                row.task,
                Entry(marked(decimal(row.value, missing=PENDING), row.warning), bold=is_significant(row)),
                *_tested(row),
                *[ceilings(row)] * capped,
            ]
            for row in found
        ),
    )
    write_table(spec, stem, HEADER, map(csv_row, found), table)


def _tested(row: Difference) -> list[str]:
    if row.interval is None:
        return [TOO_LITTLE, "", ""]
    low, high, p = row.interval
    return [f"{decimal(low)} to {decimal(high)}", p_value(p), p_value(row.corrected_p)]

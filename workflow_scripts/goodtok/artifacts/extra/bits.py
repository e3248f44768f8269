"""The table of each model's bits per byte."""

from pathlib import Path

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.tables import write_table
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.verdict.contenders import ContestsSpec, contest_fields, model_contests
from goodtok.artifacts.verdict.standings import standings, standings_table
from goodtok.evaluations import MODEL_EVALUATIONS

BITS = MODEL_EVALUATIONS["bits"]
COUNTS = ("documents", "bytes", "tokens", "entries")
HEADER = (
    "language",
    "text",
    "model",
    BITS.metric,
    "low",
    "high",
    "change",
    "seeds",
    *COUNTS,
    "equal",
    "warning",
)


class BitsSpec(ContestsSpec):
    def files(self) -> list[str]:
        contenders = (one for contest in self.contests for one in contest.contenders)
        return super().files() + [one.record_file(one.rows[0]) for one in contenders if one.pretraining]


def describe(selection: Selection) -> BitsSpec:
    contests = contest_fields(selection.grid, model_contests(selection.grid, [BITS.name]))
    return BitsSpec(**selection.fields("Bits per byte of held-out text."), grid={}, seeds=[], **contests)


def write_bits(spec: BitsSpec, stem: Path) -> None:
    rows, values, equal = [], [], []
    for contest in spec.contests:
        for row in standings(spec, contest, of_sources=True):
            pair = contest.paired_with(row.contender)
            rows.append(row)
            equal.append(spec.held_equal(pair) if len(pair) > 1 else None)
            if result := row.result:
                scores = (result.value, *(result.interval or [None] * 2)[:2], row.change)
                counts = (len(result.runs), *(result.records[0][key] for key in COUNTS))
                text = "/".join(filter(None, row.items[1:]))
                values.append(
                    (
                        row.items.language,
                        text,
                        row.contender.label,
                        *scores,
                        *counts,
                        equal[-1],
                        BITS.warning(result),
                    )
                )
    remark = spec.footnote
    if kinds := dict.fromkeys(filter(None, equal)):
        remark = f"Twins had equal {' or '.join(kinds)}. {remark}"
    write_table(spec, stem, HEADER, values, standings_table(spec, BITS, rows, remark))


ARTIFACTS = [Artifact("tables/bits", describe, write_bits, OURS)]

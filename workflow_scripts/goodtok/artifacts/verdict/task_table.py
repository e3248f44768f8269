"""The verdict's table of task scores, beside what needs no model or no pretraining."""

from collections.abc import Iterator

from goodtok.artifacts.render.markup import Entry, Row, Table
from goodtok.artifacts.render.tables import GAP, PENDING, decimal, in_blocks
from goodtok.artifacts.verdict.comparisons import Difference, untrained_results
from goodtok.artifacts.verdict.findings import Finding
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.evaluations.evaluation import Result, listed

CONTROL_HEADER = (
    *("first_untrained_score", "second_untrained_score", "percent_unseen"),
    *("first_unseen_score", "second_unseen_score", "unseen_low", "unseen_high"),
)
CLEAN = "In brackets is the clean score, on only the examples that have no copy in train. "
UNSEEN = (
    "Unseen words are those that the train split lacks. They are shown with their share, and name no winner. "
)
UNTRAINED = "Not pretrained: the same model, fine-tuned from random weights. "


def control_cells(spec: VerdictSpec, row: Difference) -> list[object]:
    unseen = row.unseen
    return [
        *(result and result.value for result in untrained_results(spec, row)),
        row.percent_unseen,
        *(unseen.scores if unseen else [None] * 2),
        *(unseen.interval[:2] if unseen and unseen.interval else [None] * 2),
    ]


def task_table(spec: VerdictSpec, found: list[Finding], family: str, credit: str) -> Table:
    rows, tasks = [finding.row for finding in found], dict[str, dict[str, None]]()
    for row in rows:
        if row.floor:
            tasks.setdefault(row.floor.predictor, {})[row.items.name] = None
    has_untrained = any(row.items.name in one.untrained for row in rows for one in row.contenders)
    caption = (
        "Scores are percentages, as the mean over seeds, and bold marks a winner. Intervals cover test"
        " items and seeds. "
        + family
        + "".join(f"The trivial predictor of {listed([*own])} is {name}. " for name, own in tasks.items())
        + (UNTRAINED if has_untrained else "")
        + (UNSEEN if any(row.unseen for row in rows) else "")
        + (CLEAN if any(row.percent_in_train for row in rows) else "")
        + credit
    )
    numbers = ["Score", *["Not pretrained"] * has_untrained, "Trivial", "Difference", "95% interval"]
    lines = (line for finding in found for line in _lines(spec, finding, has_untrained))
    return Table(caption, ["Task", "Model"], numbers, in_blocks(lines))


def _lines(spec: VerdictSpec, finding: Finding, has_untrained: bool) -> Iterator[Row]:
    row = finding.row
    name = f"{spec.languages[row.items.language]} {row.items.name}"
    untrained = untrained_results(spec, row) if has_untrained else []
    yield from _pair(name, row, untrained, finding.winner)
    if row.unseen:
        on_unseen = [result and result.unseen for result in untrained]
        yield from _pair(f"{name}, unseen words ({row.percent_unseen:.0f}%)", row.unseen, on_unseen)


def _pair(name: str, row: Difference, untrained: list[Result | None], winner: str = "") -> Iterator[Row]:
    interval = " to ".join(map(decimal, row.interval[:2])) if row.interval else GAP
    shared = [decimal(row.floor and row.floor.score, 1), decimal(row.value, missing=PENDING), interval]
    for side, label in enumerate(row.labels):
        score = decimal(row.scores[side], 1) if row.scores else PENDING
        if row.percent_in_train:
            score += f" ({decimal(row.clean[side].clean_value, 1, missing='none')})"
        yield [
            name,
            *(Entry(text, bold=label == winner) for text in (label, score)),
            *(decimal(result and result.value, 1) for result in untrained[side : side + 1]),
            *([""] * 3 if side else shared),
        ]

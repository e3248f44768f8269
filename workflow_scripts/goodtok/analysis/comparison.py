"""Our scores beside the paper's."""

from collections import Counter
from typing import NamedTuple

from goodtok import paper
from goodtok.analysis.scores import Score, collect_scores
from goodtok.analysis.uncertainty import published_margin
from goodtok.study import layout
from goodtok.study.artifacts.specs import ComparisonSpec
from goodtok.study.grid import Cell

# The paper prints one decimal.
ROUNDING = 0.05
# Table 7 counts some splits after cutting long sentences, which adds up to 1.2%.
SIZE_TOLERANCE = 0.02


class Comparison(NamedTuple):
    score: Score
    published: float
    # The largest difference that seeds and rounding explain, if there are seeds to tell.
    explained: float | None
    other_dump: bool

    @property
    def difference(self) -> float:
        return self.score.value - self.published

    @property
    def flagged(self) -> bool:
        return self.explained is not None and abs(self.difference) > self.explained


def compare(spec: ComparisonSpec) -> tuple[list[Comparison], str]:
    """Also says which cells were left out."""
    resized = {cell for cell in spec.cells() if not _has_papers_size(spec, cell)}
    rows = []
    for score in collect_scores(spec):
        if score.cell not in resized:
            margin = published_margin(score)
            rows.append(
                Comparison(
                    score,
                    paper.scores()[score.cell][score.split, score.metric],
                    None if margin is None else margin + ROUNDING,
                    score.model in spec.other_dump[score.language],
                )
            )
    left_out = Counter(spec.left_out) + Counter({"task data": len(resized)})
    reasons = ", ".join(f"{part} ({count})" for part, count in left_out.items())
    return rows, f"Cells that are left out, by what differs from the paper: {reasons}." if reasons else ""


def _has_papers_size(spec: ComparisonSpec, cell: Cell) -> bool:
    """The right catalog row may still have been given a sample of the files."""
    report = spec.read(layout.dataset_report(cell.language, cell.task))
    printed = paper.dataset(cell.language, cell.task)
    return report is None or all(
        abs(split["written"] / int(printed[name]) - 1) <= SIZE_TOLERANCE
        for name, split in report["splits"].items()
    )

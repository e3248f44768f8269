"""Who won each comparison, or why that cannot be said, in a sentence."""

from typing import Any, NamedTuple

from goodtok.artifacts.extra.differences import Difference, differences, is_significant, twin_labels
from goodtok.artifacts.extra.verdict.spec import VerdictSpec
from goodtok.artifacts.render.tables import decimal
from goodtok.stats.uncertainty import LEVEL, MAX_SEEDS, MIN_ITEMS, MIN_SEEDS
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

# By their keys in a run's checks.
PREDICTORS = {
    "trivial": "a guess that ignores the words",
    "lookup": "each word's most frequent label in the training data",
}
USUAL_SEEDS = 3


class Floor(NamedTuple):
    score: float
    predictor: str


class Finding(NamedTuple):
    row: Difference
    labels: tuple[str, str]
    floor: Floor | None
    sentence: str = ""
    winner: str = ""
    seeds_needed: int | None = None
    # The config that has so many.
    more_seeds: dict[str, Any] | None = None

    @property
    def measure(self) -> str:
        return f"{self.row.task} {TASKS[self.row.task].primary}"

    @property
    def cells(self) -> list[Cell]:
        return [Cell(self.row.language, model, self.row.task) for model in (self.row.first, self.row.second)]

    def is_at_floor(self, side: int) -> bool:
        scores = self.row.scores
        return bool(self.floor and scores and round(scores[side] - self.floor.score, 9) <= 0)


def findings(spec: VerdictSpec) -> list[Finding]:
    rows = differences(spec, every_pair=True)
    return [_judged(spec, row, len(rows)) for row in rows]


def diverged_runs(spec: VerdictSpec, row: Difference, side: int) -> list[tuple[Cell, int, str]]:
    """Of all the pretraining seeds of the first or the second model: cell, seed and warning."""
    cells = (Cell(row.language, models[side], row.task) for models in row.pooled)
    return [
        (cell, seed, warning)
        for cell in cells
        for seed, checks in spec.checks(cell).items()
        if "diverged" in (warning := checks["warnings"].get(TASKS[row.task].reported_split, ""))
    ]


def _floor(spec: VerdictSpec, row: Difference) -> Floor | None:
    """The better of the predictors that need no model."""
    checks: dict[str, Any] = next(iter(spec.checks(Cell(row.language, row.first, row.task)).values()), {})
    scores = {
        name: checks.get(key, {}).get(TASKS[row.task].reported_split) for key, name in PREDICTORS.items()
    }
    return max((Floor(score, name) for name, score in scores.items() if score is not None), default=None)


def _judged(spec: VerdictSpec, row: Difference, comparisons: int) -> Finding:
    labels = twin_labels(spec, row)
    finding = Finding(row, labels, _floor(spec, row))
    if row.value is None or not row.scores:
        return finding._replace(sentence="The runs have not finished.")
    ahead, behind = (0, 1) if row.value >= 0 else (1, 0)
    gap = f"by {decimal(abs(row.value))} points"
    if row.interval:
        low, high = sorted(bound * (-1 if ahead else 1) for bound in row.interval[:2])
        gap += f" (95% interval: {decimal(low)} to {decimal(high)})"
    lead = f"{labels[ahead]} is ahead {gap}" if round(row.value, 2) else "The two are level"
    if finding.is_at_floor(ahead):
        sentence = "No winner, since neither model beats the trivial predictor."
    elif not is_significant(row):
        needed, reason = _what_would_tell(spec, row, comparisons)
        finding = finding._replace(
            seeds_needed=needed, more_seeds=_with_seeds(spec, row, needed) if needed else None
        )
        sentence = f"The runs cannot tell. {lead}. {reason}"
    elif diverged_runs(spec, row, behind):
        sentence = f"No winner. {lead}, but a run of {labels[behind]} diverged, which may explain that."
    else:
        finding, sentence = finding._replace(winner=labels[ahead]), f"{labels[ahead]} wins {gap}."
    return finding._replace(sentence=sentence)


def _what_would_tell(spec: VerdictSpec, row: Difference, comparisons: int) -> tuple[int | None, str]:
    if row.items < MIN_ITEMS:
        return None, f"An interval needs {MIN_ITEMS} test items, and there are {row.items}."
    if row.seeds < len(_seeds(spec, row)):
        return None, "Not all seeds have finished."
    if row.seeds < MIN_SEEDS:
        return USUAL_SEEDS, f"One seed gives no interval; {USUAL_SEEDS} would."
    if not (row.noise and row.interval and row.value):
        return None, "More seeds would not change that."
    corrected = f"Among {comparisons} comparisons, that can be chance. " * (row.interval.p_value < LEVEL)
    if needed := row.noise.seeds_needed(row.value, row.seeds, LEVEL / comparisons):
        return needed, f"{corrected}If that gap is real, about {needed} seeds would show it."
    return (
        None,
        f"{corrected}Even {MAX_SEEDS} seeds would not show so small a gap on {row.items:,} test items.",
    )


def _seeds(spec: VerdictSpec, row: Difference) -> list[int]:
    return spec.pretraining_seeds if row.pretraining_seeds > 1 else spec.seeds


def _with_seeds(spec: VerdictSpec, row: Difference, count: int) -> dict[str, Any]:
    seeds = extended(_seeds(spec, row), count)
    return {"vary": {"pretraining_seed": seeds}} if row.pretraining_seeds > 1 else {"seeds": seeds}


def extended(seeds: list[int], count: int) -> list[int]:
    """The runs that are there still count."""
    last = max(seeds, default=0)
    return [*seeds, *range(last + 1, last + 1 + count - len(seeds))]

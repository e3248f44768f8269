"""Who won each comparison, or why that cannot be said, in a sentence."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from goodtok.artifacts.causal import MEASURE, CausalModel, require_same_text, rivals
from goodtok.artifacts.extra.differences import (
    Difference,
    corrected,
    differences,
    is_significant,
    measured,
    twin_labels,
)
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.stats.uncertainty import LEVEL, MAX_SEEDS, MIN_ITEMS, MIN_SEEDS
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

# By their keys in a run's checks.
PREDICTORS = {
    "trivial": "a guess that ignores the words",
    "lookup": "each word's most frequent label in the training data",
}
USUAL_SEEDS = 3


class Scale(NamedTuple):
    unit: str
    places: int
    # 1 where more is better.
    sign: int
    items: str


POINTS, BITS = Scale("points", 2, 1, "test items"), Scale("bits per byte", 3, -1, "held-out documents")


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
    # For causal twins. Their row's task is the language of the text that they are scored on.
    causal: tuple[CausalModel, ...] = ()
    is_refused: bool = False

    @property
    def scale(self) -> Scale:
        return BITS if self.causal else POINTS

    @property
    def by_pretraining_seeds(self) -> bool:
        return bool(self.causal) or self.row.pretraining_seeds > 1

    @property
    def measure(self) -> str:
        if self.causal:
            return MEASURE + f" {self.row.task}" * (self.row.task != self.row.language)
        return f"{self.row.task} {TASKS[self.row.task].primary}"

    @property
    def cells(self) -> list[Cell]:
        return [Cell(self.row.language, model, self.row.task) for model in (self.row.first, self.row.second)]

    def is_at_floor(self, side: int) -> bool:
        scores = self.row.scores
        return bool(
            self.floor and scores and self.scale.sign * round(scores[side] - self.floor.score, 9) <= 0
        )


def findings(spec: VerdictSpec) -> list[Finding]:
    found = [
        Finding(row, twin_labels(spec, row), _floor(spec, row)) for row in differences(spec, every_pair=True)
    ]
    found += _causal_findings(spec)
    rows = corrected([finding.row for finding in found if not finding.is_refused])
    tested = iter(rows)
    return [
        one if one.is_refused else _judged(spec, one._replace(row=next(tested)), len(rows)) for one in found
    ]


def _causal_findings(spec: VerdictSpec) -> Iterator[Finding]:
    for language, models in spec.causal.items():
        for text, twins in product(spec.texts[language], rivals(models)):
            row = Difference(language, text, twins[0].rows[0], twins[1].rows[0])
            finding = Finding(row, (twins[0].label, twins[1].label), None, causal=twins)
            first, second = (spec.bits(language, twin, text) for twin in twins)
            if not (first and second):
                yield finding
            elif refusals := [
                f"{label} loses {bits.records[0]['losses']}"
                for label, bits in zip(finding.labels, (first, second), strict=True)
                if bits.loses_text
            ]:
                sentence = f"No verdict, since losing text makes the task easier. {', and '.join(refusals)}."
                yield finding._replace(sentence=sentence, is_refused=True)
            else:
                require_same_text(first.records + second.records, " and ".join(finding.labels))
                floor = Floor(first.records[0]["trivial"], "each byte's frequency")
                yield finding._replace(row=measured(row, first.runs, second.runs), floor=floor)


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


def _judged(spec: VerdictSpec, finding: Finding, comparisons: int) -> Finding:
    row, labels, scale = finding.row, finding.labels, finding.scale
    if row.value is None or not row.scores:
        return finding._replace(sentence="The runs have not finished.")
    ahead, behind = (0, 1) if scale.sign * row.value >= 0 else (1, 0)
    gap = f"by {decimal(abs(row.value), scale.places)} {scale.unit}"
    if row.interval:
        low, high = sorted(bound * scale.sign * (-1 if ahead else 1) for bound in row.interval[:2])
        gap += f" (95% interval: {decimal(low, scale.places)} to {decimal(high, scale.places)})"
    if equal := spec.held_equal(row.language, finding.causal):
        gap += f" at equal {equal}"
    lead = f"{labels[ahead]} is ahead {gap}" if round(row.value, scale.places) else "The two are level"
    if finding.is_at_floor(ahead):
        sentence = "No winner, since neither model beats the trivial predictor."
    elif not is_significant(row):
        needed, reason = _what_would_tell(spec, finding, comparisons)
        finding = finding._replace(
            seeds_needed=needed, more_seeds=_with_seeds(spec, finding, needed) if needed else None
        )
        sentence = f"The runs cannot tell. {lead}. {reason}"
    elif diverged_runs(spec, row, behind):
        sentence = f"No winner. {lead}, but a run of {labels[behind]} diverged, which may explain that."
    else:
        finding, sentence = finding._replace(winner=labels[ahead]), f"{labels[ahead]} wins {gap}."
    return finding._replace(sentence=f"{sentence} {_on_clean_items(finding)}".rstrip())


def _on_clean_items(finding: Finding) -> str:
    row = finding.row
    if not row.percent_in_train:
        return ""
    split = TASKS[row.task].reported_split
    share = f"{decimal(row.percent_in_train, 1)}% of the {split} examples have a copy in train"
    if row.clean_difference is None:
        return f"{share}, and there is no clean score."
    scores = " and ".join(
        f"{label} scores {decimal(side.clean_value, 1)}"
        for label, side in zip(finding.labels, row.clean, strict=True)
    )
    turn = ", which reverses the order" if row.clean_difference * (row.value or 0) < 0 else ""
    return f"{share}. On the others, {scores}{turn}."


def _what_would_tell(spec: VerdictSpec, finding: Finding, comparisons: int) -> tuple[int | None, str]:
    row, items = finding.row, finding.scale.items
    if row.items < MIN_ITEMS:
        return None, f"An interval needs {MIN_ITEMS} {items}, and there are {row.items}."
    if finding.causal and not all(twin.equal for twin in finding.causal):
        return None, "A model that was not trained here has no seeds, and so there is no interval."
    if row.seeds < len(_seeds(spec, finding)):
        return None, "Not all seeds have finished."
    if row.seeds < MIN_SEEDS:
        return USUAL_SEEDS, f"One seed gives no interval; {USUAL_SEEDS} would."
    if not (row.noise and row.interval and row.value):
        return None, "More seeds would not change that."
    chance = f"Among {comparisons} comparisons, that can be chance. " * (row.interval.p_value < LEVEL)
    if needed := row.noise.seeds_needed(row.value, row.seeds, LEVEL / comparisons):
        return needed, f"{chance}If that gap is real, about {needed} seeds would show it."
    return None, f"{chance}Even {MAX_SEEDS} seeds would not show so small a gap on {row.items:,} {items}."


def _seeds(spec: VerdictSpec, finding: Finding) -> list[int]:
    return spec.pretraining_seeds if finding.by_pretraining_seeds else spec.seeds


def _with_seeds(spec: VerdictSpec, finding: Finding, count: int) -> dict[str, Any] | None:
    seeds = extended(_seeds(spec, finding), count)
    return (
        spec.keeping_vary({"vary": {"pretraining_seed": seeds}})
        if finding.by_pretraining_seeds
        else {"seeds": seeds}
    )


def extended(seeds: list[int], count: int) -> list[int]:
    """The runs that are there still count."""
    last = max(seeds, default=0)
    return [*seeds, *range(last + 1, last + 1 + count - len(seeds))]

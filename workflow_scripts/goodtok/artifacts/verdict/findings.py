"""Who won each comparison, or why that cannot be said, in a sentence."""

from typing import NamedTuple

from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.verdict.comparisons import Difference, comparisons, measured
from goodtok.artifacts.verdict.contenders import counts_pretraining_seeds
from goodtok.artifacts.verdict.spec import Config, VerdictSpec
from goodtok.stats.uncertainty import LEVEL, MAX_SEEDS, MIN_ITEMS, MIN_SEEDS
from goodtok.tasks import TASKS

USUAL_SEEDS = 3


class Finding(NamedTuple):
    row: Difference
    sentence: str
    winner: str = ""
    seeds_needed: int | None = None
    # The config that has so many.
    more_seeds: Config | None = None


def findings(spec: VerdictSpec) -> list[Finding]:
    rows = measured(spec, [row for contest in spec.contests for row in comparisons(contest)])
    tests = sum(not row.losses for row in rows)
    found = (_judged(spec, row, tests) for row in rows)
    return [one._replace(sentence=f"{one.sentence} {_on_clean_items(one.row)}".rstrip()) for one in found]


def _judged(spec: VerdictSpec, row: Difference, tests: int) -> Finding:
    evaluation, labels = row.evaluation, row.labels
    if row.losses:
        return Finding(
            row, f"No verdict, since losing text makes the task easier. {', and '.join(row.losses)}."
        )
    if row.value is None:
        return Finding(row, "The runs have not finished.")
    ahead, behind = (0, 1) if evaluation.direction * row.value >= 0 else (1, 0)
    places = evaluation.decimals
    gap = f"by {decimal(abs(row.value), places)} {evaluation.unit}"
    if row.interval:
        low, high = sorted(bound * evaluation.direction * (-1 if ahead else 1) for bound in row.interval[:2])
        gap += f" (95% interval: {decimal(low, places)} to {decimal(high, places)})"
    if not evaluation.fine_tunes and (equal := spec.held_equal(row.contenders)):
        gap += f" at equal {equal}"
    lead = f"{labels[ahead]} is ahead {gap}" if round(row.value, places) else "The two are level"
    if row.is_at_floor(ahead):
        return Finding(row, "No winner, since neither model beats the trivial predictor.")
    if not row.is_significant:
        needed, reason = _what_would_tell(spec, row, tests)
        more_seeds = _with_seeds(spec, row, needed) if needed else None
        return Finding(row, f"The runs cannot tell. {lead}. {reason}", "", needed, more_seeds)
    if evaluation.diverged_runs(spec, row.items, row.contenders[behind]):
        return Finding(
            row, f"No winner. {lead}, but a run of {labels[behind]} diverged, which may explain that."
        )
    return Finding(row, f"{labels[ahead]} wins {gap}.", winner=labels[ahead])


def _on_clean_items(row: Difference) -> str:
    if not row.percent_in_train:
        return ""
    split = TASKS[row.items.name].reported_split
    share = f"{decimal(row.percent_in_train, 1)}% of the {split} examples have a copy in train"
    if row.clean_difference is None:
        return f"{share}, and there is no clean score."
    scores = " and ".join(
        f"{label} scores {decimal(side.clean_value, 1)}"
        for label, side in zip(row.labels, row.clean, strict=True)
    )
    turn = ", which reverses the order" if row.clean_difference * (row.value or 0) < 0 else ""
    return f"{share}. On the others, {scores}{turn}."


def _what_would_tell(spec: VerdictSpec, row: Difference, tests: int) -> tuple[int | None, str]:
    items = row.evaluation.items
    if row.item_count < MIN_ITEMS:
        return None, f"An interval needs {MIN_ITEMS} {items}, and there are {row.item_count}."
    if not (row.evaluation.fine_tunes or all(contender.pretraining for contender in row.contenders)):
        return None, "A model that was not trained here has no seeds, and so there is no interval."
    if row.seeds < len(spec.vary.pretraining_seed if _counts_pretrainings(row) else spec.seeds):
        return None, "Not all seeds have finished."
    if row.seeds < MIN_SEEDS:
        return USUAL_SEEDS, f"One seed gives no interval; {USUAL_SEEDS} would."
    if not (row.noise and row.interval and row.value):
        return None, "More seeds would not change that."
    chance = f"Among {tests} comparisons, that can be chance. " if row.interval.p_value < LEVEL else ""
    if needed := row.noise.seeds_needed(row.value, row.seeds, LEVEL / tests):
        return needed, f"{chance}If that gap is real, about {needed} seeds would show it."
    return (
        None,
        f"{chance}Even {MAX_SEEDS} seeds would not show so small a gap on {row.item_count:,} {items}.",
    )


def _counts_pretrainings(row: Difference) -> bool:
    return counts_pretraining_seeds(row.evaluation, row.contenders[0].rows)


def _with_seeds(spec: VerdictSpec, row: Difference, count: int) -> Config | None:
    if _counts_pretrainings(row):
        return spec.keeping_vary({"vary": {"pretraining_seed": extended(spec.vary.pretraining_seed, count)}})
    return {"seeds": extended(spec.seeds, count)}


def extended(seeds: list[int], count: int) -> list[int]:
    """The runs that are there still count."""
    last = max(seeds, default=0)
    return [*seeds, *range(last + 1, last + 1 + count - len(seeds))]

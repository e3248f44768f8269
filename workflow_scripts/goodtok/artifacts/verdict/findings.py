"""Who won each comparison, or why that cannot be said, in a sentence."""

from typing import NamedTuple

from goodtok.artifacts.render.pages import Code, Prose
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.verdict.comparisons import AtTarget, Difference, comparisons, measured
from goodtok.artifacts.verdict.contenders import counts_pretraining_seeds
from goodtok.artifacts.verdict.entrants import Twin
from goodtok.artifacts.verdict.spec import Config, VerdictSpec, config_line
from goodtok.stats.compute import Gap, as_ratio
from goodtok.stats.uncertainty import LEVEL, MAX_SEEDS, MIN_ITEMS, MIN_SEEDS, USUAL_SEEDS, Interval
from goodtok.tasks import task_of

# Costs that differ by less than this share count as the same.
SAME_COST = 0.005


class Finding(NamedTuple):
    row: Difference
    sentence: str
    winner: str = ""
    seeds_needed: int | None = None
    # The config that has so many, or that trains what was only counted.
    remedy: Config | None = None
    # Where the sentence is about the target: one on quality alone.
    quality: str = ""


def findings(spec: VerdictSpec) -> list[Finding]:
    rows = measured(spec, [row for contest in spec.contests for row in comparisons(contest)])
    tests = sum(row.is_test for row in rows)
    found = (_judged(spec, row, tests) for row in rows)
    return [one._replace(sentence=f"{one.sentence} {_on_clean_items(one.row)}".rstrip()) for one in found]


def source_findings(spec: VerdictSpec) -> list[Finding]:
    """On each source of a mixture, quality alone. They are a family of their own, and name no winner."""
    rows = [
        row._replace(items=items)
        for contest in spec.contests
        for items in contest.source_sets()
        for row in comparisons(contest)
        if row.items.name == contest.language and not row.is_counted
    ]
    return [Finding(row, _quality(row)) for row in measured(spec, rows) if row.scores]


def _judged(spec: VerdictSpec, row: Difference, tests: int) -> Finding:
    evaluation, labels = row.evaluation, row.labels
    if row.losses:
        return Finding(
            row, f"No verdict, since losing text makes the task easier. {', and '.join(row.losses)}."
        )
    if row.is_counted and row.at_target:
        return _judged_by_counts(spec, row, row.at_target.twins)
    if row.value is None:
        return Finding(row, "The runs have not finished.")
    if row.at_target:
        return _judged_for_target(spec, row, row.at_target, tests)._replace(quality=_quality(row))
    ahead, behind = _order(row)
    gap = _gap(row)
    if not evaluation.fine_tunes and (equal := spec.held_equal(row.contenders)):
        gap += f" at equal {equal}"
    lead = f"{labels[ahead]} is ahead {gap}" if round(row.value, evaluation.decimals) else "The two are level"
    if row.is_at_floor(ahead):
        return Finding(row, "No winner, since neither model beats the trivial predictor.")
    if not row.is_significant:
        if row.is_equivalent:
            return Finding(row, f"The two are equal, to within {_smallest_gap(row)}. {lead}.")
        return _undecided(spec, row, lead, row.interval, tests)
    if _has_diverged(spec, row, behind):
        return Finding(
            row, f"No winner. {lead}, but a run of {labels[behind]} diverged, which may explain that."
        )
    return Finding(row, f"{labels[ahead]} wins {gap}.", winner=labels[ahead])


def _judged_for_target(spec: VerdictSpec, row: Difference, at_target: AtTarget, tests: int) -> Finding:
    (twins, gap, smaller, p_value), labels = at_target, row.labels
    ahead, behind = (0, 1) if gap.value <= 0 else (1, 0)
    needs = f"{labels[behind]} would need {_times_the_compute(gap)}"
    lead = f"For a {spec.target} model, {needs}"
    cheaper = int(twins[1].cost < twins[0].cost)
    saving = 1 - twins[cheaper].cost / twins[1 - cheaper].cost
    smaller_twins = row.contest.smaller_twins(row.contenders)
    if diverged := [
        one.label for one in (*row.contenders, *smaller_twins) if spec.diverged_pretrainings(one)
    ]:
        return Finding(row, f"No winner, since a run of {diverged[0]} diverged.")
    if row.is_equivalent and saving < SAME_COST:
        return Finding(row, "Equal in quality and in cost, so either will do.")
    if all(twin.is_at_floor for twin in twins):
        if twins[ahead].beats_by_counts(twins[behind]):
            return _judged_by_counts(spec, row, twins)
        return Finding(row, f"No winner, since neither twin beats its bigram table. {lead}.")
    if p_value is not None and p_value < LEVEL:
        if len(smaller_twins) == 2 and not smaller:
            return Finding(row, f"No winner yet. {lead}, but the smaller twins have not finished.")
        if smaller and smaller.value * gap.value < 0:
            return Finding(row, f"No winner. {lead}, but the smaller twins put it ahead.")
        reason = "Equal in quality, so take the cheaper. " if row.is_equivalent and cheaper == ahead else ""
        return Finding(
            row, f"{reason}{labels[ahead]} wins for a {spec.target} model: {needs}.", labels[ahead]
        )
    if row.is_equivalent:
        return Finding(
            row,
            f"Equal in quality, so take the cheaper, {labels[cheaper]}. It saves {saving:.1%}, which is too"
            " little to name a winner.",
        )
    if gap.is_open and row.is_significant:
        return Finding(
            row,
            f"No winner. {labels[cheaper]} costs {saving:.0%} less and {labels[1 - cheaper]} learns better,"
            f" so it depends on how much of that lead lasts in a larger model. {lead}.",
        )
    return _undecided(spec, row, lead, gap.interval, tests)


def _judged_by_counts(spec: VerdictSpec, row: Difference, twins: tuple[Twin, Twin]) -> Finding:
    cheaper, dearer = sorted(twins, key=lambda twin: twin.cost)
    label, other = cheaper.contender.label, dearer.contender.label
    costs = f"{other} costs {dearer.cost / cheaper.cost:.2f} times as much"
    if cheaper.beats_by_counts(dearer):
        text = f"{label} wins for a {spec.target} model by counts: {costs}, and has the worse bigram table."
        return Finding(row, text, label)
    doubt = "but has no worse a bigram table" if dearer.bigram <= cheaper.bigram else "which is too close"
    return Finding(row, f"Counting cannot tell. {costs}, {doubt}.", remedy={"counted_only": []})


def _times_the_compute(gap: Gap) -> str:
    """That the one behind would need."""
    text = f"{as_ratio(abs(gap.value)):.2f} times the compute"
    if not gap.interval:
        return text
    low, high = sorted(as_ratio(-bound if gap.value <= 0 else bound) for bound in gap.interval[:2])
    return f"{text} ({low:.2f} to {high:.2f})"


def _quality(row: Difference) -> str:
    label = row.labels[_order(row)[0]]
    if row.is_equivalent:
        return f"The two are equal, to within {_smallest_gap(row)}. {label} is ahead {_gap(row)}."
    if row.is_significant:
        return f"{label} is better {_gap(row)}."
    return f"The runs cannot tell. {label} is ahead {_gap(row)}."


def _order(row: Difference) -> tuple[int, int]:
    """The sides of the one that scores better, and of the other."""
    return (0, 1) if row.evaluation.direction * (row.value or 0) >= 0 else (1, 0)


def _gap(row: Difference) -> str:
    evaluation, places = row.evaluation, row.evaluation.decimals
    gap = f"by {decimal(abs(row.value or 0), places)} {evaluation.unit}"
    if not row.interval:
        return gap
    sign = -evaluation.direction if _order(row)[0] else evaluation.direction
    low, high = sorted(sign * bound for bound in row.interval[:2])
    return f"{gap} (95% interval: {decimal(low, places)} to {decimal(high, places)})"


def _smallest_gap(row: Difference) -> str:
    return f"{decimal(row.evaluation.smallest_gap, 2)} {row.evaluation.unit}"


def _has_diverged(spec: VerdictSpec, row: Difference, side: int) -> bool:
    if row.evaluation.fine_tunes:
        return bool(row.evaluation.diverged_runs(spec, row.items, row.contenders[side]))
    return bool(spec.diverged_pretrainings(row.contenders[side]))


def _undecided(
    spec: VerdictSpec, row: Difference, lead: str, interval: Interval | None, tests: int
) -> Finding:
    needed, reason = _what_would_tell(spec, row, tests)
    if interval and interval.p_value < LEVEL:
        among = (
            f"Among {tests} comparisons"
            if tests > 1
            else "Since seeds may have been added after a first look"
        )
        reason = f"{among}, that can be chance. {reason}"
    more_seeds = _with_seeds(spec, row, needed) if needed else None
    return Finding(row, f"The runs cannot tell. {lead}. {reason}", "", needed, more_seeds)


def _on_clean_items(row: Difference) -> str:
    if not row.percent_in_train:
        return ""
    split = task_of(row.items.name).reported_split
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
    if row.seeds < MIN_SEEDS and row.noise:
        return USUAL_SEEDS, f"The interval assumes the luck of a run; {USUAL_SEEDS} seeds would measure it."
    if row.seeds < MIN_SEEDS:
        return USUAL_SEEDS, f"One seed gives no interval; {USUAL_SEEDS} would."
    if not row.noise:
        return None, "More seeds would not change that."
    noise = row.noise.over_pretrainings() if row.has_one_pretraining else row.noise
    gap, needed = _smallest_gap(row), noise.seeds_needed(row.evaluation.smallest_gap, LEVEL / tests)
    if not needed:
        return None, f"Even {MAX_SEEDS} seeds would not show a gap of {gap} on {row.item_count:,} {items}."
    if row.has_one_pretraining:
        return needed, f"About {needed} pretraining seeds would show a gap of {gap}."
    if needed > row.seeds:
        return needed, f"About {needed} seeds would show a gap of {gap}."
    return None, f"The seeds were enough to show a gap of {gap}."


def _counts_pretrainings(row: Difference) -> bool:
    return counts_pretraining_seeds(row.evaluation, row.contenders[0].rows)


def _with_seeds(spec: VerdictSpec, row: Difference, count: int) -> Config | None:
    if row.has_one_pretraining and row.noise and not all(one.pretraining for one in row.contenders):
        return None
    if _counts_pretrainings(row) or (row.has_one_pretraining and row.noise):
        return spec.keeping_vary({"vary": {"pretraining_seed": extended(spec.vary.pretraining_seed, count)}})
    return {"seeds": extended(spec.seeds, count)}


def extended(seeds: list[int], count: int) -> list[int]:
    """The runs that are there still count."""
    last = max(seeds, default=0)
    return [*seeds, *range(last + 1, last + 1 + count - len(seeds))]


def stated(finding: Finding, subject: str) -> Prose:
    text = f"{subject}: {finding.sentence}" if subject else finding.sentence
    return (text, Code(config_line(finding.remedy))) if finding.remedy else text

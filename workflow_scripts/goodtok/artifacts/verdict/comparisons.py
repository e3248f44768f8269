"""The difference between two contenders on one set of items, and how sure it is."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from goodtok.artifacts.verdict.contenders import BASELINES, Contender, Contest, ContestsSpec
from goodtok.artifacts.verdict.entrants import Race, Twin, is_for_target, races
from goodtok.evaluations.evaluation import Clean, Evaluation, Floor, ItemSet, Result
from goodtok.stats.compute import Gap, compute_gap
from goodtok.stats.uncertainty import LEVEL, Interval, Noise, holm, looks, paired_noise

# The spread of an adapted model's bits per byte over seeds, where it has only one.
ADAPTATION_LUCK = 0.007


class AtTarget(NamedTuple):
    """Cost and quality together."""

    twins: tuple[Twin, Twin]
    gap: Gap
    # The same at the smaller size, if both have such twins.
    smaller: Gap | None = None
    corrected_p: float | None = None


class Difference(NamedTuple):
    contest: Contest
    items: ItemSet
    contenders: tuple[Contender, Contender]
    floor: Floor | None = None
    # Of the contenders that lose too much text to be compared.
    losses: tuple[str, ...] = ()
    seeds: int = 0
    item_count: int = 0
    # The contenders' means over seeds, and the first less the second.
    scores: tuple[float, ...] = ()
    value: float | None = None
    noise: Noise | None = None
    interval: Interval | None = None
    corrected_p: float | None = None
    clean: tuple[Clean, Clean] = (Clean(), Clean())
    # Where the contenders stand in for the target, this decides. All the above is then about quality alone.
    at_target: AtTarget | None = None
    # The same on only the words that the train split lacks, and their share of all. It decides nothing.
    unseen: "Difference | None" = None
    percent_unseen: float | None = None

    @property
    def evaluation(self) -> Evaluation:
        return self.contest.evaluation

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(contender.label for contender in self.contenders)

    @property
    def is_counted(self) -> bool:
        """Whether only counts can judge it, since a side is not trained."""
        return any(contender.is_counted for contender in self.contenders)

    @property
    def has_one_pretraining(self) -> bool:
        """Whether its runs are fine-tunings of twins that might have been pretrained with other luck."""
        first = self.contenders[0]
        return self.evaluation.fine_tunes and len(first.rows) == 1 and first.pair != BASELINES

    @property
    def is_test(self) -> bool:
        return not (self.losses or self.is_counted)

    @property
    def is_significant(self) -> bool:
        return self.corrected_p is not None and self.corrected_p < LEVEL

    @property
    def is_equivalent(self) -> bool:
        """Whether the whole interval lies within the smallest gap of interest."""
        return self.interval is not None and max(map(abs, self.interval[:2])) < self.evaluation.smallest_gap

    @property
    def percent_in_train(self) -> float:
        return max(side.percent_in_train or 0 for side in self.clean)

    @property
    def clean_difference(self) -> float | None:
        first, second = (side.clean_value for side in self.clean)
        return None if first is None or second is None else first - second

    def is_at_floor(self, side: int) -> bool:
        if not (self.floor and self.scores):
            return False
        return self.evaluation.direction * round(self.scores[side] - self.floor.score, 9) <= 0


def comparisons(contest: Contest) -> list[Difference]:
    """Within each pair, all against all. Nothing is measured yet."""
    found = [
        Difference(contest, items, contenders)
        for items in contest.item_sets()
        for contenders in _meetings(contest)
        if all(items.name in one.scored_on for one in contenders)
    ]
    if contest.evaluation.fine_tunes:
        # As in the tables of scores, a model's tasks stay together.
        cells = [(row, task) for one in contest.contenders for row in one.rows for task in one.scored_on]
        found.sort(key=lambda row: cells.index((row.contenders[1].rows[0], row.items.name)))
    return found


def _meetings(contest: Contest) -> Iterator[tuple[Contender, Contender]]:
    for first, second in combinations(contest.contenders, 2):
        if contest.evaluation.fine_tunes and {*first.row_pairs} & {*second.row_pairs} - {None}:
            # Both need runs of one kind: pretrainings, or the fine-tunings of a single one.
            yield first.with_seeds_of(second), second.with_seeds_of(first)
        elif first.pair and first.pair == second.pair:
            yield first, second


def measured(spec: ContestsSpec, rows: list[Difference]) -> list[Difference]:
    """They are one family of tests. Those that are refused for lost text, or only counted, are none."""
    known: dict[object, tuple[Race, Race]] = {}
    rows = [_with_target(spec, row if row.is_counted else _measured(spec, row), known) for row in rows]
    places = [place for place, row in enumerate(rows) if row.is_test]

    def corrected(interval_of: Callable[[Difference], Interval | None]) -> list[float | None]:
        found = ((interval_of(rows[place]), rows[place].seeds) for place in places)
        return holm([interval.p_value * looks(seeds) if interval else None for interval, seeds in found])

    own = corrected(lambda row: row.interval)
    deciding = corrected(lambda row: row.at_target.gap.interval if row.at_target else row.interval)
    for place, of_quality, of_winner in zip(places, own, deciding, strict=True):
        if at_target := rows[place].at_target:
            at_target = at_target._replace(corrected_p=of_winner)
        rows[place] = rows[place]._replace(
            corrected_p=of_quality if at_target else of_winner, at_target=at_target
        )
    return rows


def _with_target(spec: ContestsSpec, row: Difference, known: dict[object, tuple[Race, Race]]) -> Difference:
    first = row.contenders[0]
    if not ((row.scores or row.is_counted) and is_for_target(row.contest, row.items, first)):
        return row
    if (key := (row.items, first.pair)) not in known:
        known[key] = races(spec, row.contest, first)

    def gap_in(race: Race) -> Gap | None:
        twins = race.finished(row.labels)
        return compute_gap(twins[0].entrant, twins[1].entrant, race.slope) if twins else None

    larger, smaller = known[key]
    if row.is_counted:
        return row._replace(at_target=_by_cost(*map(larger.twins.get, row.labels)))
    if not (gap := gap_in(larger)):
        return Difference(row.contest, row.items, row.contenders)
    one, other = larger.finished(row.labels)
    return row._replace(at_target=AtTarget((one, other), gap, gap_in(smaller)))


def _by_cost(one: Twin | None, other: Twin | None) -> AtTarget | None:
    """A snapshot may lack their counts."""
    if not (one and other):
        return None
    return AtTarget((one, other), Gap(math.log(one.cost / other.cost), None, False))


def _measured(spec: ContestsSpec, row: Difference) -> Difference:
    evaluation = row.evaluation
    first, second = (evaluation.result(spec, row.items, contender) for contender in row.contenders)
    if not (first and second):
        return row._replace(floor=evaluation.floor(spec, row.items, row.contenders[0], None))
    if lossy := [result for result in (first, second) if result.losses is not None]:
        return row._replace(losses=tuple(f"{one.contender.label} loses {one.losses}" for one in lossy))
    evaluation.require_same_items(row.items, first, second)
    floor = evaluation.floor(spec, row.items, row.contenders[0], first)
    found = _compared(row._replace(floor=floor), first, second)
    if not (first.unseen and second.unseen):
        return found
    record = first.unseen.records[0]
    unseen = _compared(row._replace(floor=Floor(record["lookup"], "")), first.unseen, second.unseen)
    return found._replace(unseen=unseen, percent_unseen=record["percent"])


def untrained_results(spec: ContestsSpec, row: Difference) -> list[Result | None]:
    """Of each contender's twin without pretraining."""
    twins = (one.without_pretraining(row.items.name) for one in row.contenders)
    return [row.evaluation.result(spec, row.items, twin) if twin else None for twin in twins]


def _compared(row: Difference, first: Result, second: Result) -> Difference:
    sides = [one.as_if_repeated() if row.contest.is_adaptation else one for one in (first, second)]
    value, noise = paired_noise(np.stack(sides[0].runs), np.stack(sides[1].runs), row.evaluation.scale)
    if noise and row.contest.is_adaptation:
        trained = (one for one in row.contenders if one.pretraining)
        noise = noise.with_luck([ADAPTATION_LUCK for one in trained if len(one.rows) == 1])
    if noise and row.has_one_pretraining:
        noise = noise.with_one_pretraining()
    return row._replace(
        seeds=min(len(first.runs), len(second.runs)),
        item_count=len(first.runs[0]),
        scores=(first.value, second.value),
        value=value,
        noise=noise,
        interval=noise.interval(value) if noise else None,
        clean=(first.clean, second.clean),
    )

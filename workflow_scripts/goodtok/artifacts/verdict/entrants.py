"""What is known of the twins that stand in for the target: their cost, their quality and their floor."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goodtok.artifacts.verdict.contenders import Contender, Contest, ContestsSpec
from goodtok.config.target import Target
from goodtok.corpus.counts import COUNTS_FORMAT
from goodtok.errors import InputError
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import ItemSet, Record, Result
from goodtok.files import check_format
from goodtok.stats.compute import Counts, Entrant, slope_of

BITS = MODEL_EVALUATIONS["bits"]


class Twin(NamedTuple):
    contender: Contender
    counts: Record
    # None until a seed has finished, and for one that is only counted.
    result: Result | None
    # Of each held-out document, with its bytes: those of the target's forward pass.
    operations: np.ndarray

    @property
    def cost(self) -> float:
        return float(np.divide(*self.operations.sum(axis=0)))

    @property
    def bytes_per_token(self) -> float:
        tokens, size = np.sum(self.counts["tallies"], axis=0)
        return float(size / tokens)

    @property
    def bigram(self) -> float:
        return self.counts["bigram_bits_per_byte"]

    def beats_by_counts(self, other: "Twin") -> bool:
        return Counts(self.cost, self.bigram).beats(Counts(other.cost, other.bigram))

    @property
    def is_at_floor(self) -> bool:
        return self.result is not None and not self.result.value < self.bigram

    @property
    def entrant(self) -> Entrant:
        assert self.result
        return Entrant(np.stack(self.result.runs), self.operations)


class Race(NamedTuple):
    """The twins of one size, by their larger twins' labels. In a snapshot, some may be missing."""

    twins: dict[str, Twin]
    # The bits per byte that they gain for an e-fold of text.
    slope: float

    def finished(self, labels: Sequence[str]) -> list[Twin]:
        """All of these, or none."""
        found = [twin for label in labels if (twin := self.twins.get(label)) and twin.result]
        return found if len(found) == len(labels) else []


def is_for_target(contest: Contest, items: ItemSet, contender: Contender) -> bool:
    """On their own text, if all of its pair stand in for the target and have read as much."""
    amounts = {one.counts and Path(one.counts).name for one in contest.paired_with(contender)}
    return (
        contest.evaluation is BITS
        and items == ItemSet(items.language, items.language)
        and len(amounts) == 1
        and None not in amounts
    )


def races(spec: ContestsSpec, contest: Contest, contender: Contender) -> tuple[Race, Race]:
    """That of its pair, and that of their smaller twins."""
    pair = {one.label: one for one in contest.paired_with(contender)}
    smaller = {label: twin for label, one in pair.items() if (twin := contest.smaller_twin(one))}
    return _race(spec, pair), _race(spec, smaller)


def _race(spec: ContestsSpec, contenders: dict[str, Contender]) -> Race:
    twins = {label: twin for label, one in contenders.items() if (twin := _twin(spec, one))}
    return Race(twins, slope_of(ends for twin in twins.values() for ends in _ends(spec, twin.contender)))


def _twin(spec: ContestsSpec, contender: Contender) -> Twin | None:
    if not (contender.counts and (counts := spec.read(contender.counts))):
        return None
    check_format(counts.get("format"), COUNTS_FORMAT, Path(contender.counts))
    own = ItemSet(contender.language, contender.language)
    result = None if contender.is_counted else BITS.result(spec, own, contender)
    tallies = np.array(counts["tallies"], dtype=float)
    if result and not np.array_equal(result.runs[0][:, 1], tallies[:, 1]):
        raise InputError(f"{contender.counts} is of other text than the scores; delete it to count again")
    per_token = Target.named(spec.target).operations_per_token(counts["entries"])
    return Twin(contender, counts, result, tallies * [per_token, 1])


def _ends(spec: ContestsSpec, contender: Contender) -> Iterator[list[tuple[float, float]]]:
    for row in () if contender.is_counted else contender.rows:
        branches = (spec.training_record(contender, row) or {}).get("branches")
        if branches and (measured := [point for point in spec.curve(contender, row) if BITS.metric in point]):
            yield [
                (branches[-1]["steps"], branches[-1][BITS.metric]),
                (measured[-1]["step"], measured[-1][BITS.metric]),
            ]

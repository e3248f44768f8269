"""The hours that training has taken: by its attempts, or by the provenance of a result that has none here."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from goodtok.training.attempts import Attempt, ran_on_cpu
from goodtok.training.state import state_name


class Spent(NamedTuple):
    """In hours."""

    gpu: float
    # The part of those in attempts that failed or were killed.
    lost: float
    # On the clock, of the trainings without a GPU.
    cpu: float
    # The number of results that have no record of their attempts.
    untracked: int

    def sentences(self) -> str:
        text = f"Training has taken {amount(self.gpu)} GPU hours"
        if self.lost:
            text += f", {amount(self.lost)} of them in attempts that failed or were killed"
        if self.untracked:
            text += (
                f". Results from a pack or an older release ({self.untracked:,}) count with the time"
                " in their provenance"
            )
        return f"{text}."


def amount(value: float) -> str:
    """Two digits at least, so that a small study's figures are not all 0.0."""
    return f"{value:,.{max(1, 1 - math.floor(math.log10(value))) if value else 1}f}"


def spent(attempts: Iterable[Attempt], provenances: Iterable[dict[str, Any]]) -> Spent:
    gpu, lost, cpu, untracked = 0.0, 0.0, 0.0, 0
    by_state = defaultdict(list)
    for attempt in attempts:
        by_state[attempt.state].append(attempt)
        gpu += attempt.gpu_seconds
        cpu += 0 if attempt.gpus else attempt.seconds
        if attempt.ended == "failed" or not (attempt.ended or attempt.is_alive):
            lost += attempt.gpu_seconds
    # Equal trainings share one result.
    for state, record in {state_name(record): record for record in provenances}.items():
        # An older release may have begun a training that was finished here.
        seconds = max(0, record["seconds"] - sum(attempt.seconds for attempt in by_state[state]))
        if ran_on_cpu(record["device"]):
            cpu += seconds
        elif by_state[state]:
            gpu += seconds * by_state[state][-1].gpus
        else:
            gpu += record.get("gpu_seconds", seconds * record.get("processes", 1))
            untracked += 1
    return Spent(gpu / 3600, lost / 3600, cpu / 3600, untracked)

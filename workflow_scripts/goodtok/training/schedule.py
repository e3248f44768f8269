"""The order of a training's steps, and the learning rate of each. Nothing here imports torch."""

from collections.abc import Sequence
from typing import NamedTuple

from goodtok.config.recipes import Phase


class Leg(NamedTuple):
    """Steps of one phase that follow each other."""

    phase: int
    start: int
    stop: int
    # Those of the run that it belongs to: the phase's own, or a branch's fewer.
    steps: int
    # A branch cools down early, to be measured. Training then goes on from where the branch began.
    is_branch: bool = False


class Schedule:
    def __init__(
        self, phases: Sequence[Phase], cool_down: float | None = None, branches: Sequence[float] = ()
    ) -> None:
        self.phases, self.cool_down, self.legs = phases, cool_down, list[Leg]()
        for number, phase in enumerate(phases):
            done = 0
            for steps in sorted({round(share * phase.steps) for share in branches} - {0, phase.steps}):
                fork = steps - self._cooling(phase, steps)
                self.legs += [Leg(number, done, fork, phase.steps), Leg(number, fork, steps, steps, True)]
                done = fork
            self.legs.append(Leg(number, done, phase.steps, phase.steps))
        # With those of the branches.
        self.total_steps = sum(leg.stop - leg.start for leg in self.legs)

    def position(self, taken: int) -> tuple[Leg, int]:
        """After so many steps in all: the next one's leg, and its number within its phase."""
        for leg in self.legs:
            if taken < leg.stop - leg.start:
                return leg, leg.start + taken
            taken -= leg.stop - leg.start
        raise IndexError("no step is left")

    def rate_factor(self, leg: Leg, step: int) -> float:
        """Linear warm-up from 0, a flat stretch if there is a cool-down, and linear decay to 0."""
        phase = self.phases[leg.phase]
        rising = step / phase.warmup if step < phase.warmup else 1
        return min(rising, (leg.steps - step) / self._cooling(phase, leg.steps))

    def done(self, leg: Leg, step: int) -> int:
        """The steps that the weights have had once this one is taken."""
        return sum(phase.steps for phase in self.phases[: leg.phase]) + step + 1

    def work_left(self, taken: int) -> int:
        """A step counts by its phase's length, since a later phase may have longer and slower ones."""
        work = end = 0
        for leg in self.legs:
            end += (size := leg.stop - leg.start)
            work += min(max(end - taken, 0), size) * self.phases[leg.phase].length
        return work

    def _cooling(self, phase: Phase, steps: int) -> int:
        return max(1, round(self.cool_down * steps) if self.cool_down else steps - phase.warmup)

"""The twins' sizes and steps with which a trial fits its minutes and its text."""

import math
from bisect import bisect
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from goodtok.config.recipes import Architecture, Equal, Phase, Pretraining
from goodtok.corpus.documents import Division
from goodtok.errors import InputError
from goodtok.starters.trial.survey import OBJECTIVE, Contender, scored_bytes
from goodtok.starters.twins import MARGIN, MAX_STEPS, SEEDS, preparing_seconds, sample_bytes, seconds_of_jobs
from goodtok.training.objectives import SAMPLED_BATCHES
from goodtok.training.operations import training_operations
from goodtok.training.pacing import Pace

CURVE_POINTS = 2
# Muon's rates at width 64, which are tried for a share of the steps.
RATES, TRY_FOR = (0.015, 0.03), 0.2
COOL_DOWN, BRANCH = 0.4, 1 / 3
# These twins learn a text by heart sooner than large models do.
PASSES = 2
# The next size is taken only if it can still read so many tokens for each weight of its layers.
TOKENS_PER_WEIGHT = 4
# Smaller twins have half the width and read this share of the text. They may take this share of the steps.
SMALLER_TEXT, SMALLER_PRICE = 0.5, 0.45
MIN_STEPS = 50
# Scoring a token takes this share of the time of training on it.
SCORING_SHARE = 0.5


class Size(NamedTuple):
    layers: int
    width: int
    batch: int
    # In the tokens of a typical contender.
    length: int

    @property
    def architecture(self) -> Architecture:
        shape = {"layers": self.layers, "width": self.width, "feed_forward": 3 * self.width}
        return Architecture.parse(shape | {"heads": max(1, self.width // 64), "dropout": 0, "tied": False})

    @property
    def weights(self) -> int:
        return 13 * self.layers * self.width**2

    @property
    def halved(self) -> "Size":
        return self._replace(width=self.width // 2)

    def recipe(self, steps: int, bytes_per_token: float) -> Pretraining:
        """The best rates fall as models widen, and that of the output layer falls faster."""
        narrowness = 64 / self.width
        return Pretraining(
            objective=OBJECTIVE.name,  # type: ignore[arg-type]
            trains="everything",
            length_in="bytes",
            phases=[Phase(steps=steps, length=round(self.length * bytes_per_token), warmup=steps // 50)],
            batch=self.batch,
            optimizer="muon",
            learning_rate=[float(f"{rate * narrowness**0.25:.2g}") for rate in RATES],
            try_for=TRY_FOR,
            embedding_rate_factor=15,
            output_rate_factor=round(0.75 * narrowness**0.5, 2),
            cool_down=COOL_DOWN,
            branches=[round(BRANCH, 2)],
            mixed_precision=True,
            evaluate_every=math.ceil(steps / CURVE_POINTS),
        )


SIZES = (
    Size(2, 64, 8, 64),
    Size(2, 128, 8, 96),
    Size(3, 192, 16, 128),
    Size(4, 256, 16, 256),
    Size(6, 384, 32, 256),
    Size(8, 512, 32, 512),
    Size(12, 768, 32, 512),
)


class Twins(NamedTuple):
    size: Size
    recipe: Pretraining


class Plan(NamedTuple):
    twins: Twins
    smaller: Twins | None
    seconds: float
    # Read by the models that read most, and by those if the text were no limit.
    text_bytes: float
    wanted_bytes: float


class Planner:
    def __init__(
        self,
        text: Division,
        contenders: list[Contender],
        equal: Equal | None,
        seconds: float,
        pace: Pace,
        counted: int = 0,
    ) -> None:
        """`seconds` are those that are left. So many more tokenizers are `counted`, and get no twins."""
        self.text, self.contenders, self.equal = text, contenders, equal
        self.seconds, self.pace, self.counted = seconds, pace, counted
        self.typical = geometric_mean(one.bytes_per_token for one in contenders)
        self._measured = dict[Size, list[float]]()
        self._entries = [one.trained_entries(min(text.training_bytes, sample_bytes(0))) for one in contenders]

    def best(self) -> Plan:
        chosen = self._at(SIZES[0])
        for size in SIZES[1:]:
            enough = TOKENS_PER_WEIGHT * size.weights * self.typical
            # A larger size reads no more than this one.
            if chosen.text_bytes < enough and not self.pace.on_gpu:
                break
            if PASSES * self.text.training_bytes < enough or (plan := self._at(size)).text_bytes < enough:
                break
            chosen = plan
        return chosen

    def _at(self, size: Size) -> Plan:
        """With smaller twins, unless they would take too much from the others."""
        alone = self._plan({size: 1})
        steps = alone.twins.recipe.phases[0].steps
        if alone.wanted_bytes < MIN_STEPS * alone.text_bytes / steps and size == SIZES[0]:
            lacking = self._seconds({size: 1}, MIN_STEPS) / MARGIN - self.seconds
            raise InputError(
                f"too little time for {SEEDS * len(self.contenders)} models on this machine: raise"
                f" --minutes by at least {math.ceil(lacking / 60 + 0.2)}"
            )
        if self.equal:
            return alone
        both = self._plan({size: 1, size.halved: SMALLER_TEXT})
        is_affordable = both.text_bytes >= (1 - SMALLER_PRICE) * alone.text_bytes
        return both if is_affordable and both.twins.recipe.phases[0].steps >= 2 * MIN_STEPS else alone

    def _plan(self, shares: dict[Size, float]) -> Plan:
        """`shares` are of the largest twins' steps, and those come first."""
        size, *_ = shares
        step_bytes = size.recipe(1, self.typical).amount * max(self._factors(size))
        most = PASSES * self.text.training_bytes / step_bytes
        affordable = bisect(range(1, MAX_STEPS), MARGIN * self.seconds, key=partial(self._seconds, shares))
        steps = max(1, int(min(affordable, most)))
        twins, *smaller = (
            Twins(one, one.recipe(max(1, round(share * steps)), self.typical))
            for one, share in shares.items()
        )
        seconds = self._seconds(shares, steps)
        return Plan(twins, next(iter(smaller), None), seconds, steps * step_bytes, affordable * step_bytes)

    def _seconds(self, shares: dict[Size, float], steps: float) -> float:
        size, *_ = shares
        pace, count = self.pace, len(self.contenders) + self.counted
        read = min(self.text.training_bytes, sample_bytes(steps * size.recipe(1, self.typical).amount))
        runs = np.concatenate([self._runs(one, share * steps) for one, share in shares.items()])
        training = seconds_of_jobs(runs.repeat(SEEDS), pace.jobs_at_once)
        return preparing_seconds(read, count, pace.cores) + training

    def _runs(self, size: Size, steps: float) -> np.ndarray:
        """The seconds of one of each contender's seeds, with its tries and its scoring."""
        recipe, step = size.recipe(1, self.typical), self._step_seconds(size)
        trained = steps * np.array(self._factors(size)) * (recipe.work + len(RATES) * TRY_FOR)
        # Before the first step, after the branch, for the choice of a rate, and twice in each try.
        samples = CURVE_POINTS + 3 + 2 * len(RATES)
        each, heldout = scored_bytes(self.text), self.text.heldout_bytes
        scored = (
            min(heldout, each * len(self.text.sources) if each else heldout) / recipe.amount
            + SAMPLED_BATCHES * samples
        )
        return 2 * self.pace.start_seconds + (trained + SCORING_SHARE * scored) * step

    def _factors(self, size: Size) -> list[float]:
        """On each contender's steps."""
        if self.equal != "compute":
            return [1.0] * len(self.contenders)
        recipe, shape = size.recipe(1000, self.typical), OBJECTIVE.shape(size.architecture)
        operations = [
            sum(training_operations(recipe.in_tokens(one.bytes_per_token), shape, entries))
            for one, entries in zip(self.contenders, self._entries, strict=True)
        ]
        return [operations[0] / own for own in operations]

    def _step_seconds(self, size: Size) -> np.ndarray:
        """Of each contender. Only the smallest and the largest vocabulary are measured."""
        ends = sorted({min(self._entries), max(self._entries)})
        if size not in self._measured:
            recipe = size.recipe(MIN_STEPS, self.typical).in_tokens(self.typical)
            self._measured[size] = [self.pace.step_seconds(size.architecture, recipe, n) for n in ends]
        tokens = np.array([self.typical / one.bytes_per_token for one in self.contenders])
        return np.interp(self._entries, ends, self._measured[size]) * tokens

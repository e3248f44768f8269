"""The models' size and steps with which a trial fits its minutes and its text."""

import math
from typing import NamedTuple

import numpy as np

from goodtok.config.recipes import Architecture, Equal, Phase, Pretraining
from goodtok.corpus.documents import MAX_PASSES, Division
from goodtok.errors import InputError
from goodtok.starters.trial.survey import OBJECTIVE, Contender
from goodtok.training.operations import compute_ratio
from goodtok.training.pacing import Pace

SEEDS, CURVE_POINTS = 3, 4
# The next size is taken only if it can still read so many tokens for each weight of its layers.
TOKENS_PER_WEIGHT = 4
MIN_STEPS = 50
# The share of the time left for training that is planned, since a machine's speed varies.
MARGIN = 0.88
# Seconds for Snakemake and the verdict, and for a tokenizer's jobs, which read so many bytes in a second.
WORKFLOW_SECONDS, TOKENIZER_SECONDS, TOKENIZER_SPEED = 12, 3, 1e6
# Scoring a token takes this share of the time of training on it.
SCORING_SHARE = 0.5


class Size(NamedTuple):
    layers: int
    width: int
    batch: int
    length: int
    learning_rate: float

    @property
    def architecture(self) -> Architecture:
        heads = max(2, self.width // 64)
        return Architecture(
            layers=self.layers, width=self.width, heads=heads, feed_forward=3 * self.width, dropout=0
        )

    @property
    def weights(self) -> int:
        return 13 * self.layers * self.width**2

    def recipe(self, steps: int) -> Pretraining:
        return Pretraining(
            objective=OBJECTIVE.name,  # type: ignore[arg-type]
            trains="everything",
            phases=[Phase(steps=steps, length=self.length, warmup=steps // 5)],
            batch=self.batch,
            learning_rate=self.learning_rate,
            weight_decay=0.1,
            mixed_precision=True,
            evaluate_every=math.ceil(steps / CURVE_POINTS),
        )


SIZES = (
    Size(2, 64, 8, 128, 6e-3),
    Size(2, 128, 8, 128, 4e-3),
    Size(3, 192, 16, 128, 2e-3),
    Size(4, 256, 16, 256, 1.5e-3),
    Size(6, 384, 32, 256, 1e-3),
    Size(8, 512, 32, 512, 8e-4),
    Size(12, 768, 32, 512, 6e-4),
)


class Plan(NamedTuple):
    size: Size
    # Of the first tokenizer's models.
    steps: int
    seconds: float
    # Read by the models that read most, and by those if the text were no limit.
    text_bytes: float
    wanted_bytes: float


def choose_plan(
    text: Division, contenders: list[Contender], equal: Equal, seconds: float, pace: Pace
) -> Plan:
    """`seconds` are those that are left."""
    chosen = _plan_for(SIZES[0], text, contenders, equal, seconds, pace)
    most_tokens = MAX_PASSES * text.training_bytes / contenders[0].bytes_per_token
    for size in SIZES[1:]:
        if most_tokens < TOKENS_PER_WEIGHT * size.weights:
            break
        plan = _plan_for(size, text, contenders, equal, seconds, pace)
        if plan.steps * size.batch * size.length < TOKENS_PER_WEIGHT * size.weights:
            break
        chosen = plan
    return chosen


def _plan_for(
    size: Size, text: Division, contenders: list[Contender], equal: Equal, seconds: float, pace: Pace
) -> Plan:
    recipe, first, tokens = size.recipe(MIN_STEPS), contenders[0], size.batch * size.length
    step_seconds = _step_seconds(size, [one.entries for one in contenders], pace)
    bytes_per_token = np.array([one.bytes_per_token for one in contenders])
    factors = [
        first.bytes_per_token / one.bytes_per_token
        if equal == "text"
        else compute_ratio(recipe, OBJECTIVE.shape(size.architecture), one.entries, first.entries)
        for one in contenders
    ]
    # Models run side by side, and the last round may leave cores idle.
    rounds = math.ceil(SEEDS * len(contenders) / pace.jobs_at_once)
    per_step = rounds * np.mean(factors * step_seconds)
    bytes_per_step = tokens * max(factors * bytes_per_token)
    scoring = np.mean(text.heldout_bytes / bytes_per_token / tokens * step_seconds)
    read = min(text.training_bytes, sample_bytes(seconds / per_step * bytes_per_step))
    fixed = (
        WORKFLOW_SECONDS
        + (TOKENIZER_SECONDS + read / TOKENIZER_SPEED) * math.ceil(len(contenders) / pace.cores)
        + rounds * (2 * pace.start_seconds + SCORING_SHARE * scoring)
    )
    affordable = MARGIN * (seconds - fixed) / per_step
    if affordable * min(factors) < MIN_STEPS and size == SIZES[0]:
        lacking = fixed + MIN_STEPS / min(factors) * per_step / MARGIN - seconds
        raise InputError(
            f"too little time for {SEEDS * len(contenders)} models on this machine: raise --minutes by at"
            f" least {math.ceil(lacking / 60 + 0.2)}"
        )
    steps = max(1, int(min(affordable, MAX_PASSES * text.training_bytes / bytes_per_step)))
    return Plan(size, steps, fixed + steps * per_step, steps * bytes_per_step, affordable * bytes_per_step)


def _step_seconds(size: Size, vocabularies: list[int], pace: Pace) -> np.ndarray:
    """For each vocabulary's size. Only the smallest and the largest are measured."""
    ends = sorted({min(vocabularies), max(vocabularies)})
    measured = [pace.step_seconds(size.architecture, size.recipe(MIN_STEPS), entries) for entries in ends]
    return np.interp(vocabularies, ends, measured)


def sample_bytes(text_bytes: float) -> int:
    """How much of a large text a trial needs, if its models read this much."""
    return int(round(max(1.2 * text_bytes, 5e6), -6))

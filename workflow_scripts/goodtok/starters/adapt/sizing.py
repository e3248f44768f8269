"""The recipe with which an adaptation and its control fit the minutes, the memory and the text."""

import math
from typing import TYPE_CHECKING, NamedTuple

from goodtok.config.recipes import Compute, Phase, Pretraining
from goodtok.corpus.cuts import CUT_BYTES, fitting_bytes
from goodtok.errors import InputError
from goodtok.starters.twins import MARGIN
from goodtok.training.objectives import SAMPLED_BATCHES
from goodtok.training.prompts import (
    CHAT_TOKENS_AT_ONCE,
    PROMPTS,
    SAMPLE_TOKENS,
    SAMPLES_AT_ONCE,
    chat_rounds,
)

if TYPE_CHECKING:
    from goodtok.training.original import Original, Speed

START = "fvt"
NEW_ROWS_FIRST, COOL_DOWN, OWN_CHATS = 0.2, 0.5, 0.05
# Of LoRA and of all weights.
RATES = {"lora": 1e-3, "everything": 5e-5}
# A batch, and its length, by whether there is a GPU.
BATCHES = {False: (4, 256), True: (16, 1024)}
# All weights are trained only on so many tokens for each, since LoRA is cheaper and forgets less.
TOKENS_PER_WEIGHT = 0.25
PASSES, MIN_STEPS = 2, 20
# Scoring may take this share of the minutes, with between so many bytes of each source.
SCORING_SHARE, SCORED_BYTES = 0.08, (30_000, 500_000)
# Timing the training may take this share of the minutes, between so many seconds.
TIMING_SHARE, TIMING_SECONDS = 0.01, (1, 40)
# All the short jobs, and the starts of the long ones.
WORKFLOW_SECONDS = 70
# A guess at the tokens that a model generates, for its timing and for each answer.
GENERATED = 100 + 50 * len(PROMPTS)
# The model's own outputs may take this share of the minutes, in between so many rounds.
WRITING_SHARE, WRITING_ROUNDS = 0.04, (2, 200)


class Plan(NamedTuple):
    recipe: Pretraining
    compute: Compute
    scored_bytes: int
    cut_bytes: int
    # Of sampling the model's own outputs.
    rounds: int
    training_seconds: float
    seconds: float

    def within(self, tokens: float) -> "Plan":
        """With no more steps than these tokens allow."""
        steps = self.recipe.phases[0].steps
        fewer = min(steps, max(MIN_STEPS, int(steps * tokens / self.recipe.amount)))
        saved = self.training_seconds * (1 - fewer / steps)
        return self._replace(
            recipe=_with_steps(self.recipe, fewer),
            training_seconds=self.training_seconds - saved,
            seconds=self.seconds - 2 * saved,
        )


def _with_steps(recipe: Pretraining, steps: int) -> Pretraining:
    phase = Phase(steps=steps, length=recipe.longest, warmup=steps // 20)
    return recipe.changed({"phases": [phase], "evaluate_every": steps})


class Planner:
    def __init__(self, original: "Original", cores: int) -> None:
        """It refuses what cannot fit."""
        self.original, self.cores = original, cores
        self.batch, length = BATCHES[original.on_gpu]
        self.length = int(min(length, original.context))
        original.require_room(original.memory(self.recipe("lora"), self.length))

    def recipe(self, trains: str) -> Pretraining:
        return Pretraining.parse(
            {
                "objective": "causal",
                "trains": trains,
                "new_embeddings": START,
                "new_rows_first": NEW_ROWS_FIRST,
                "own_chats": OWN_CHATS if self.original.chats else None,
                "phases": [{"steps": 1000, "length": self.length}],
                "batch": self.batch,
                "learning_rate": RATES[trains],
                "cool_down": COOL_DOWN,
                "mixed_precision": "everywhere",
            }
        )

    def compute(self, recipe: Pretraining) -> Compute | None:
        """With the largest pass that fits, if any does."""
        free, rows = self.original.free_memory(), range(self.batch, 0, -1)
        fitting = (
            n
            for n in rows
            if self.original.memory(recipe, n * self.length) <= free * (MARGIN if n > 1 else 1)
        )
        found = next(fitting, 0) * self.length
        return Compute(training_threads=self.cores, tokens_per_pass=found) if found else None

    def best(
        self, seconds: float, tokens_per_byte: float, text: list[str], text_tokens: float, writes: bool
    ) -> Plan:
        """`tokens_per_byte` is the old tokenizer's, summed over the sources. It `writes` its own outputs."""
        recipe = self.recipe("lora")
        compute = self.compute(recipe)
        assert compute
        whole = self.compute(everything := self.recipe("everything"))
        timing = _between(TIMING_SHARE * seconds, TIMING_SECONDS)
        speed, seconds = self.original.speed(recipe, compute, text, timing), seconds - timing
        plan = self._filled(recipe, compute, speed, seconds, tokens_per_byte, writes)
        # The backward pass of frozen weights takes half as long.
        slower = speed._replace(training=speed.training * 2 / 3)
        tokens = min(plan.recipe.amount * 2 / 3, PASSES * text_tokens)
        if (
            whole
            and tokens >= TOKENS_PER_WEIGHT * self.original.weights
            and tokens >= MIN_STEPS * self.batch * self.length
        ):
            return self._filled(everything, whole, slower, seconds, tokens_per_byte, writes)
        return plan

    def _filled(
        self,
        recipe: Pretraining,
        compute: Compute,
        speed: "Speed",
        seconds: float,
        tokens_per_byte: float,
        writes: bool,
    ) -> Plan:
        per_byte, step = 3 * tokens_per_byte / speed.scoring, self.batch * self.length / speed.training
        scored = int(round(_between(SCORING_SHARE * seconds / per_byte, SCORED_BYTES), -3))
        per_round = SAMPLE_TOKENS * (1 / speed.generating + SAMPLES_AT_ONCE / speed.training)
        at_once = min(SAMPLES_AT_ONCE * self.length, CHAT_TOKENS_AT_ONCE)
        per_chat_round = self.length / speed.generating + at_once / speed.training
        chats = chat_rounds((recipe.own_chats or 0) * speed.training * max(1, seconds) / 2)
        rounds = int(_between(WRITING_SHARE * seconds / per_round, WRITING_ROUNDS)) if writes else 0
        # Each training measures its curve two or three times, on stretches that fill about half a block.
        curves = 5 * SAMPLED_BATCHES * step / 4
        fixed = (
            WORKFLOW_SECONDS
            + scored * per_byte
            + 3 * GENERATED / speed.generating
            + rounds * per_round
            + 2 * chats * per_chat_round
            + curves
        )
        if (steps := int(MARGIN * (seconds - fixed) / 2 / step)) < MIN_STEPS:
            # Scoring and writing grow with the minutes.
            lacking = (fixed + 2 * MIN_STEPS * step / MARGIN - seconds) / (1 - SCORING_SHARE - WRITING_SHARE)
            raise InputError(
                "too little time for this model on this machine: raise --minutes by at least"
                f" {math.ceil(lacking / 60 + 0.2)}"
            )
        cut = min(CUT_BYTES, fitting_bytes(int(min(self.original.context, 2 * CUT_BYTES))))
        return Plan(
            _with_steps(recipe, steps), compute, scored, cut, rounds, steps * step, fixed + 2 * steps * step
        )


def _between(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])

"""The encoders' size, steps, seeds and tasks with which a study fits its minutes and its text."""

import math
from bisect import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from goodtok.config.catalog import HELDOUT_BYTES
from goodtok.config.recipes import Architecture, Phase, Pretraining
from goodtok.corpus.documents import MAX_PASSES
from goodtok.errors import InputError
from goodtok.starters.init.survey import Contender, Text, Treebank
from goodtok.starters.twins import MARGIN, MAX_STEPS, SEEDS, preparing_seconds, sample_bytes, seconds_of_jobs
from goodtok.training.pacing import Pace

LENGTH, SAMPLED_ENTRIES = 128, 1024
# Each pass over the text masks other tokens.
PASSES = 16
# Of a large text, the study keeps so many times what it reads: for its tokenizers, and for a larger budget.
SPARE_TEXT = 3
# The next size is taken only if it can still read so many tokens for each weight of its layers.
TOKENS_PER_WEIGHT = 4
# Below the first, one longer pretraining is better than several. Below the second, there is no study.
USEFUL_STEPS, MIN_STEPS = 600, 100
# Parsing may take this share of the pretraining's steps.
PARSING_PRICE = 0.35
# The rate is that of width 128. A small treebank is not read more often than the epochs say.
FINETUNING_BATCH, FINETUNING_STEPS, MAX_EPOCHS, FINETUNING_RATE = 16, 550, 40, 0.004
DEV_SCORINGS = 3
FEW_HELDOUT_BYTES = 100_000
# In tokens of pretraining: a token that is only predicted, and the parser's head for a word and one layer.
PREDICTION_COST, PARSER_COST = 0.35, 4
# Sentences are read at so many bytes a second, from a text that is sampled and from the sample.
READING_SPEED, SEGMENTING_SPEED = 10e6, 2e6
SCORING_SECONDS = 2


class Size(NamedTuple):
    layers: int
    width: int
    batch: int

    @property
    def architecture(self) -> Architecture:
        shape = {"layers": self.layers, "width": self.width, "heads": self.width // 32}
        rest = {"family": "modernbert", "feed_forward": 2 * self.width, "positions": LENGTH, "dropout": 0}
        return Architecture.parse(shape | rest)

    @property
    def weights(self) -> int:
        return 10 * self.layers * self.width**2

    def recipe(self, steps: int) -> Pretraining:
        return Pretraining(
            trains="everything",
            phases=[Phase(steps=steps, length=LENGTH, warmup=steps // 50)],
            batch=self.batch,
            mask_rate=0.25,
            sampled_entries=SAMPLED_ENTRIES,
            optimizer="muon",
            learning_rate=0.01,
            cool_down=0.4,
            mixed_precision=True,
            # The rivals' steps are scaled, and all are measured at their end anyway.
            evaluate_every=steps,
        )


SIZES = (
    Size(2, 64, 16),
    Size(3, 128, 16),
    Size(4, 192, 16),
    Size(4, 256, 32),
    Size(6, 384, 64),
    Size(8, 512, 128),
)


class Plan(NamedTuple):
    size: Size
    # Each twin has either so many pretrainings, or one with so many fine-tunings.
    pretrainings: int
    tasks: tuple[str, ...]
    # Those of the first contender. The others read as much text.
    steps: int = 0

    @property
    def seeds(self) -> int:
        return SEEDS // self.pretrainings


class Planner:
    def __init__(
        self, text: Text, treebank: Treebank, contenders: list[Contender], seconds: float, pace: Pace
    ) -> None:
        """`seconds` are those that are left."""
        self.text, self.treebank, self.contenders = text, treebank, contenders
        self.seconds_left, self.pace = seconds, pace
        self._measured = dict[Size, float]()
        self._words = {split: len(treebank.words(split)) for split in treebank.splits}
        self.steps_per_epoch = math.ceil(len(treebank.splits["train"]) / FINETUNING_BATCH)
        self.epochs = min(MAX_EPOCHS, max(1, round(FINETUNING_STEPS / self.steps_per_epoch)))
        # A stated size is held out in whole documents, and the default is cut to fit.
        is_fine = text.longest_document <= FEW_HELDOUT_BYTES <= text.size / 10
        self.heldout_bytes = FEW_HELDOUT_BYTES if is_fine else None

    def best(self) -> Plan:
        chosen = self._filled(Plan(SIZES[0], SEEDS, ("pos",)))
        if self._affordable(chosen) < min(USEFUL_STEPS, self._most_steps(chosen.size)):
            once = self._filled(chosen._replace(pretrainings=1))
            chosen = once if once.steps >= 2 * chosen.steps else chosen
        if self._affordable(chosen) < (fewest := min(MIN_STEPS, self._most_steps(chosen.size))):
            needed = min(self.seconds(chosen._replace(pretrainings=n, steps=fewest)) for n in (1, SEEDS))
            lacking = math.ceil((needed / MARGIN - self.seconds_left) / 60 + 0.2)
            raise InputError(
                f"too little time for these models on this machine: raise --minutes by at least {lacking}"
            )
        for size in SIZES[1:]:
            # On a CPU, a larger size reads no more than this one.
            if not (self.pace.on_gpu or self._suits(size, chosen)):
                break
            if not self._suits(size, larger := self._filled(chosen._replace(size=size))):
                break
            chosen = larger
        parsing = self._filled(chosen._replace(tasks=("pos", "udp")))
        is_affordable = parsing.steps >= (1 - PARSING_PRICE) * chosen.steps
        return parsing if self.treebank.has_trees and is_affordable else chosen

    def finetuning(self, size: Size) -> dict[str, Any]:
        rate = float(f"{FINETUNING_RATE * min(1, 128 / size.width):.2g}")
        every = math.ceil(self.epochs * self.steps_per_epoch / DEV_SCORINGS)
        return {
            "learning_rate": rate,
            "batch": FINETUNING_BATCH,
            "length": LENGTH,
            "epochs": self.epochs,
            "evaluate_every": every,
        }

    def read_bytes(self, plan: Plan) -> float:
        return plan.steps * plan.size.batch * LENGTH / self.contenders[0].tokens_per_byte

    def sample_bytes(self, plan: Plan) -> int | None:
        return size if (size := sample_bytes(SPARE_TEXT * self.read_bytes(plan))) < self.text.size else None

    def seconds(self, plan: Plan) -> float:
        pace, kept = self.pace, self.sample_bytes(plan) or self.text.size
        preparing = preparing_seconds(kept, len(self.contenders), pace.cores)
        preparing += self.text.size / READING_SPEED + kept / SEGMENTING_SPEED
        return preparing + seconds_of_jobs(np.fromiter(self._jobs(plan), float), pace.jobs_at_once)

    def _suits(self, size: Size, plan: Plan) -> bool:
        """Whether the plan reads enough new text for a model of this size."""
        fresh = min(self.read_bytes(plan), MAX_PASSES * self.text.size)
        return fresh * self.contenders[0].tokens_per_byte >= TOKENS_PER_WEIGHT * size.weights

    def _filled(self, plan: Plan) -> Plan:
        return plan._replace(steps=min(self._affordable(plan), self._most_steps(plan.size)))

    def _affordable(self, plan: Plan) -> int:
        steps = range(1, MAX_STEPS)
        return bisect(steps, MARGIN * self.seconds_left, key=lambda n: self.seconds(plan._replace(steps=n)))

    def _most_steps(self, size: Size) -> int:
        return math.ceil(PASSES * self.text.size / self.read_bytes(Plan(size, 1, (), 1)))

    def _jobs(self, plan: Plan) -> Iterator[float]:
        """The seconds of each training."""
        token, start = self._step_seconds(plan.size) / (plan.size.batch * LENGTH), self.pace.start_seconds
        heldout = self.heldout_bytes or min(HELDOUT_BYTES, self.text.size / 10)
        for one in self.contenders:
            # The held-out text is scored twice, over the whole vocabulary.
            tokens = (self.read_bytes(plan) + 1.5 * heldout) * one.tokens_per_byte
            yield from [start + tokens * token] * plan.pretrainings
            for task in plan.tasks:
                # With those of the twin that is not pretrained.
                runs = SEEDS + plan.seeds
                yield from [start + SCORING_SECONDS + self._run_seconds(plan.size, one, task, token)] * runs

    def _run_seconds(self, size: Size, one: Contender, task: str, token: float) -> float:
        per_word = one.fertility + (PARSER_COST / size.layers if task == "udp" else 0)
        predicted = (DEV_SCORINGS + 1) * self._words["dev"] + self._words["test"]
        seconds = (self.epochs * self._words["train"] + PREDICTION_COST * predicted) * per_word * token
        # A GPU takes as long for a small batch as for one of pretraining.
        return self.epochs * self.steps_per_epoch * self._step_seconds(size) if self.pace.on_gpu else seconds

    def _step_seconds(self, size: Size) -> float:
        if size not in self._measured:
            entries = max(one.entries for one in self.contenders)
            self._measured[size] = self.pace.step_seconds(size.architecture, size.recipe(MIN_STEPS), entries)
        return self._measured[size]

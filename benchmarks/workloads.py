"""Training and prediction as goodtok does them. baselines.py gives the same work to the Trainer."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode, sdpa_flop_count

from goodtok.config.recipes import Architecture, Compute, Finetuning, Phase, Pretraining
from goodtok.models import compiling
from goodtok.models.loading import load_encoder, new_masked_lm
from goodtok.starters.trial.sizing import Size
from goodtok.tasks import TASKS
from goodtok.tasks.heads.base import Item
from goodtok.tasks.records import Example
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.autotune.synthetic import ENDLESS, made_up_pretraining
from goodtok.training.device import choose_device, describe, precision
from goodtok.training.loop import Training
from goodtok.training.objectives.blocks import LanguageModelling
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.task_learner import TaskLearner
from race import Clock

Batch = list[Item]


@dataclass(frozen=True)
class Tuning:
    task: str
    examples: list[Example]
    tokenizer: Path
    encoder: Path
    recipe: Finetuning
    steps: int = 1  # In a round.

    def objective(self, compute: Compute) -> TaskLearner:
        splits = {"train": self.examples, "dev": self.examples}
        bert, tokenizer = load_encoder(self.encoder), load_tokenizer(self.tokenizer)
        return TaskLearner(TASKS[self.task], splits, bert, tokenizer, self.recipe, 1, compute)

    def epoch(self, objective: TaskLearner) -> list[Batch]:
        return [objective.batch(step) for step in range(objective.steps_per_epoch)]

    def typical(self, batches: list[Batch]) -> list[Batch]:
        """A round that stands for them all: from each of its ranges of size, the batch nearest the mean."""
        ordered, chosen = sorted(batches, key=_tokens), []
        for step in range(self.steps):
            start, end = (len(ordered) * place // self.steps for place in (step, step + 1))
            alike = ordered[start : max(end, start + 1)]
            sizes = np.array(list(map(_tokens, alike)))
            chosen.append(alike[np.abs(sizes - sizes.mean()).argmin()])
        return chosen

    def dev_items(self, objective: TaskLearner) -> list[Item]:
        """Whole batches of the sorted split, so that they need the padding that the whole split would."""
        items, size = sorted(objective.items["dev"], key=lambda item: item.tokens), self.recipe.batch
        batches = [items[start : start + size] for start in range(0, len(items) - size + 1, size)]
        return [item for batch in self.typical(batches) for item in batch]


def _tokens(batch: Batch) -> int:
    return sum(item.tokens for item in batch)


@dataclass(frozen=True)
class Modelling:
    architecture: Architecture
    tokenizer: Path
    tokens: Path
    recipe: Pretraining
    steps: int = 1

    def objective(self, compute: Compute) -> MaskedLanguageModelling:
        tokenizer = load_tokenizer(self.tokenizer)
        model = new_masked_lm(self.architecture, tokenizer).to(choose_device())
        return MaskedLanguageModelling(model, tokenizer, self.tokens, self.recipe, compute)


@dataclass(frozen=True)
class CausalModelling:
    architecture: Architecture
    entries: int
    # For its made-up tokens.
    folder: Path
    recipe: Pretraining
    steps: int = 1

    def objective(self, compute: Compute) -> LanguageModelling:
        own = self.folder / str(os.getpid())
        return made_up_pretraining(self.architecture, self.recipe, self.entries, compute, own)


Work = Tuning | Modelling | CausalModelling


def causal_modelling(folder: Path, size: Size, entries: int, steps: int) -> CausalModelling:
    """With AdamW, as the Trainer has, so that a step is the same work on both sides."""
    recipe = pretraining_recipe("everything", size.batch, size.length).changed({"objective": "causal"})
    return CausalModelling(size.architecture.changed({"tied": True}), entries, folder, recipe, steps)


def on_gpu() -> bool:
    return torch.cuda.is_available()


def device_name() -> str:
    return describe(choose_device())


def round_steps(on_cpu: int) -> int:
    return 20 if on_gpu() else on_cpu


def pos_recipe(batch: int = 32, **changes: Any) -> Finetuning:
    recipe = Finetuning(learning_rate=3e-5, batch=batch, length=256, epochs=1000, mixed_precision=True)
    return recipe.changed(changes)


def pretraining_recipe(trains: Any, batch: int, length: int) -> Pretraining:
    phases = [Phase(steps=ENDLESS, length=length, warmup=10_000)]
    return Pretraining(
        learning_rate=1e-4, weight_decay=0.01, batch=batch, mixed_precision=True, phases=phases, trains=trains
    )


def train(work: Work, compute: Compute, clock: Clock) -> None:
    objective: Any = work.objective(compute)
    if isinstance(work, Tuning):
        batches = work.typical(work.epoch(objective))
        objective.batch = lambda step: batches[step % len(batches)]
    training = Training(objective, work.recipe, 1, choose_device())
    flops = _count_flops(training.take_step) / training.tokens
    # Counting ran uncompiled, and CUDA graphs first replay a shape at its third step.
    for _ in range(3 * work.steps if on_gpu() else work.steps - 1):
        training.take_step()
    if compiling.failures:
        raise RuntimeError(f"this side would be timed uncompiled, after {compiling.failures[0]}")
    clock.lap(flops_per_unit=flops)
    while True:
        before = training.tokens
        for _ in range(work.steps):
            training.take_step()
        clock.lap(units=training.tokens - before)


def predict(work: Tuning, clock: Clock) -> None:
    objective, device = work.objective(Compute()), choose_device()
    objective.model.to(device).eval()
    objective.items["dev"] = work.dev_items(objective)
    tokens = _tokens(objective.items["dev"])
    with torch.no_grad(), precision(device, work.recipe.mixed_precision):
        clock.lap(flops_per_unit=_count_flops(lambda: objective.predict("dev")) / tokens)
        while True:
            objective.predict("dev")
            clock.lap(units=tokens)


def matmul_rate() -> float:
    """Operations a second in the best of 20 large products, in the precision that training uses here."""
    device = choose_device()
    size, kind = (8192, torch.bfloat16) if device.type == "cuda" else (2048, torch.float32)
    matrix, seconds = torch.randn(size, size, device=device, dtype=kind), []
    for _ in range(20):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * size**3 / min(seconds)


def _count_flops(work: Callable[[], object]) -> int:
    cpu_attention = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
    formulas = {cpu_attention: lambda *shapes, **_: sdpa_flop_count(*shapes[:3])}
    with (
        torch.compiler.set_stance("force_eager"),
        FlopCounterMode(display=False, custom_mapping=formulas) as counter,
    ):
        work()
    return counter.get_total_flops()

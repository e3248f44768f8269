"""Causal modelling that spares what a model knew: first its new rows alone, and then LoRA or all weights."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers.pytorch_utils import Conv1D

from goodtok.config.recipes import Compute, Phase
from goodtok.errors import InputError
from goodtok.models.causal import context_of, load_causal_lm
from goodtok.models.new_rows import NewRows
from goodtok.models.next_token import summed_loss
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.training.distillation import Distillation, or_distilling
from goodtok.training.jobs import PretrainingJob
from goodtok.training.objectives.causal import CausalLanguageModelling, starting_tokenizer
from goodtok.training.operations import operations, shape_of_config, training_operations
from goodtok.training.own_chats import Replay, write_chats
from goodtok.training.team import Team

# Of the new rows' steps, one in so many warms up.
WARMUP_ONE_IN = 20


class Adapting(CausalLanguageModelling):
    """With a recipe that asks for none of this, it does what its base does."""

    new_rows: NewRows | None = None
    distillation: Distillation | None = None
    lora: Any = None
    replay: Replay | None = None
    _trained: dict[str, Tensor] | None = None

    @classmethod
    def for_job(cls, job: PretrainingJob, compute: Compute, device: torch.device, team: Team) -> Self:
        if not job.recipe.own_chats:
            return super().for_job(job, compute, device, team)
        if not job.start:
            raise InputError("own_chats is for a model that starts from trained weights")
        # The writer is gone before the learner loads.
        chats = list(write_chats(load_causal_lm(job.start).to(device), starting_tokenizer(job), job.recipe))
        learner = super().for_job(job, compute, device, team)
        learner.replay = Replay(chats, learner.tokenizer, job.recipe)
        return learner

    def _prepare(self, old: CausalTokenizer | None) -> None:
        recipe, model, new = self.recipe, self.model, self.tokenizer
        if not recipe.sets_new_rows_apart:
            return
        if not old:
            raise InputError("lora and new_rows_first are for a model that starts from trained weights")
        ids = [number for number, entry in enumerate(new.entries) if entry not in old.ids]
        self.new_rows = NewRows(model, ids) if ids else None
        if recipe.trains == "lora":
            from peft import LoraConfig, get_peft_model

            is_transposed = any(isinstance(module, Conv1D) for module in model.modules())
            settings = LoraConfig(
                r=recipe.lora_rank,
                lora_alpha=recipe.lora_rank,
                target_modules="all-linear",
                fan_in_fan_out=is_transposed,
            )
            self.lora = get_peft_model(model, settings)  # It changes `model` itself.
        if not self.new_rows:
            return
        model.new_rows = self.new_rows
        if recipe.new_embeddings == "distillation":
            self.distillation = Distillation(new, old, self.tokens, recipe.seed, context_of(model))
        if share := recipe.new_rows_share:
            self.phases = [self._new_rows_phase(share), *recipe.scaled(1 - share).phases]

    def _new_rows_phase(self, share: float) -> Phase:
        """It takes that share of the recipe's operations, so twins with and without it get as many."""
        recipe, entries = self.recipe, len(self.tokenizer)
        shape, length = shape_of_config(self.model.config.to_dict(), "the model"), recipe.phases[0].length
        read = self.distillation.length if self.distillation else length
        one_step = recipe.model_copy(update={"trains": "lora", "phases": [Phase(steps=1, length=read)]})
        per_token = sum(training_operations(one_step, shape, entries)) / one_step.amount
        if self.distillation:
            more = self.distillation.old_tokens_per_token
            per_token += more * operations(shape, more * read)
        tokens = share * sum(training_operations(recipe, shape, entries)) / per_token
        steps = max(1, round(tokens / recipe.batch / length))
        return Phase(steps=steps, length=length, warmup=steps // WARMUP_ONE_IN)

    def _is_for_new_rows(self, phase: int) -> bool:
        return phase < len(self.phases) - len(self.recipe.phases)

    def _chosen_weights(self, reached: set[Tensor]) -> set[Tensor]:
        chosen = super()._chosen_weights(reached)
        if self.lora:
            chosen &= {weight for name, weight in self.model.named_parameters() if ".lora_" in name}
        chosen |= set(self.new_rows.parameters() if self.new_rows else ())
        self._trained = {name: weight for name, weight in self.model.named_parameters() if weight in chosen}
        return chosen

    def trained_weights(self) -> dict[str, Tensor]:
        """In any phase."""
        return self._trained or super().trained_weights()

    def _loss(self) -> Callable[..., Tensor]:
        # The fused loss reads the output layer's table itself, and always finds its gradient.
        if self.new_rows or self.lora:
            return or_distilling(self.speedups.block_loss(summed_loss))
        return super()._loss()

    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        if self.new_rows:
            for name, weight in self.trained_weights().items():
                weight.requires_grad_(name.startswith("new_rows.") or not self._is_for_new_rows(phase))
        return super().losses(phase, step)

    def _batch(self, phase: int, step: int) -> np.ndarray:
        if self.replay and not self._is_for_new_rows(phase):
            return self.replay.mixed_into(super()._batch(phase, step), step)
        if not (self.distillation and self._is_for_new_rows(phase)):
            return super()._batch(phase, step)
        passages = self.recipe.batch * max(1, round(self.phases[phase].length / self.distillation.length))
        return self.distillation.batch(step, passages)

    def _beside(self, phase: int, inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        return (
            self.distillation.in_old_cuts(inputs)
            if self.distillation and self._is_for_new_rows(phase)
            else ()
        )

    def save(self, folder: Path) -> None:
        """As plain weights."""
        if self.new_rows:
            self.new_rows.write_back()
            del self.model.new_rows
        if self.lora:
            self.lora.merge_and_unload()
        super().save(folder)

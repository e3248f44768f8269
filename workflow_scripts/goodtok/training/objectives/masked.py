"""Masked language modelling, from scratch or on new embeddings."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from transformers import PreTrainedModel

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.shards import open_blocks
from goodtok.encoder.adapters import adapters_of, add_adapter, new_adapter
from goodtok.encoder.embeddings import swap_embeddings
from goodtok.encoder.families import has_bert_layers
from goodtok.encoder.forward import encode, masked_lm_logits
from goodtok.encoder.loading import check_fit, load_masked_lm, new_masked_lm
from goodtok.encoder.packing import pack_blocks, to_device
from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.device import seed_torch
from goodtok.training.jobs import PretrainingJob
from goodtok.training.loop import Objective
from goodtok.training.masking import NOT_CHOSEN, MaskedBatch, Masker
from goodtok.training.speedups import Speedups
from goodtok.training.streams import Stream
from goodtok.training.team import ALONE, Team


def summed_loss(
    model: PreTrainedModel, inputs: Tensor, places: Tensor, labels: Tensor, *, multiple: int = 1
) -> Tensor:
    """The head, whose decoder is as large as the vocabulary, sees only the chosen `places`."""
    if has_bert_layers(model.config):
        logits = masked_lm_logits(model, encode(model.base_model, pack_blocks(inputs), places), multiple)
    else:
        logits = model(input_ids=inputs).logits.flatten(0, 1).index_select(0, places)
    return nn.functional.cross_entropy(logits.float(), labels, ignore_index=NOT_CHOSEN, reduction="sum")


class LossModule(nn.Module):
    """DistributedDataParallel needs the whole pass to be a module's `forward`."""

    def __init__(self, model: PreTrainedModel, loss: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.loss(self.model, *tensors)


class MaskedLanguageModelling(Objective):
    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: Tokenizer,
        tokens: Path,
        recipe: Pretraining,
        compute: Compute,
        team: Team = ALONE,
    ) -> None:
        if recipe.batch < team.size:
            raise InputError(f"{team.size} processes cannot share a batch of {recipe.batch}")
        bert = model.base_model
        check_fit(bert, tokenizer, max(phase.length for phase in recipe.phases))
        self.model, self.recipe, self.compute, self.team = model, recipe, compute, team
        self.phases, self.evaluate_every, self.memory = recipe.phases, recipe.evaluate_every, {}
        self.masker = Masker(tokenizer, recipe)
        self.blocks = {
            split: [open_blocks(tokens, split, phase.length - 2) for phase in recipe.phases]
            for split in ("train", "heldout")
        }
        model.requires_grad_(True)
        bert.requires_grad_(recipe.trains == "everything")
        bert.embeddings.requires_grad_(True)
        if has_bert_layers(model.config):
            bert.pooler.requires_grad_(False)
        if recipe.new_adapter:
            if adapters_of(bert):
                raise InputError("the recipe adds a language adapter, but these weights already have one")
            add_adapter(bert, new_adapter(model.config, recipe.new_adapter))
        self.device = next(model.parameters()).device
        self.speedups = Speedups(compute.named_speedups, compute.compile and self.device.type == "cuda")
        if any(recipe.batch * phase.length > compute.pretraining_pass for phase in self.phases):
            self.speedups.accumulate_in(model.parameters())
        self.batch_at = self.speedups.batches(self._batch)
        self.training_loss: Any = LossModule(model, self.speedups.masked_loss(summed_loss))
        if team.size > 1:
            # The buffers never change. The option that says so has a new name since torch 2.13.
            constant: Any = {
                "forward_sync_buffers" if torch.__version__ >= "2.13" else "broadcast_buffers": False
            }
            self.training_loss = DistributedDataParallel(self.training_loss.to(self.device), **constant)

    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        batch = self.batch_at(phase, step)
        rows = self.team.share(len(batch.inputs))
        *passes, last = self._passes(MaskedBatch(batch.inputs[rows], batch.labels[rows]))
        # The processes' gradients are averaged, but the loss is normalised over the whole batch.
        divisor = _count_chosen(batch) / self.team.size
        with self.training_loss.no_sync() if self.team.size > 1 else nullcontext():
            for tensors in passes:
                yield self.training_loss(*tensors) / divisor, 0
        yield self.training_loss(*last) / divisor, batch.inputs.size

    def evaluate(self, phase: int, steps_done: int) -> dict[str, float]:
        batch = self.masker.heldout_batch(self.blocks["heldout"][phase])
        total = sum(summed_loss(self.model, *tensors).item() for tensors in self._passes(batch))
        return {"heldout_loss": total / _count_chosen(batch)}

    def _batch(self, phase: int, step: int) -> MaskedBatch:
        return self.masker.training_batch(self.blocks["train"][phase], phase, step)

    def _passes(self, batch: MaskedBatch) -> Iterator[list[Tensor]]:
        """Inputs, chosen places and their labels, for as many rows as one pass takes."""
        rows = max(1, self.compute.pretraining_pass // batch.inputs.shape[1])
        for start in range(0, len(batch.inputs), rows):
            labels = batch.labels[start : start + rows].ravel()
            places = np.flatnonzero(labels != NOT_CHOSEN)
            slots = self.speedups.slots(max(len(places), 1), self.recipe.mask_rate * len(labels))
            # A spare slot reads position 0, which is [CLS] and so is never chosen.
            places = np.pad(places, (0, slots - len(places)))
            inputs = batch.inputs[start : start + rows]
            yield [to_device(values, self.device) for values in (inputs, places, labels[places])]


def _count_chosen(batch: MaskedBatch) -> int:
    return max(1, int((batch.labels != NOT_CHOSEN).sum()))


def starting_model(job: PretrainingJob, tokenizer: Tokenizer) -> PreTrainedModel:
    seed_torch(job.recipe.seed, Stream.WEIGHTS)
    if job.architecture:
        return new_masked_lm(job.architecture, tokenizer)
    assert job.start and job.start_tokenizer
    model = load_masked_lm(job.start)
    if job.recipe.new_embeddings:
        swap_embeddings(model, load_tokenizer(job.start_tokenizer), tokenizer, job.recipe.new_embeddings)
    return model

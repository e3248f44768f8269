"""Masked language modelling, from scratch or on new embeddings."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.shards import open_blocks
from goodtok.errors import InputError
from goodtok.models.adapters import adapters_of, add_adapter, new_adapter
from goodtok.models.auto_tokenizer import add_tokenizer_json
from goodtok.models.embeddings import swap_embeddings
from goodtok.models.export_check import check_export
from goodtok.models.families import family_of, has_bert_layers, has_segments, runs_unpadded, usable_positions
from goodtok.models.forward import decoder_input, decoder_weights, encode, masked_lm_logits
from goodtok.models.loading import check_fit, load_masked_lm, new_masked_lm
from goodtok.models.memory import in_passes
from goodtok.models.packing import pack_blocks, to_device
from goodtok.paths import OWN_ADAPTER
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.device import seed_torch
from goodtok.training.jobs import PretrainingJob
from goodtok.training.masking import NOT_CHOSEN, MaskedBatch, Masker
from goodtok.training.objectives import MASKED
from goodtok.training.objectives.blocks import LanguageModelling
from goodtok.training.sampling import draw_sample, frequencies, sampled_loss
from goodtok.training.streams import Stream
from goodtok.training.team import ALONE, Team


def summed_loss(
    model: PreTrainedModel, inputs: Tensor, places: Tensor, labels: Tensor, *sample: Tensor, multiple: int = 1
) -> Tensor:
    """The head, whose decoder is as large as the vocabulary, sees only the chosen `places`."""
    if runs_unpadded(model.config):
        vectors = encode(model.base_model, pack_blocks(inputs), places)
        if sample:
            return sampled_loss(decoder_input(model, vectors), *decoder_weights(model), labels, *sample)
        logits = masked_lm_logits(model, vectors, multiple)
    else:
        logits = model(input_ids=inputs).logits.flatten(0, 1).index_select(0, places)
    return nn.functional.cross_entropy(logits.float(), labels, ignore_index=NOT_CHOSEN, reduction="sum")


class MaskedLanguageModelling(LanguageModelling):
    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: Tokenizer,
        tokens: Path,
        recipe: Pretraining,
        compute: Compute,
        team: Team = ALONE,
    ) -> None:
        super().__init__(model, recipe, compute, team)
        bert = model.base_model
        check_fit(bert, tokenizer, recipe.longest)
        self.tokenizer, self.masker = tokenizer, Masker(tokenizer, recipe)
        self.blocks = {
            split: [open_blocks(tokens, split, phase.length - 2) for phase in recipe.phases]
            for split in ("train", "heldout")
        }
        if recipe.sampled_entries and not runs_unpadded(model.config):
            raise InputError(f"sampled_entries does not work with {model.config.model_type}; remove it")
        model.requires_grad_(True)
        bert.requires_grad_(recipe.trains == "everything")
        bert.embeddings.requires_grad_(True)
        if has_bert_layers(model.config):
            bert.pooler.requires_grad_(False)
        if recipe.new_adapter:
            if adapters_of(bert):
                raise InputError("the recipe adds a language adapter, but these weights already have one")
            add_adapter(bert, new_adapter(model.config, recipe.new_adapter))
        self.batch_at = self.speedups.batches(self._batch)
        self._train_with(self.speedups.masked_loss(summed_loss))

    @classmethod
    def for_job(cls, job: PretrainingJob, compute: Compute, device: torch.device, team: Team) -> Self:
        tokenizer, recipe = load_tokenizer(job.tokenizer), job.recipe
        seed_torch(recipe.seed, Stream.WEIGHTS)
        if job.architecture:
            model = new_masked_lm(job.architecture, tokenizer)
        else:
            assert job.start and job.start_tokenizer
            model = load_masked_lm(job.start)
            if recipe.new_embeddings:
                swap_embeddings(model, load_tokenizer(job.start_tokenizer), tokenizer, recipe.new_embeddings)
        learner = cls(model.to(device), tokenizer, job.tokens, recipe, compute, team)
        if job.architecture and job.architecture.is_modernbert:
            # So that no step goes into learning them. BERT starts as the paper's did.
            model.get_output_embeddings().bias.data.copy_(torch.from_numpy(np.log(learner.shares)))
        return learner

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each of the model's entries, in the corpus."""
        return frequencies(self.blocks["train"][-1], self.model.config.vocab_size)

    @staticmethod
    def export(folder: Path, draft: Path) -> bool:
        from goodtok.tasks.heads.conversion import save_for_transformers

        model, tokenizer = load_masked_lm(folder), load_tokenizer(folder)
        save_for_transformers(
            tokenizer, draft, usable_positions(model.base_model), has_segments(model.config)
        )
        _complete_tokenizer(model, draft)
        if (folder / OWN_ADAPTER).exists():
            return False
        check_export(draft, MASKED.transformers_class, tokenizer, tokenizer.encode, lambda: model)
        return True

    def facts(self, job: PretrainingJob) -> dict[str, Any]:
        return {"entries": len(self.tokenizer)}

    def save(self, folder: Path) -> None:
        super().save(folder)
        _complete_tokenizer(self.model, folder)

    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        batch = self.batch_at(phase, step)
        rows = self.team.share(len(batch.inputs))
        passes = self._passes(MaskedBatch(batch.inputs[rows], batch.labels[rows]))
        sample = self._sample(phase, step)
        return self._shares((tensors + sample for tensors in passes), _count_chosen(batch), batch.inputs.size)

    def evaluate(self, phase: int, steps_done: int) -> dict[str, float]:
        batch = self.masker.heldout_batch(self.blocks["heldout"][phase])

        def loss_of(rows: list[int]) -> list[float]:
            part = MaskedBatch(batch.inputs[rows], batch.labels[rows])
            return [summed_loss(self.model, *tensors).item() for tensors in self._passes(part)]

        def divide(rows: list[int], tokens: int) -> Iterator[list[int]]:
            size = max(1, tokens // batch.inputs.shape[1])
            return (rows[start : start + size] for start in range(0, len(rows), size))

        total = sum(in_passes(loss_of, [*range(len(batch.inputs))], divide, self.tokens_per_pass))
        return {"heldout_loss": total / _count_chosen(batch)}

    def dev_score(self) -> float:
        """Its test is a task's, so the held-out text is free to choose with."""
        return -self.evaluate(len(self.phases) - 1, 0)["heldout_loss"]

    def _batch(self, phase: int, step: int) -> MaskedBatch:
        return self.masker.training_batch(self.blocks["train"][phase], phase, step)

    def _sample(self, phase: int, step: int) -> list[Tensor]:
        """Nothing, where the whole vocabulary is no larger."""
        size = self.recipe.sampled_entries
        if not size or size >= len(self.shares):
            return []
        random = np.random.default_rng([self.recipe.seed, Stream.SAMPLED_ENTRIES, phase, step])
        return [to_device(values, self.device) for values in draw_sample(self.shares, size, random)]

    def _passes(self, batch: MaskedBatch) -> Iterator[list[Tensor]]:
        """Inputs, chosen places and their labels, for as many rows as one pass takes."""
        for rows in self._rows_of_passes(batch.inputs):
            labels = batch.labels[rows].ravel()
            places = np.flatnonzero(labels != NOT_CHOSEN)
            slots = self.speedups.slots(max(len(places), 1), self.recipe.mask_rate * len(labels))
            # A spare slot reads position 0, which is [CLS] and so is never chosen.
            places = np.pad(places, (0, slots - len(places)))
            inputs = batch.inputs[rows]
            yield [to_device(values, self.device) for values in (inputs, places, labels[places])]


def _complete_tokenizer(model: PreTrainedModel, folder: Path) -> None:
    if family_of(model.config).needs_tokenizer_json:
        add_tokenizer_json(folder)


def _count_chosen(batch: MaskedBatch) -> int:
    return max(1, int((batch.labels != NOT_CHOSEN).sum()))

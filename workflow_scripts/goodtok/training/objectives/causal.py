"""Causal language modelling, from scratch or from a checkpoint."""

import math
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.cuts import fitting_bytes, stretches
from goodtok.corpus.mixture import HELDOUT_FILE
from goodtok.corpus.shards import open_blocks
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.formats.text import read_documents
from goodtok.models.auto_tokenizer import pin_tokenizer
from goodtok.models.causal import check_fit, load_causal_lm, new_causal_lm, swap_vocabulary
from goodtok.models.export_check import check_export
from goodtok.models.next_token import decodes_plainly, fused_loss, summed_loss, weights_for_text
from goodtok.models.packing import to_device
from goodtok.models.token_ids import ids_named_in
from goodtok.models.token_tables import token_tables
from goodtok.paths import GENERATION_CONFIG
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
from goodtok.training.bits import bits_of
from goodtok.training.device import number_type, seed_torch
from goodtok.training.jobs import PretrainingJob
from goodtok.training.objectives import CAUSAL, SAMPLED_BATCHES
from goodtok.training.objectives.blocks import LanguageModelling
from goodtok.training.operations import training_operations
from goodtok.training.streams import Stream, shuffled_places
from goodtok.training.team import ALONE, Team

# At most one block in so many is set aside, where a recipe chooses its rate.
DEV_ONE_IN = 20
# An export must take these as they are written.
SPACED_TEXTS = ("def f(x):\n\tif x:\n        return  1\r\n\n", " cafe\u0301 🙂 ")


class CausalLanguageModelling(LanguageModelling):
    tokenizer: CausalTokenizer

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: CausalTokenizer,
        tokens: Path,
        recipe: Pretraining,
        compute: Compute,
        team: Team = ALONE,
        context_bytes: int | None = None,
        old: CausalTokenizer | None = None,
    ) -> None:
        """`old` is the tokenizer that the model had before."""
        super().__init__(model, recipe, compute, team)
        check_fit(model, tokenizer, recipe.longest)
        self.tokenizer, self.tokens = tokenizer, tokens
        self.cut_bytes = fitting_bytes(context_bytes or recipe.phases[-1].length, bool(context_bytes))
        self.size = model.num_parameters()
        self._prepare(old)
        self.blocks = [open_blocks(tokens, "train", phase.length) for phase in self.phases]
        reached = weights_for_text(model.requires_grad_(True))
        trained = self._chosen_weights(reached)
        for weight in model.parameters():
            weight.requires_grad_(weight in trained)
        self.batch_at = self.speedups.batches(self._batch)
        self._train_with(self._loss(), some_idle=bool(trained - reached) or self.phases != recipe.phases)

    def _prepare(self, old: CausalTokenizer | None) -> None:
        """Where a subclass changes the model or the phases."""

    def _chosen_weights(self, reached: set[Tensor]) -> set[Tensor]:
        if self.recipe.trains == "embeddings":
            return reached & set(token_tables(self.model).values())
        # Other texts may reach more of the decoder, such as its other experts, but never a vision tower.
        return reached | set(self.model.get_decoder().parameters())

    def _loss(self) -> Callable[..., Tensor]:
        is_plain = number_type(self.device, self.recipe.mixed_precision) == torch.float32
        if self.device.type == "cpu" and is_plain and decodes_plainly(self.model):
            return fused_loss
        return self.speedups.block_loss(summed_loss)

    @classmethod
    def for_job(cls, job: PretrainingJob, compute: Compute, device: torch.device, team: Team) -> Self:
        tokenizer, recipe = load_causal_tokenizer(job.tokenizer), job.recipe
        seed_torch(recipe.seed, Stream.WEIGHTS)
        old = None
        if job.architecture:
            model = new_causal_lm(job.architecture, tokenizer, recipe.longest)
        else:
            assert job.start
            old, model = starting_tokenizer(job), load_causal_lm(job.start)
            # The model still needs some of the tokenizer that it had.
            tokenizer = tokenizer.succeeding(old, ids_named_in(job.start))
            if recipe.new_embeddings:
                swap_vocabulary(model, old, tokenizer, recipe.new_embeddings)
        return cls(model.to(device), tokenizer, job.tokens, recipe, compute, team, job.context_bytes, old)

    @staticmethod
    def export(folder: Path, draft: Path) -> bool:
        if (folder / GENERATION_CONFIG).exists():
            shutil.copyfile(folder / GENERATION_CONFIG, draft / GENERATION_CONFIG)
        (tokenizer := load_causal_tokenizer(folder)).save(draft)
        pin_tokenizer(draft)
        trained = partial(load_causal_lm, folder)
        check_export(
            draft, CAUSAL.transformers_class, tokenizer, tokenizer.encode_written, trained, SPACED_TEXTS
        )
        return True

    def facts(self, job: PretrainingJob) -> dict[str, Any]:
        """What the verdict says of the model's size and its compute."""
        index = read_json(job.tokens / "index.json")
        shape = CAUSAL.shape(job.architecture or Path(str(job.start)))
        layers, output = training_operations(job.recipe, shape, index["vocabulary"])
        return {
            "corpus_bytes": index["splits"]["train"]["bytes"],
            "layers": shape.layers,
            "width": shape.width,
            "weights": self.size,
            "operations": layers + output,
            "output_layer_share": output / (layers + output),
        }

    def save(self, folder: Path) -> None:
        super().save(folder)
        pin_tokenizer(folder)

    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        batch = self.batch_at(phase, step)
        own = batch[self.team.share(len(batch))]
        inputs, targets = own[:, :-1].copy(), own[:, 1:].copy()
        parts = (inputs, targets, *self._beside(phase, inputs))
        passes = (
            [to_device(values[rows], self.device) for values in parts]
            for rows in self._rows_of_passes(inputs)
        )
        return self._shares(passes, batch[:, 1:].size, batch[:, 1:].size)

    def _beside(self, phase: int, inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        """What else the loss needs for each row."""
        return ()

    def evaluate(self, phase: int, steps_done: int) -> dict[str, float]:
        encoded = self.tokenizer.encode_continued(self._sample)
        bits = bits_of(self.model, self.tokenizer.bos, encoded).sum()
        return {"bits_per_byte": float(bits) / len("".join(self._sample).encode())}

    def dev_score(self) -> float:
        """Its test is the held-out text, so it chooses on training text that it has set aside."""
        blocks = self.blocks[-1][self._dev_rows[-1], :-1]
        return -float(bits_of(self.model, self.tokenizer.bos, blocks.tolist()).sum()) / blocks.size

    @cached_property
    def _dev_rows(self) -> list[np.ndarray]:
        """For each phase, its blocks that overlap those of the last phase which are set aside."""
        if not self.recipe.chooses_rate:
            return [np.zeros(0, int)] * len(self.phases)
        count, length = self.blocks[-1].shape
        wanted = max(1, min(SAMPLED_BATCHES * self.recipe.batch, count // DEV_ONE_IN))
        places = (np.arange(wanted) * count // wanted * length)[:, None] + np.arange(length)
        found = [np.unique(places // blocks.shape[1]) for blocks in self.blocks]
        found = [rows[rows < len(blocks)] for rows, blocks in zip(found, self.blocks, strict=True)]
        if any(len(rows) == len(blocks) for rows, blocks in zip(found, self.blocks, strict=True)):
            raise InputError(f"{self.tokens} holds too little text to set some aside for choosing a rate")
        return found

    @cached_property
    def _sample(self) -> list[str]:
        documents = read_documents(self.tokens / HELDOUT_FILE)
        every = [part for text in documents for part in stretches(text, self.cut_bytes)]
        return every[:: math.ceil(len(every) / (SAMPLED_BATCHES * self.recipe.batch))]

    def _batch(self, phase: int, step: int) -> np.ndarray:
        """Each block after the token that opens a document, as each stretch is when it is scored."""
        blocks, size = self.blocks[phase], self.recipe.batch
        places = np.arange(step * size, (step + 1) * size)
        aside = self._dev_rows[phase]
        rows = shuffled_places(places, len(blocks) - len(aside), self.recipe.seed, phase)
        # From a place among the others to that among all.
        rows += np.searchsorted(aside - np.arange(len(aside)), rows, side="right")
        return np.pad(blocks[rows].astype(np.int64), ((0, 0), (1, 0)), constant_values=self.tokenizer.bos)


def starting_tokenizer(job: PretrainingJob) -> CausalTokenizer:
    """If the starting model's tokenizer was replaced, its own copy has more than the one of its row."""
    assert job.start and job.start_tokenizer
    given = load_causal_tokenizer(job.start_tokenizer)
    if job.start == job.start_tokenizer or not (job.start / "provenance.json").exists():
        return given
    saved = load_causal_tokenizer(job.start)
    return saved if saved.extends(given) else given

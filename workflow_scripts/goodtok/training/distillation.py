"""Token Distillation (Dobler et al., 2025): new rows learn to give the hidden states of the old cuts."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from goodtok.corpus.shards import open_blocks
from goodtok.errors import InputError
from goodtok.models.next_token import nats_of
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.transfer import parts_of_added
from goodtok.training.streams import Stream

PASSAGES_PER_ENTRY, PASSAGE_TOKENS = 25, 32
SEARCHED_TOKENS = 2**24
# A passage in the old cuts is followed up to so many tokens.
MAX_OLD_TOKENS = 256
# On the squared error, as a share of the state's own square. It then weighs about as much as the nats do.
STATE_WEIGHT = 10


class Distillation:
    def __init__(
        self, new: CausalTokenizer, old: CausalTokenizer, tokens: Path, seed: int, context: float
    ) -> None:
        if not new.extends(old):
            raise InputError("new_embeddings: distillation needs a tokenizer that extends the model's own")
        self.bos, self.room = new.bos, int(min(MAX_OLD_TOKENS, context))
        self.length = min(PASSAGE_TOKENS, self.room)
        self.cuts: dict[int, list[int]] = {}
        for entry, parts in parts_of_added(new, old).items():
            self.cuts[entry] = [piece for part in parts for piece in self.cuts.get(part, [part])]
        self.sizes = np.ones(len(new), int)
        self.sizes[list(self.cuts)] = list(map(len, self.cuts.values()))
        self.is_new = np.isin(np.arange(len(new)), list(self.cuts))
        self.passages = self._find_passages(open_blocks(tokens, "train", self.length), seed)

    @property
    def old_tokens_per_token(self) -> float:
        return float(self.sizes[self.passages].sum(1).clip(max=self.room).mean() / self.length)

    def _find_passages(self, blocks: np.ndarray, seed: int) -> np.ndarray:
        """In rounds, each of which has a passage for every new entry that the text still has one for."""
        random = np.random.default_rng([seed, Stream.PASSAGES])
        searched = np.array(blocks[:: 1 + blocks.size // SEARCHED_TOKENS])
        rows, columns = np.nonzero(self.is_new[searched])
        if not len(rows):
            raise InputError("the text shows none of the new entries, so they cannot be distilled")
        entries = searched[rows, columns]
        order = np.lexsort((random.random(len(rows)), entries))
        rounds = np.arange(len(order)) - np.searchsorted(entries[order], entries[order])
        kept = np.flatnonzero(rounds < PASSAGES_PER_ENTRY)
        return searched[rows[order[kept[np.lexsort((random.random(len(kept)), rounds[kept]))]]]]

    def batch(self, step: int, size: int) -> np.ndarray:
        rows = np.arange(step * size, (step + 1) * size) % len(self.passages)
        return np.pad(self.passages[rows].astype(np.int64), ((0, 0), (1, 0)), constant_values=self.bos)

    def in_old_cuts(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same text, and where in it each token ends. That is -1 where the two are not compared."""
        ends = self.sizes[inputs].cumsum(1) - 1
        old = np.full((len(inputs), min(self.room, ends.max() + 1)), self.bos)
        for row, ids in zip(old, inputs.tolist(), strict=True):
            pieces = [piece for entry in ids for piece in self.cuts.get(entry, [entry])][: self.room]
            row[: len(pieces)] = pieces
        return old, np.where((self.is_new[inputs].cumsum(1) > 0) & (ends < self.room), ends, -1)


def distilling_loss(
    model: PreTrainedModel, inputs: Tensor, targets: Tensor, old: Tensor, ends: Tensor
) -> Tensor:
    """Output rows learn only from the next token. Its nats are also the value, so that the curve is one."""
    with torch.no_grad():
        states = model.base_model(input_ids=old, use_cache=False)[0]
        wanted = states.gather(1, ends.clamp(min=0)[..., None].expand(-1, -1, states.shape[-1])).float()
    found = model(input_ids=inputs, use_cache=False, output_hidden_states=True)
    errors = (found.hidden_states[-1].float() - wanted).square().sum(-1) / wanted.square().sum(-1)
    error = STATE_WEIGHT * errors.where(ends >= 0, 0).sum()
    return nats_of(found.logits, targets).sum() + error - error.detach()


def or_distilling(loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """A pass that brings the old cuts along is one of distillation."""
    return lambda model, *tensors: (distilling_loss if tensors[2:] else loss)(model, *tensors)

"""Masked batches. A batch depends on the seed, the phase and the step, and on nothing before it."""

from typing import NamedTuple

import numpy as np

from goodtok.config.recipes import Pretraining
from goodtok.tokenizer.base import Tokenizer
from goodtok.training.streams import Stream, shuffled

NOT_CHOSEN = -100
MASKED_SHARE, RANDOM_SHARE = 0.8, 0.1


class MaskedBatch(NamedTuple):
    inputs: np.ndarray  # [rows, length]
    labels: np.ndarray  # the original id where a position was chosen, else NOT_CHOSEN


class Masker:
    def __init__(self, tokenizer: Tokenizer, recipe: Pretraining) -> None:
        self.tokenizer, self.recipe = tokenizer, recipe

    def training_batch(self, blocks: np.ndarray, phase: int, step: int) -> MaskedBatch:
        """Epochs follow one another without a gap, so every batch is full."""
        seed, size = self.recipe.seed, self.recipe.batch
        places = (divmod(place, len(blocks)) for place in range(step * size, (step + 1) * size))
        rows = [shuffled(len(blocks), seed, epoch, phase)[place] for epoch, place in places]
        return self.mask(blocks[rows], np.random.default_rng([seed, Stream.MASKS, phase, step]))

    def heldout_batch(self, blocks: np.ndarray) -> MaskedBatch:
        """The same masks at every evaluation and for every seed, so that losses can be compared."""
        return self.mask(blocks, np.random.default_rng([0, Stream.HELDOUT_MASKS]))

    def mask(self, blocks: np.ndarray, random: np.random.Generator) -> MaskedBatch:
        ids = np.empty((len(blocks), blocks.shape[1] + 2), np.int64)
        ids[:, 0], ids[:, 1:-1], ids[:, -1] = self.tokenizer.cls, blocks, self.tokenizer.sep
        chosen = np.zeros(ids.shape, bool)
        if self.recipe.whole_words:
            budget = max(1, round(self.recipe.mask_rate * ids.shape[1]))
            for row, block in zip(chosen, blocks, strict=True):
                self._choose_words(row[1:-1], block, budget, random)
        else:
            chosen[:, 1:-1] = random.random(blocks.shape) < self.recipe.mask_rate
        labels, originals = np.where(chosen, ids, NOT_CHOSEN), ids[chosen]
        fate = random.random(len(originals))
        others = random.integers(len(self.tokenizer), size=len(originals))
        ids[chosen] = np.select(
            [fate < MASKED_SHARE, fate < MASKED_SHARE + RANDOM_SHARE],
            [self.tokenizer.mask, others],
            originals,
        )
        return MaskedBatch(ids, labels)

    def _choose_words(
        self, chosen: np.ndarray, block: np.ndarray, budget: int, random: np.random.Generator
    ) -> None:
        """Visit the words in random order, and take each that still fits."""
        edges = [0, *(np.flatnonzero(self.tokenizer.word_starts(block)[1:]) + 1).tolist(), len(block)]
        for word in random.permutation(len(edges) - 1).tolist():
            if edges[word + 1] - edges[word] <= budget:
                chosen[edges[word] : edges[word + 1]] = True
                budget -= edges[word + 1] - edges[word]
                if budget == 0:
                    break

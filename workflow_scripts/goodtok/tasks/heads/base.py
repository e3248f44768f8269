"""The part of a task that needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Finetuning
from goodtok.models.compiling import EncoderPass
from goodtok.models.dropout import Dropout
from goodtok.models.memory import in_passes
from goodtok.tokenizer.base import Tokenizer

DROPOUT = 0.1
# Larger batches no longer fit a CPU's cache.
CPU_PREDICTION_TOKENS = 2048


@dataclass
class Item:
    """One place in a batch: an example or a window of it, as one or more encoder inputs."""

    example: Any
    sequences: list[list[int]]
    # Start and end of each word's pieces, counted through all sequences.
    spans: list[tuple[int, int]] = field(default_factory=list)
    # The position from which tokens belong to the second of two texts.
    second_segment: int | None = None

    @property
    def tokens(self) -> int:
        return sum(map(len, self.sequences))


Kind = TypeVar("Kind", bound=Item)


def within_tokens(items: list[Kind], limit: float) -> Iterator[list[Kind]]:
    """The items in order, in parts of at most `limit` tokens. A longer item stands alone."""
    start = tokens = 0
    for end, item in enumerate(items):
        if end > start and tokens + item.tokens > limit:
            yield items[start:end]
            start, tokens = end, 0
        tokens += item.tokens
    if items:
        yield items[start:]


class Head(nn.Module, ABC, Generic[Kind]):
    """Subclasses are built from the encoder's width, the examples of all splits, and the recipe."""

    def __init__(self, labels: list[str], recipe: Finetuning) -> None:
        super().__init__()
        self.dropout = Dropout(DROPOUT)
        self.encoder_pass: Callable[..., Tensor] = EncoderPass()
        self.labels, self.recipe = labels, recipe
        self.label_ids = {label: number for number, label in enumerate(labels)}

    @abstractmethod
    def items(self, examples: Sequence[Any], tokenizer: Tokenizer) -> list[Kind]: ...

    @abstractmethod
    def loss(self, bert: PreTrainedModel, items: Sequence[Kind]) -> Tensor:
        """The mean loss of a batch."""

    @abstractmethod
    def predict(self, bert: PreTrainedModel, items: Sequence[Kind]) -> list[Any]:
        """An output for each item."""

    def predict_all(self, bert: PreTrainedModel, items: Sequence[Kind]) -> list[Any]:
        """A prediction for each example. Items of like length share a batch."""
        order = sorted(range(len(items)), key=lambda index: items[index].tokens)
        # As many tokens as the largest training batch.
        limit = self.recipe.batch * self.recipe.length
        limit = min(limit, CPU_PREDICTION_TOKENS) if self.device.type == "cpu" else limit
        found = in_passes(partial(self.predict, bert), [items[i] for i in order], within_tokens, limit)
        outputs = dict(zip(order, found, strict=True))
        return self.assemble(items, [outputs[index] for index in range(len(items))])

    def assemble(self, items: Sequence[Kind], outputs: list[Any]) -> list[Any]:
        """A prediction for each example, from the outputs of all items of a split."""
        return outputs

    def trainable(self, items: list[Kind]) -> list[Kind]:
        return items

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def read(
        self, bert: PreTrainedModel, items: Sequence[Kind], positions: Sequence[Sequence[int]]
    ) -> Tensor:
        """Last-layer vectors at each item's `positions`, item after item."""
        offset, places = 0, []
        for item, wanted in zip(items, positions, strict=True):
            places += [offset + position for position in wanted]
            offset += item.tokens
        sequences = [sequence for item in items for sequence in item.sequences]
        seconds = [item.second_segment or len(sequence) for item in items for sequence in item.sequences]
        return self.encoder_pass(bert, sequences, seconds, places)

"""The part of a task that needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from goodtok.encoder.dropout import Dropout
from goodtok.encoder.forward import encode
from goodtok.encoder.packing import pack, to_device
from goodtok.tokenizer.wordpiece import WordPiece

DROPOUT = 0.1
INITIAL_SPREAD = 0.02


@dataclass
class Item:
    """One place in a batch: an example, as one or more encoder inputs."""

    example: Any
    sequences: list[list[int]]
    # Start and end of each word's pieces, counted through all sequences.
    spans: list[tuple[int, int]]

    @property
    def tokens(self) -> int:
        return sum(map(len, self.sequences))


class Head(nn.Module, ABC):
    def __init__(self, width: int, examples: Sequence[Any]) -> None:
        """`examples` are those of all splits, from which a head takes its labels."""
        super().__init__()
        self.dropout = Dropout(DROPOUT)
        self.labels = self.collect_labels(examples)
        self.label_ids = {label: number for number, label in enumerate(self.labels)}

    @abstractmethod
    def collect_labels(self, examples: Sequence[Any]) -> list[str]: ...

    @abstractmethod
    def items(self, examples: Sequence[Any], tokenizer: WordPiece, length: int) -> list[Item]: ...

    @abstractmethod
    def loss(self, bert: Any, items: Sequence[Item]) -> Tensor:
        """The mean loss of a batch."""

    @abstractmethod
    def predict(self, bert: Any, items: Sequence[Item]) -> list[Any]:
        """A prediction for each item."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def read(self, bert: Any, items: Sequence[Item], positions: Sequence[Sequence[int]]) -> Tensor:
        """Last-layer vectors at each item's `positions`, item after item."""
        offset, places = 0, []
        for item, wanted in zip(items, positions, strict=True):
            places += [offset + position for position in wanted]
            offset += item.tokens
        batch = pack([sequence for item in items for sequence in item.sequences], self.device)
        return encode(bert, batch, to_device(places, self.device))


def linear_head(width: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(width, outputs)
    nn.init.normal_(layer.weight, std=INITIAL_SPREAD)
    nn.init.zeros_(layer.bias)
    return layer

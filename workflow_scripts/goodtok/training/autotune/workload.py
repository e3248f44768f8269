"""The sizes that decide a step's speed. Jobs that agree in them share one search for speed-ups."""

import math
from typing import Literal, Self

from goodtok.config.base import Settings
from goodtok.config.recipes import Architecture, Finetuning, Pretraining
from goodtok.training.operations import SIZES

# Vocabularies are rounded up to this, less one: an odd size shows what padding it is worth.
ENTRIES_STEP = 80_000
# Fine-tuning updates only the entries that its data uses.
USED_ENTRIES = 20_001


class Workload(Settings):
    trains: Literal["everything", "embeddings", "task"]
    shape: Architecture
    entries: int
    batch: int
    # In pretraining, one for each phase.
    lengths: list[int]
    mixed_precision: bool
    adapter: int | None = None
    # In fine-tuning, those of a typical sequence.
    tokens: int | None = None

    @classmethod
    def of_pretraining(cls, recipe: Pretraining, shape: Architecture, entries: int, processes: int) -> Self:
        return cls(
            trains="everything" if recipe.trains == "everything" else "embeddings",
            shape=_sizes_of(shape),
            entries=math.ceil(entries / ENTRIES_STEP) * ENTRIES_STEP - 1,
            batch=math.ceil(recipe.batch / processes),
            lengths=[phase.length for phase in recipe.phases],
            mixed_precision=bool(recipe.mixed_precision),
            adapter=recipe.new_adapter,
        )

    @classmethod
    def of_finetuning(cls, recipe: Finetuning, shape: Architecture, typical_tokens: int) -> Self:
        return cls(
            trains="task",
            shape=_sizes_of(shape),
            entries=USED_ENTRIES,
            batch=recipe.batch,
            lengths=[recipe.length],
            mixed_precision=bool(recipe.mixed_precision),
            adapter=recipe.task_adapter,
            tokens=min(recipe.length, 2 ** round(math.log2(typical_tokens))),
        )

    @property
    def pretrains(self) -> bool:
        return self.trains != "task"

    def __str__(self) -> str:
        kind = f"pretraining of {self.trains}" if self.pretrains else "fine-tuning"
        lengths = " and ".join(map(str, self.lengths)) if self.pretrains else f"about {self.tokens}"
        if self.adapter:
            kind += " with an adapter"
        shape = f"{self.shape.layers} layers of width {self.shape.width}"
        return f"{kind}, {shape}, {self.batch} x {lengths} tokens"


def _sizes_of(shape: Architecture) -> Architecture:
    return Architecture(**{name: getattr(shape, name) for name in SIZES})

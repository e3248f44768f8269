"""What a trial is of: the sizes that decide a step's speed. Jobs that agree in them share one trial."""

import math
from pathlib import Path
from typing import Literal, Self

from goodtok.config.base import Settings
from goodtok.config.recipes import Architecture, Finetuning, Pretraining
from goodtok.files import read_json

BERT_BASE = Architecture(layers=12, width=768, heads=12, feed_forward=3072)
# Vocabularies are rounded up to this, less one: an odd size shows what padding it is worth.
ENTRIES_STEP = 80_000
# Fine-tuning updates only the entries that its data uses.
USED_ENTRIES = 20_001
CONFIG_KEYS = {
    "layers": "num_hidden_layers",
    "width": "hidden_size",
    "heads": "num_attention_heads",
    "feed_forward": "intermediate_size",
}


def shape_in(folder: Path) -> Architecture | None:
    """Of a checkpoint whose config.json is there, and names its sizes as BERT's does."""
    config = read_json(folder / "config.json") if (folder / "config.json").exists() else {}
    sizes = {name: config.get(key) for name, key in CONFIG_KEYS.items()}
    return Architecture.parse(sizes, str(folder)) if all(sizes.values()) else None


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
            trains=recipe.trains,
            shape=_sizes_of(shape),
            entries=math.ceil(entries / ENTRIES_STEP) * ENTRIES_STEP - 1,
            batch=math.ceil(recipe.batch / processes),
            lengths=[phase.length for phase in recipe.phases],
            mixed_precision=recipe.mixed_precision,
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
            mixed_precision=recipe.mixed_precision,
            adapter=recipe.task_adapter,
            tokens=min(recipe.length, 2 ** round(math.log2(typical_tokens))),
        )

    @property
    def pretrains(self) -> bool:
        return self.trains != "task"

    def __str__(self) -> str:
        kind = f"pretraining of {self.trains}" if self.pretrains else "fine-tuning"
        lengths = " and ".join(map(str, self.lengths)) if self.pretrains else f"about {self.tokens}"
        return (
            f"{kind}{' with an adapter' * bool(self.adapter)}, {self.shape.layers} layers of width"
            f" {self.shape.width}, {self.batch} x {lengths} tokens"
        )


def _sizes_of(shape: Architecture) -> Architecture:
    return Architecture(**{name: getattr(shape, name) for name in CONFIG_KEYS})

"""How long a training job takes on a kind of machine, by the arithmetic of its steps."""

from typing import Any, NamedTuple

from goodtok.config.recipes import Architecture, Finetuning, Pretraining
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.operations import BERT_BASE, operations

# The backward pass takes twice the forward pass, or as much again where the body is frozen.
FROZEN_SHARE = 2 / 3
# Work on single values grows with the width, and products with its square. At this width they take as long.
EVEN_WIDTH = 400


class Speeds(NamedTuple):
    """Tokens a second for BERT-base, and the seconds that no batch is too small to cost."""

    device: str
    everything: int
    embeddings: int
    finetuning: int
    prediction: int
    shortest_step: float
    # For a million trained weights, where the speeds leave it out.
    update: float
    start_up: float

    def on_cores(self, cores: int) -> "Speeds":
        """From those of 2 cores."""
        kinds = ("everything", "embeddings", "finetuning", "prediction")
        rates: dict[str, Any] = {kind: round(getattr(self, kind) * cores / 2) for kind in kinds}
        name = "1 CPU core" if cores == 1 else f"{cores} CPU cores"
        return self._replace(device=name, update=self.update * 2 / cores, **rates)

    def pretraining_seconds(self, recipe: Pretraining, shape: Architecture, entries: int) -> float:
        trained = weights(shape, entries) if recipe.trains == "everything" else entries * shape.width
        speed = self.everything if recipe.trains == "everything" else self.embeddings
        decoded, allowed_for = OBJECTIVES[recipe.objective].decoded_shares(recipe)
        seconds, scored = 0.0, min(entries, recipe.sampled_entries or entries)
        for phase in recipe.phases:
            share = _share(shape, phase.length, scored * decoded, entries * allowed_for)
            step = recipe.batch * phase.length * share / speed
            # Pretraining is compiled on a GPU, and so launches fewer kernels.
            seconds += phase.steps * max(self.shortest_step / 2, step + self.update * trained / 1e6)
        return seconds

    def step_seconds(self, recipe: Finetuning, shape: Architecture, length: float) -> float:
        work = recipe.batch * length * _share(shape, length) * (FROZEN_SHARE if recipe.task_adapter else 1)
        update = 0 if recipe.task_adapter else self.update * weights(shape, 0) / 1e6
        return max(self.shortest_step, work / self.finetuning + update)

    def bits_seconds(self, tokens: float, shape: Architecture, entries: int) -> float:
        return self.start_up + tokens * _share(shape, 0, entries) / self.prediction

    def prediction_seconds(self, items: float, shape: Architecture, length: float) -> float:
        return self.shortest_step / 4 + items * length * _share(shape, length) / self.prediction


# docs/speed.md says where each comes from.
GPU_SPEEDS = Speeds("one H100", 238_000, 396_000, 80_000, 230_000, 0.042, 0, 25)
CPU_SPEEDS = Speeds("2 CPU cores", 176, 241, 195, 581, 0.006, 0.002, 8)


def weights(shape: Architecture, entries: int) -> int:
    body = shape.layers * shape.width * (4 * shape.width + 2 * shape.feed_forward)
    return body + shape.width * (entries + shape.positions + 2 * shape.width)


def _share(shape: Architecture, length: float, decoded: float = 0, allowed_for: float = 0) -> float:
    """A token's time over that in BERT-base, if their decoders score so many entries for it."""
    ours, base = (
        (operations(one, length) + 2 * one.width * scored) * (1 + EVEN_WIDTH / one.width)
        for one, scored in ((shape, decoded), (BERT_BASE, allowed_for))
    )
    return ours / base

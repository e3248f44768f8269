"""How long a training job takes on a kind of machine, by the arithmetic of its steps."""

from typing import NamedTuple

from goodtok.config.recipes import Architecture, Finetuning, Pretraining
from goodtok.training.autotune.workload import BERT_BASE
from goodtok.training.operations import operations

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
        rates = (
            round(rate * cores / 2)
            for rate in (self.everything, self.embeddings, self.finetuning, self.prediction)
        )
        everything, embeddings, finetuning, prediction = rates
        name = f"{cores} CPU core{'s' * (cores > 1)}"
        return Speeds(
            name,
            everything,
            embeddings,
            finetuning,
            prediction,
            self.shortest_step,
            self.update * 2 / cores,
            self.start_up,
        )

    def pretraining_seconds(self, recipe: Pretraining, shape: Architecture, entries: int) -> float:
        trained = weights(shape, entries) if recipe.trains == "everything" else entries * shape.width
        seconds = 0.0
        for phase in recipe.phases:
            share = _share(
                shape, phase.length, entries * (1 if recipe.is_causal else recipe.mask_rate), recipe.is_causal
            )
            step = recipe.batch * phase.length * share / getattr(self, recipe.trains)
            # Pretraining is compiled on a GPU, and so launches fewer kernels.
            seconds += phase.steps * max(self.shortest_step / 2, step + self.update * trained / 1e6)
        return seconds

    def step_seconds(self, recipe: Finetuning, shape: Architecture, length: float) -> float:
        work = recipe.batch * length * _share(shape, length) * (FROZEN_SHARE if recipe.task_adapter else 1)
        update = 0 if recipe.task_adapter else self.update * weights(shape, 0) / 1e6
        return max(self.shortest_step, work / self.finetuning + update)

    def bits_seconds(self, tokens: float, shape: Architecture, entries: int) -> float:
        return self.start_up + tokens * _share(shape, 0, entries, is_causal=True) / self.prediction

    def prediction_seconds(self, items: float, shape: Architecture, length: float) -> float:
        return self.shortest_step / 4 + items * length * _share(shape, length) / self.prediction


# docs/speed.md says where each comes from.
GPU_SPEEDS = Speeds("one H100", 238_000, 396_000, 80_000, 230_000, 0.042, 0, 25)
CPU_SPEEDS = Speeds("2 CPU cores", 176, 241, 195, 581, 0.006, 0.002, 8)


def weights(shape: Architecture, entries: int) -> int:
    body = shape.layers * shape.width * (4 * shape.width + 2 * shape.feed_forward)
    return body + shape.width * (entries + shape.positions + 2 * shape.width)


def _share(shape: Architecture, length: float, decoded: float = 0, is_causal: bool = False) -> float:
    """A token's time over that in BERT-base, if the decoder scores this many entries for it."""
    # BERT-base's speeds are with a decoder for 15% of the tokens. A causal model's decoder works for all.
    ours, base = (
        (operations(one, length) + 2 * one.width * scored) * (1 + EVEN_WIDTH / one.width)
        for one, scored in ((shape, decoded), (BERT_BASE, 0 if is_causal else decoded))
    )
    return ours / base

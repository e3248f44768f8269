"""All that a learner knows of the speed-ups. Without any, each method gives back what it was given."""

import math
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from typing import TypeVar

from torch import Tensor

from goodtok.models.compiling import EncoderPass, compiled, copy_gradients, failures, with_compiled_layers
from goodtok.models.families import runs_unpadded
from goodtok.models.next_token import nats_of

# Compiled code needs the same shapes at every step, so the chosen positions fill a fixed number of slots.
SLOT_MULTIPLE = 64
SPARE_DEVIATIONS = 5
# Tensor cores want aligned matrices.
VOCABULARY_MULTIPLE = 64
COMPILING = ("compile", "compile_finetuning", "cuda_graphs")

Batch = TypeVar("Batch")


class Speedups:
    def __init__(self, names: Collection[str], compiles: bool = False) -> None:
        self.names, self.graphs = names, "cuda_graphs" in names
        self._accumulates = False
        self.static_shapes = compiles or self.graphs
        self.compiles = compiles

    @property
    def in_use(self) -> list[str]:
        names = ["compile", *self.names] if self.compiles else self.names
        left_out = COMPILING if failures else () if self.graphs else ("cuda_graphs",)
        return [name for name in names if name not in left_out]

    def encoder_pass(self) -> EncoderPass:
        return EncoderPass(self.names)

    def block_loss(self, loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """Of predicting each next token."""
        if not self.static_shapes:
            return loss
        return partial(self._by_layers(loss), nats=compiled(nats_of, False))

    def masked_loss(self, loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
        options = {"multiple": VOCABULARY_MULTIPLE} if "pad_vocabulary" in self.names else {}
        if not self.static_shapes:
            return partial(loss, **options)
        choose = cache(lambda whole: compiled(loss, False, self.graphs) if whole else self._by_layers(loss))
        return lambda model, *tensors: choose(runs_unpadded(model.config))(model, *tensors, **options)

    def _by_layers(self, loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
        self.compiles, self.graphs = True, False  # A graph needs the whole pass.
        return with_compiled_layers(loss)

    def batches(self, batch_at: Callable[[int, int], Batch]) -> Callable[[int, int], Batch]:
        return _prefetching(batch_at) if "prefetch" in self.names else batch_at

    def slots(self, chosen: int, expected: float) -> int:
        if not self.static_shapes:
            return chosen
        needed = max(chosen, expected + SPARE_DEVIATIONS * math.sqrt(expected))
        return math.ceil(needed / SLOT_MULTIPLE) * SLOT_MULTIPLE

    def accumulate_in(self, weights: Iterable[Tensor]) -> None:
        """For a step of several passes."""
        if self.graphs and not self._accumulates:
            self._accumulates = True
            copy_gradients(weights)


def _prefetching(batch_at: Callable[[int, int], Batch]) -> Callable[[int, int], Batch]:
    """Prepares the next step's batch in a thread, while this step runs."""
    worker = ThreadPoolExecutor(1)
    ahead: dict[tuple[int, int], Future[Batch]] = {}

    def prefetched(phase: int, step: int) -> Batch:
        nonlocal ahead
        prepared = ahead.get((phase, step))
        batch = prepared.result() if prepared else batch_at(phase, step)
        ahead = {(phase, step + 1): worker.submit(batch_at, phase, step + 1)}
        return batch

    return prefetched

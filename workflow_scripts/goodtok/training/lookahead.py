"""Prepares the next step's batch in a thread, while this step runs."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Batch = TypeVar("Batch")


class Lookahead(Generic[Batch]):
    def __init__(self, batch_at: Callable[[int, int], Batch]) -> None:
        self.batch_at, self.worker = batch_at, ThreadPoolExecutor(1)
        self.ahead: dict[tuple[int, int], Future[Batch]] = {}

    def __call__(self, phase: int, step: int) -> Batch:
        prepared = self.ahead.get((phase, step))
        batch = prepared.result() if prepared else self.batch_at(phase, step)
        self.ahead = {(phase, step + 1): self.worker.submit(self.batch_at, phase, step + 1)}
        return batch

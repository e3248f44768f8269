"""Scoring and predicting on a GPU that runs out of memory."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

log = logging.getLogger(__name__)

CPU = torch.device("cpu")
# CUDA and its libraries also allocate beside torch, and report that in their own words.
NO_ROOM = re.compile(r"CUDA( error:|\]:) out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC\w*_FAILED")

Item = TypeVar("Item")
Result = TypeVar("Result")


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(NO_ROOM.search(str(error)))


def in_passes(
    work: Callable[[list[Item]], Iterable[Result]],
    items: list[Item],
    divide: Callable[[list[Item], int], Iterable[list[Item]]],
    tokens: int,
) -> Iterator[Result]:
    """Each item's result. `divide` makes passes of so many tokens, which are halved until they fit."""
    done = 0
    while done < len(items):
        for part in divide(items[done:], tokens):
            try:
                results = work(part)
            except RuntimeError as error:
                if len(part) == 1 or not is_out_of_memory(error):
                    raise
                tokens //= 2
                log.info("the GPU is out of memory, so a pass now takes %d tokens", tokens)
                break
            yield from results
            done += len(part)


@contextmanager
def unless_out_of_memory() -> Iterator[None]:
    """Around work on the GPU that returns. What follows it does the same on the CPU."""
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        log.warning("The GPU has no room for this model and one example, so it runs on the CPU")

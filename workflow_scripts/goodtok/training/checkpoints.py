"""A checkpoint's file. It is read one tensor at a time, since the whole may not fit a job's memory."""

import ctypes
import mmap
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from goodtok.files import atomic_file, check_format

CHECKPOINT_FORMAT = 1


def write_checkpoint(path: Path, content: dict[str, Any]) -> None:
    with atomic_file(path, "wb") as file:
        try:
            torch.save({"format": CHECKPOINT_FORMAT, **content}, file)
        except RuntimeError as error:  # How torch reports a failed write.
            raise OSError(f"{path} could not be written, and is as it was; is the disk full?") from error


def read_checkpoint(path: Path, weights: dict[str, Tensor], optimizer: torch.optim.Optimizer) -> Any:
    """Restores the weights and the optimizer, and gives the rest."""
    content = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    check_format(content.get("format"), CHECKPOINT_FORMAT, path)
    saved, moments = content.pop("weights"), content.pop("optimizer")["state"]
    # Where a checkpoint does not name them, AdamW had first the weights that decay, and then the others.
    saved_names = content.pop("optimized", None) or sorted(saved, key=lambda name: saved[name].ndim <= 1)
    saved_numbers, numbers = (
        {name: number for number, name in enumerate(names)}
        for names in (saved_names, optimized_names(weights, optimizer))
    )
    state = {}
    # By name, as a checkpoint may hold other weights, or lack the rows of inherited special tokens.
    for name in weights.keys() & saved.keys():
        weight = _fill(weights[name].detach(), saved[name])
        if found := moments.get(saved_numbers.get(name, -1)):
            state[numbers[name]] = {
                key: _fill(torch.zeros_like(weight), value) if value.ndim else value.clone()
                for key, value in found.items()
            }
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return _copied(content)


def optimized_names(weights: dict[str, Tensor], optimizer: torch.optim.Optimizer) -> list[str]:
    """In the order in which the optimizer counts them."""
    names = {weight: name for name, weight in weights.items()}
    return [names[weight] for group in optimizer.param_groups for weight in group["params"]]


def _fill(target: Tensor, mapped: Tensor) -> Tensor:
    """Its first rows. The file's pages are then given back, as SLURM counts them as the job's memory."""
    (target[: len(mapped)] if mapped.ndim else target).copy_(mapped)
    start = mapped.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
    size = mapped.data_ptr() + mapped.nbytes - start
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
    return target


def _copied(value: Any) -> Any:
    """Nothing may go on pointing into the file, which the next checkpoint replaces."""
    if isinstance(value, dict):
        return {key: _copied(part) for key, part in value.items()}
    if isinstance(value, list):
        return [*map(_copied, value)]
    return _fill(torch.empty_like(value), value) if isinstance(value, Tensor) else value

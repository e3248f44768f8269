"""A batch as one row of real tokens. Only attention ever sees padding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

# On a CPU, a sequence shorter than this share of its group's longest opens a new group.
GROUP_FILL = 0.7


@dataclass
class Group:
    """Sequences that attend in one call, padded to the same length."""

    count: int
    length: int
    keys: Tensor | None  # [count, 1, 1, length], true at real tokens; None when all are


@dataclass
class Packed:
    ids: Tensor  # [tokens]
    positions: Tensor  # [tokens], from 0 in each sequence
    segments: Tensor  # [tokens], 1 in the second of two texts
    groups: list[Group]
    # Between the packed row and the groups laid end to end. None when the two are the same.
    spread: Tensor | None = None
    gather: Tensor | None = None


def to_device(values: np.ndarray | Sequence[int], device: torch.device) -> Tensor:
    """A copy that does not make the host wait for the GPU."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def pack_blocks(blocks: Tensor) -> Packed:
    """Sequences of equal length, as in pretraining: [count, length]."""
    count, length = blocks.shape
    positions = torch.arange(length, device=blocks.device).repeat(count)
    return Packed(blocks.flatten(), positions, torch.zeros_like(positions), [Group(count, length, None)])


def pack(
    sequences: Sequence[Sequence[int]], device: torch.device, second_segments: Sequence[int] | None = None
) -> Packed:
    lengths = np.array([len(sequence) for sequence in sequences])
    starts = lengths.cumsum() - lengths
    groups, spread, real = [], [], []
    # A GPU pays more for another kernel launch than for padding.
    for members in _group_by_length(lengths, GROUP_FILL if device.type == "cpu" else 0):
        offsets = np.arange(lengths[members[0]])
        keys = offsets < lengths[members, None]
        groups.append(Group(len(members), len(offsets), to_device(keys[:, None, None], device)))
        spread.append((starts[members, None] + offsets * keys).ravel())
        real.append(keys.ravel())
    slots, tokens = np.flatnonzero(np.concatenate(real)), np.concatenate(spread)
    positions = np.arange(lengths.sum()) - starts.repeat(lengths)
    segments = positions >= np.repeat(second_segments or lengths, lengths)
    return Packed(
        ids=to_device(np.concatenate([np.asarray(sequence) for sequence in sequences]), device),
        positions=to_device(positions, device),
        segments=to_device(segments.astype(np.int64), device),
        groups=groups,
        spread=to_device(tokens, device),
        gather=to_device(slots[tokens[slots].argsort()], device),
    )


def _group_by_length(lengths: np.ndarray, fill: float) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in np.argsort(-lengths, kind="stable"):
        if not groups or lengths[index] < fill * lengths[groups[-1][0]]:
            groups.append([])
        groups[-1].append(int(index))
    return groups

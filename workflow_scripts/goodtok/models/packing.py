"""A batch as one row of real tokens. Only attention ever sees padding."""

from collections.abc import Callable, Sequence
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
    # A speed-up's own attention: from this batch, its projections, the heads and the rate of dropout.
    attend: Callable[..., Tensor] | None = None


def to_device(values: np.ndarray | Sequence[int], device: torch.device) -> Tensor:
    """A copy that does not make the host wait for the GPU."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def pack_blocks(blocks: Tensor) -> Packed:
    """Sequences of equal length, as in pretraining: [count, length]."""
    count, length = blocks.shape
    positions = torch.arange(length, device=blocks.device).repeat(count)
    return Packed(blocks.flatten(), positions, torch.zeros_like(positions), [Group(count, length, None)])


def pack(
    sequences: Sequence[Sequence[int]],
    device: torch.device,
    second_segments: Sequence[int] | None = None,
    bucketed: bool = False,
) -> Packed:
    """`bucketed` rounds the shapes up, so that they recur. The spare tokens are in no sequence."""
    lengths = np.array([len(sequence) for sequence in sequences])
    starts = lengths.cumsum() - lengths
    spare = bucket(lengths.sum()) - lengths.sum() if bucketed else 0
    groups, spread, real = [], [], []
    # A GPU pays more for another kernel launch than for padding.
    for members in _group_by_length(lengths, GROUP_FILL if device.type == "cpu" and not bucketed else 0):
        offsets = np.arange(bucket(lengths[members[0]], 2) if bucketed else lengths[members[0]])
        keys = offsets < lengths[members, None]
        groups.append(Group(len(members), len(offsets), to_device(keys[:, None, None], device)))
        spread.append((starts[members, None] + offsets * keys).ravel())
        real.append(keys.ravel())
    slots, tokens = np.flatnonzero(np.concatenate(real)), np.concatenate(spread)
    return Packed(
        *token_row(sequences, second_segments, spare, device),
        groups,
        spread=to_device(tokens, device),
        gather=to_device(np.pad(slots[tokens[slots].argsort()], (0, spare)), device),
    )


def token_row(
    sequences: Sequence[Sequence[int]],
    second_segments: Sequence[int] | None,
    spare: int,
    device: torch.device,
) -> tuple[Tensor, Tensor, Tensor]:
    """Ids, positions and segments. A spare token repeats the last one."""
    lengths = np.array([len(sequence) for sequence in sequences])
    positions = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
    segments = positions >= np.repeat(second_segments or lengths, lengths)
    row = np.pad(np.stack([np.concatenate(sequences), positions, segments]), ((0, 0), (0, spare)), "edge")
    on_device = to_device(row, device)
    return on_device[0], on_device[1], on_device[2]


def bucket(size: int, bits: int = 3) -> int:
    """The next multiple of 16 with at most `bits` significant bits: 2 give 16, 32, 48, 64, 96, 128."""
    step = 2 ** max(4, int(size).bit_length() - bits)
    return -(-int(size) // step) * step


def _group_by_length(lengths: np.ndarray, fill: float) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in np.argsort(-lengths, kind="stable"):
        if not groups or lengths[index] < fill * lengths[groups[-1][0]]:
            groups.append([])
        groups[-1].append(int(index))
    return groups

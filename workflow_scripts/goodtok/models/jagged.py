"""The speed-up varlen_attention: attention that reads the packed row as it is, without any padding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from goodtok.models.attention import ANY_SHAPE_KERNELS
from goodtok.models.packing import Group, Packed, bucket, to_device, token_row

FLASH_CAPABILITY = (8, 0)


@dataclass(kw_only=True)
class Jagged(Packed):
    bounds: Tensor  # [sequences + 1]: where each starts


def pack_jagged(
    sequences: Sequence[Sequence[int]],
    device: torch.device,
    second_segments: Sequence[int] | None = None,
    bucketed: bool = False,
) -> Packed:
    """Spare tokens form a sequence of their own."""
    lengths = [len(sequence) for sequence in sequences]
    spare = bucket(sum(lengths) + 1) - sum(lengths) if bucketed else 0
    if bucketed:
        lengths.append(spare)
    # The backward kernel refuses a longest length above the total.
    longest = min(bucket(max(lengths), 2), sum(lengths))
    return Jagged(
        *token_row(sequences, second_segments, spare, device),
        [Group(len(lengths), longest, None)],
        attend=_attend,
        bounds=to_device(np.cumsum([0, *lengths]), device),
    )


def can_train(device: torch.device) -> bool:
    """Of the GPU's jagged kernels, only flash attention draws the same dropout mask in both directions."""
    return device.type != "cuda" or (
        torch.is_autocast_enabled("cuda") and torch.cuda.get_device_capability(device) >= FLASH_CAPABILITY
    )


def _attend(batch: Jagged, projections: list[Tensor], heads: int, rate: float) -> Tensor:
    """On a GPU, nested tensors reach the variable-length kernels. Unlike varlen_attn, they have dropout."""
    query, key, value = (
        torch.nested.nested_tensor_from_jagged(
            part.unflatten(1, (heads, -1)).contiguous(),
            batch.bounds,
            min_seqlen=1,
            max_seqlen=batch.groups[0].length,
        ).transpose(1, 2)
        for part in projections
    )
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION] if rate and query.is_cuda else ANY_SHAPE_KERNELS):
        context = nn.functional.scaled_dot_product_attention(query, key, value, dropout_p=rate)
    return context.transpose(1, 2).values().flatten(1)

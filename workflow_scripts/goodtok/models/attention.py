"""Attention on a packed batch, in a call for each group of sequences."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from goodtok.models.dropout import draws_own_mask, dropout
from goodtok.models.packing import Group, Packed

# cuDNN's attention plans each new shape, which costs more than the step when every batch has its own.
ANY_SHAPE_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def attend_in_groups(
    batch: Packed, projections: list[Tensor], heads: int, rate: float, reach: int | None = None
) -> Tensor:
    """Queries, keys, values and the result are [tokens, width]. A token sees `reach` others on each side."""
    sizes = [group.count * group.length for group in batch.groups]
    if batch.spread is not None:
        projections = [projection.index_select(0, batch.spread) for projection in projections]
    contexts = []
    by_group = [projection.split(sizes) for projection in projections]
    for group, *parts in zip(batch.groups, *by_group, strict=True):
        query, key, value = (
            part.view(group.count, group.length, heads, -1).transpose(1, 2) for part in parts
        )
        context = _attend(query, key, value, _seen(group, reach, query.device), rate)
        contexts.append(context.transpose(1, 2).flatten(2).flatten(0, 1))
    context = torch.cat(contexts) if len(contexts) > 1 else contexts[0]
    return context if batch.gather is None else context.index_select(0, batch.gather)


def _seen(group: Group, reach: int | None, device: torch.device) -> Tensor | None:
    if reach is None or reach >= group.length:
        return group.keys
    places = torch.arange(group.length, device=device)
    distances = (places[:, None] - places).abs()
    # Padding sees itself, since a query without any key gives no number.
    return (
        distances <= reach if group.keys is None else (group.keys & (distances <= reach)) | (distances == 0)
    )


def _attend(query: Tensor, key: Tensor, value: Tensor, keys: Tensor | None, rate: float) -> Tensor:
    """Query, key, value and result are [sequences, heads, length, head width]."""
    if rate == 0 or not draws_own_mask(query):
        with nullcontext() if keys is None else sdpa_kernel(ANY_SHAPE_KERNELS):
            return nn.functional.scaled_dot_product_attention(query, key, value, keys, rate)
    # torch has no fused CPU kernel with dropout, and its fallback draws the mask slowly.
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
    if keys is not None:
        scores = scores.masked_fill(~keys, -torch.inf)
    return dropout(scores.softmax(-1), rate, training=True) @ value

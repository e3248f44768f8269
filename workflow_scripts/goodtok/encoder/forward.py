"""BERT's forward pass on a packed batch. The weights and sublayers are those of transformers' BertModel."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from goodtok.encoder.dropout import dropout
from goodtok.encoder.packing import Packed

# cuDNN's attention plans each new shape, which costs more than the step when every batch has its own.
ANY_SHAPE_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def encode(bert: Any, batch: Packed, read: Tensor) -> Tensor:
    """Last-layer vectors of the tokens at `read`: [len(read), width]."""
    ids, positions = batch.ids[None], batch.positions[None]
    hidden = bert.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[0]
    *lower, last = bert.encoder.layer
    for layer in lower:
        hidden = run_layer(layer, hidden, batch)
    return run_layer(last, hidden, batch, read)


def run_layer(layer: Any, hidden: Tensor, batch: Packed, read: Tensor | None = None) -> Tensor:
    context = _self_attention(layer.attention.self, hidden, batch)
    if read is not None:
        # After the last attention, tokens that nobody reads can no longer affect the others.
        context, hidden = context.index_select(0, read), hidden.index_select(0, read)
    hidden = layer.attention.output(context, hidden)
    return layer.output(layer.intermediate(hidden), hidden)


def pool(bert: Any, first_tokens: Tensor) -> Tensor:
    return bert.pooler(first_tokens[:, None])


def _self_attention(attention: Any, hidden: Tensor, batch: Packed) -> Tensor:
    sizes = [group.count * group.length for group in batch.groups]
    projections = [project(hidden) for project in (attention.query, attention.key, attention.value)]
    if batch.spread is not None:
        projections = [projection.index_select(0, batch.spread) for projection in projections]
    rate = attention.dropout.p if attention.training else 0.0
    contexts = []
    for group, *parts in zip(
        batch.groups, *(projection.split(sizes) for projection in projections), strict=True
    ):
        shape = (group.count, group.length, attention.num_attention_heads, -1)
        query, key, value = (part.view(shape).transpose(1, 2) for part in parts)
        contexts.append(_attend(query, key, value, group.keys, rate).transpose(1, 2).flatten(2).flatten(0, 1))
    context = torch.cat(contexts) if len(contexts) > 1 else contexts[0]
    return context if batch.gather is None else context.index_select(0, batch.gather)


def _attend(query: Tensor, key: Tensor, value: Tensor, keys: Tensor | None, rate: float) -> Tensor:
    """Query, key, value and result are [sequences, heads, length, head width]."""
    if rate == 0 or query.device.type != "cpu":
        with nullcontext() if keys is None else sdpa_kernel(ANY_SHAPE_KERNELS):
            return nn.functional.scaled_dot_product_attention(query, key, value, keys, rate)
    # torch has no fused CPU kernel with dropout, and its fallback draws the mask slowly.
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
    if keys is not None:
        scores = scores.masked_fill(~keys, -torch.inf)
    return dropout(scores.softmax(-1), rate, training=True) @ value

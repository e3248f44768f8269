"""BERT's forward pass on a packed batch. The weights and sublayers are transformers' own."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import PreTrainedModel

from goodtok.models.adapters import adapters_of, invertible_of
from goodtok.models.dropout import draws_own_mask, dropout
from goodtok.models.families import family_of, first_position, has_segments
from goodtok.models.packing import Packed

# cuDNN's attention plans each new shape, which costs more than the step when every batch has its own.
ANY_SHAPE_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def encode(bert: PreTrainedModel, batch: Packed, read: Tensor) -> Tensor:
    """Last-layer vectors of the tokens at `read`: [len(read), width]."""
    positions, segments = batch.positions + first_position(bert), batch.segments * has_segments(bert.config)
    hidden = bert.embeddings(
        input_ids=batch.ids[None], position_ids=positions[None], token_type_ids=segments[None]
    )[0]
    if invertible := invertible_of(bert):
        hidden = invertible(hidden)
    for number, layer in enumerate(bert.encoder.layer):
        context = _self_attention(layer.attention.self, hidden, batch)
        if number == len(bert.encoder.layer) - 1:
            # After the last attention, tokens that nobody reads can no longer affect the others.
            context, hidden = context.index_select(0, read), hidden.index_select(0, read)
        bottlenecks = [adapter.layers[number] for adapter in adapters_of(bert)]
        hidden = _feed_forward(layer, layer.attention.output(context, hidden), bottlenecks)
    return hidden


def masked_lm_logits(model: PreTrainedModel, vectors: Tensor, multiple: int = 1) -> Tensor:
    """The vocabulary is padded to a `multiple`, with entries that get no probability."""
    transform = family_of(model.config).transform
    assert transform
    vectors = transform(model, vectors)
    decoder, invertible = model.get_output_embeddings(), invertible_of(model.base_model)
    # The decoder is tied to the embeddings, so an invertible adapter is undone before it.
    vectors = invertible.inverse(vectors) if invertible else vectors
    weight, bias = decoder.weight, decoder.bias
    if spare := -len(bias) % multiple:
        weight = nn.functional.pad(weight, (0, 0, 0, spare))
        bias = nn.functional.pad(bias, (0, spare), value=-1e4)
    return nn.functional.linear(vectors, weight, bias)


def pool(bert: PreTrainedModel, first_tokens: Tensor) -> Tensor:
    return torch.tanh(getattr(bert.pooler, "dense", bert.pooler)(first_tokens))


def _feed_forward(layer: Any, hidden: Tensor, bottlenecks: list[nn.Module]) -> Tensor:
    output = layer.output
    change = output.dropout(output.dense(layer.intermediate(hidden)))
    for bottleneck in bottlenecks:
        change = change + bottleneck(output.LayerNorm(change + hidden))
    return output.LayerNorm(change + hidden)


def _self_attention(attention: Any, hidden: Tensor, batch: Packed) -> Tensor:
    sizes = [group.count * group.length for group in batch.groups]
    projections = _project(hidden, attention.query, attention.key, attention.value)
    rate = attention.dropout.p if attention.training else 0.0
    if batch.attend:
        return batch.attend(batch, projections, attention.num_attention_heads, rate)
    if batch.spread is not None:
        projections = [projection.index_select(0, batch.spread) for projection in projections]
    contexts = []
    by_group = [projection.split(sizes) for projection in projections]
    for group, *parts in zip(batch.groups, *by_group, strict=True):
        shape = (group.count, group.length, attention.num_attention_heads, -1)
        query, key, value = (part.view(shape).transpose(1, 2) for part in parts)
        contexts.append(_attend(query, key, value, group.keys, rate).transpose(1, 2).flatten(2).flatten(0, 1))
    context = torch.cat(contexts) if len(contexts) > 1 else contexts[0]
    return context if batch.gather is None else context.index_select(0, batch.gather)


def _project(hidden: Tensor, *layers: Any) -> list[Tensor]:
    """On a CPU, one wide product is a little faster than three."""
    if hidden.device.type != "cpu":
        return [layer(hidden) for layer in layers]
    weight, bias = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
    return list(nn.functional.linear(hidden, weight, bias).chunk(len(layers), -1))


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

"""BERT's forward pass on a packed batch. The weights and sublayers are transformers' own."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.models.adapters import adapters_of, invertible_of
from goodtok.models.attention import attend_in_groups
from goodtok.models.families import family_of, first_position, has_segments
from goodtok.models.packing import Packed


def encode(bert: PreTrainedModel, batch: Packed, read: Tensor) -> Tensor:
    """Last-layer vectors of the tokens at `read`: [len(read), width]."""
    if own_pass := family_of(bert.config).encode:
        return own_pass(bert, batch, read)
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
    weight, bias = decoder_weights(model)
    if spare := -len(bias) % multiple:
        weight = nn.functional.pad(weight, (0, 0, 0, spare))
        bias = nn.functional.pad(bias, (0, spare), value=-1e4)
    return nn.functional.linear(decoder_input(model, vectors), weight, bias)


def decoder_input(model: PreTrainedModel, vectors: Tensor) -> Tensor:
    transform, invertible = family_of(model.config).transform, invertible_of(model.base_model)
    assert transform
    vectors = transform(model, vectors)
    # The decoder is tied to the embeddings, so an invertible adapter is undone before it.
    return invertible.inverse(vectors) if invertible else vectors


def decoder_weights(model: PreTrainedModel) -> tuple[Tensor, Tensor]:
    decoder = model.get_output_embeddings()
    return decoder.weight, decoder.weight.new_zeros(
        len(decoder.weight)
    ) if decoder.bias is None else decoder.bias


def pool(bert: PreTrainedModel, first_tokens: Tensor) -> Tensor:
    return torch.tanh(getattr(bert.pooler, "dense", bert.pooler)(first_tokens))


def _feed_forward(layer: Any, hidden: Tensor, bottlenecks: list[nn.Module]) -> Tensor:
    output = layer.output
    change = output.dropout(output.dense(layer.intermediate(hidden)))
    for bottleneck in bottlenecks:
        change = change + bottleneck(output.LayerNorm(change + hidden))
    return output.LayerNorm(change + hidden)


def _self_attention(attention: Any, hidden: Tensor, batch: Packed) -> Tensor:
    projections = _project(hidden, attention.query, attention.key, attention.value)
    rate = attention.dropout.p if attention.training else 0.0
    return (batch.attend or attend_in_groups)(batch, projections, attention.num_attention_heads, rate)


def _project(hidden: Tensor, *layers: Any) -> list[Tensor]:
    """On a CPU, one wide product is a little faster than three."""
    if hidden.device.type != "cpu":
        return [layer(hidden) for layer in layers]
    weight, bias = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
    return list(nn.functional.linear(hidden, weight, bias).chunk(len(layers), -1))

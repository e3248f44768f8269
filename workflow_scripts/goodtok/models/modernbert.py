"""ModernBERT: rotary positions, gated feed-forward layers, and norms before each sublayer."""

import torch
from torch import Tensor
from transformers import ModernBertConfig, PreTrainedModel

from goodtok.config.recipes import Architecture
from goodtok.models.attention import attend_in_groups
from goodtok.models.packing import Packed
from goodtok.tokenizer.base import Tokenizer


def new_config(architecture: Architecture, tokenizer: Tokenizer) -> ModernBertConfig:
    """With biases and fast rotations, a head can attend by position alone, which it then learns early."""
    rotations = {"rope_type": "default", "rope_theta": float(architecture.positions)}
    return ModernBertConfig(
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad,
        bos_token_id=tokenizer.cls,
        cls_token_id=tokenizer.cls,
        eos_token_id=tokenizer.sep,
        sep_token_id=tokenizer.sep,
        num_hidden_layers=architecture.layers,
        hidden_size=architecture.width,
        num_attention_heads=architecture.heads,
        intermediate_size=architecture.feed_forward,
        max_position_embeddings=architecture.positions,
        layer_types=["full_attention"] * architecture.layers,
        rope_parameters={"full_attention": rotations},
        attention_bias=True,
        embedding_dropout=architecture.dropout,
        attention_dropout=architecture.dropout,
        mlp_dropout=architecture.dropout,
    )


def encode(bert: PreTrainedModel, batch: Packed, read: Tensor) -> Tensor:
    """Last-layer vectors of the tokens at `read`: [len(read), width]."""
    config, hidden = bert.config, bert.embeddings(input_ids=batch.ids)
    heads, rate = config.num_attention_heads, config.attention_dropout if bert.training else 0.0
    angles = {kind: bert.rotary_emb(hidden, batch.positions[None], kind) for kind in {*config.layer_types}}
    for layer, kind in zip(bert.layers, config.layer_types, strict=True):
        query, key, value = layer.attn.Wqkv(layer.attn_norm(hidden)).chunk(3, -1)
        turned = [_turned(part, heads, *angles[kind]) for part in (query, key)]
        reach = config.local_attention // 2 if kind == "sliding_attention" else None
        context = attend_in_groups(batch, [*turned, value], heads, rate, reach)
        if layer is bert.layers[-1]:
            # After the last attention, tokens that nobody reads can no longer affect the others.
            context, hidden = context.index_select(0, read), hidden.index_select(0, read)
        hidden = hidden + layer.attn.out_drop(layer.attn.Wo(context))
        hidden = hidden + layer.mlp(layer.mlp_norm(hidden))
    return bert.final_norm(hidden)


def _turned(vectors: Tensor, heads: int, cosines: Tensor, sines: Tensor) -> Tensor:
    """Each head's two halves turn against each other. The angles are [1, tokens, head width]."""
    first, second = vectors.unflatten(1, (heads, -1)).chunk(2, -1)
    cosine, sine = (values[0, :, None, : first.shape[-1]] for values in (cosines, sines))
    halves = (first * cosine).addcmul(second, sine, value=-1), (second * cosine).addcmul(first, sine)
    return torch.cat(halves, -1).flatten(1).to(vectors.dtype)

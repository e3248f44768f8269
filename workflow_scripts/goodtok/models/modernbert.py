"""A new ModernBERT: rotary positions, gated feed-forward layers, and norms before each sublayer."""

import numpy as np
import torch
from torch import Tensor
from transformers import ModernBertConfig, ModernBertForMaskedLM, PreTrainedModel

from goodtok.config.recipes import Architecture
from goodtok.models.dropout import replace_dropout
from goodtok.tokenizer.base import Tokenizer

# That of the released model's local layers. Its global ones have a larger one, for 8,192 positions.
ROTARY_BASE = 10_000.0
# Enough to know the frequency of any token that a model will often meet.
COUNTED_TOKENS = 10_000_000


def new_modernbert(architecture: Architecture, tokenizer: Tokenizer, blocks: np.ndarray) -> PreTrainedModel:
    """Its first guess is each token's frequency in the corpus's `blocks`, so no step goes into that."""
    config = ModernBertConfig(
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
        rope_parameters={"full_attention": {"rope_type": "default", "rope_theta": ROTARY_BASE}},
        embedding_dropout=architecture.dropout,
        attention_dropout=architecture.dropout,
        mlp_dropout=architecture.dropout,
    )
    model = ModernBertForMaskedLM(config)
    sample = blocks[:: 1 + blocks.size // COUNTED_TOKENS]
    counts = 1 + np.bincount(sample.ravel(), minlength=len(tokenizer))
    model.decoder.bias.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    replace_dropout(model)
    return model


def logits_at(model: PreTrainedModel, inputs: Tensor, places: Tensor) -> Tensor:
    """`places` are counted through all rows."""
    vectors = model.base_model(input_ids=inputs)[0].flatten(0, 1).index_select(0, places)
    return model.decoder(model.head(vectors))

"""Causal language models, as transformers' own classes."""

import math
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM, PreTrainedModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from goodtok.config.recipes import Architecture
from goodtok.encoder.loading import require_weights
from goodtok.errors import InputError
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.transfer import sources_of


def new_causal_lm(architecture: Architecture, tokenizer: CausalTokenizer, length: int) -> PreTrainedModel:
    """Its context is the `length` that it is trained on, since rotary positions fail beyond that."""
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        bos_token_id=tokenizer.bos,
        eos_token_id=tokenizer.eos,
        num_hidden_layers=architecture.layers,
        hidden_size=architecture.width,
        num_attention_heads=architecture.heads,
        intermediate_size=architecture.feed_forward,
        max_position_embeddings=length,
        attention_dropout=architecture.dropout,
        tie_word_embeddings=True,
    )
    model = LlamaForCausalLM(config)
    # With Llama's own 0.02, a narrow model lingers on word frequencies for a time that depends on its seed.
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=architecture.width**-0.5)
    return model


def load_causal_lm(place: Path | str) -> PreTrainedModel:
    """From a folder, or by its name on the hub."""
    try:
        config = AutoConfig.from_pretrained(place, trust_remote_code=False)
        # transformers would give BERT a causal head, although each token sees those after it.
        is_masked = config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES
        if config.is_encoder_decoder or (is_masked and not getattr(config, "is_decoder", False)):
            raise InputError(f"{place} holds a {config.model_type} model, which is no causal language model")
        model, report = AutoModelForCausalLM.from_pretrained(
            place, config=config, dtype="float32", trust_remote_code=False, output_loading_info=True
        )
    except (ValueError, OSError) as error:
        raise InputError(f"{place} holds no causal language model: {str(error).splitlines()[0]}") from None
    require_weights(place, report["missing_keys"])
    return model


def context_of(model: PreTrainedModel) -> float:
    """Models without a table of positions may state no limit."""
    config = model.config.get_text_config()
    return getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", math.inf)


def check_fit(model: PreTrainedModel, tokenizer: CausalTokenizer, length: int = 0) -> None:
    if len(tokenizer) > (entries := model.get_input_embeddings().num_embeddings):
        raise InputError(f"the tokenizer has {len(tokenizer)} entries, the model only {entries}")
    if length > context_of(model):
        raise InputError(f"length {length} exceeds the model's {context_of(model)} positions")


@torch.no_grad()
def swap_vocabulary(model: PreTrainedModel, old: CausalTokenizer, new: CausalTokenizer, start: str) -> None:
    """Give the input and the output layer rows for `new`. If it extends `old`, the old rows stay."""
    if new.entries == old.entries:
        return
    sources = [[] for _ in new.entries] if start == "random" else sources_of(new, old, average=start == "fvt")
    if new.entries[: len(old)] == old.entries:
        sources[: len(old)] = ([piece] for piece in range(len(old)))
    sources[new.eos], sources[new.bos] = [old.eos], [old.bos]
    before = [table[: len(old)].clone() for table in _tables(model)]
    model.resize_token_embeddings(len(new), mean_resizing=False)
    for table, rows in zip(_tables(model), before, strict=True):
        # Around the old rows' mean, since far from it a new entry would take all the probability.
        table.copy_(rows.mean(0) + torch.randn_like(table) * rows.std(0))
        for entry, pieces in enumerate(sources):
            if pieces:
                table[entry] = rows[pieces].mean(0)
    model.get_input_embeddings().padding_idx = None
    for config in (model.config.get_text_config(), model.generation_config):
        config.bos_token_id, config.eos_token_id, config.pad_token_id = new.bos, new.eos, None


def _tables(model: PreTrainedModel) -> list[torch.Tensor]:
    """The weights with a row for each entry. Tied ones count once."""
    layers = (model.get_input_embeddings(), model.get_output_embeddings())
    return list(dict.fromkeys(weight for layer in layers for weight in layer.parameters()))

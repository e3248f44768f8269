"""Causal language models, as transformers' own classes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedConfig,
    PreTrainedModel,
)
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from goodtok.config.recipes import Architecture
from goodtok.errors import InputError
from goodtok.models.loading import require_weights
from goodtok.models.token_ids import move_ids
from goodtok.models.token_tables import refill_tables, token_tables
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
        tie_word_embeddings=architecture.tied,
    )
    model = LlamaForCausalLM(config)
    # With Llama's own 0.02, a narrow model lingers on word frequencies for a time that depends on its seed.
    spread = architecture.width**-0.5 if architecture.tied else 1
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=spread)
    if not architecture.tied:
        # The model begins as an even guess, and each layer as doing nothing, so there is nothing to unlearn.
        for name, weight in model.named_parameters():
            if name.split(".")[-2] in ("o_proj", "down_proj", "lm_head"):
                torch.nn.init.zeros_(weight)
    return model


@contextmanager
def _reading(place: Path | str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise InputError(f"{place} holds no causal language model: {str(error).splitlines()[0]}") from None


def causal_config(place: Path | str) -> PreTrainedConfig:
    with _reading(place):
        config = AutoConfig.from_pretrained(place, trust_remote_code=False)
    # transformers would give BERT a causal head, although each token sees those after it.
    is_masked = config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES
    if config.is_encoder_decoder or (is_masked and not getattr(config, "is_decoder", False)):
        raise InputError(f"{place} holds a {config.model_type} model, which is no causal language model")
    return config


def load_causal_lm(place: Path | str) -> PreTrainedModel:
    """From a folder, or by its name on the hub."""
    config = causal_config(place)
    with _reading(place):
        model, report = AutoModelForCausalLM.from_pretrained(
            place, config=config, dtype="float32", trust_remote_code=False, output_loading_info=True
        )
    require_weights(place, report["missing_keys"])
    return model


def context_of(model: PreTrainedModel) -> float:
    """Models without a table of positions may state no limit."""
    config = model.config.get_text_config()
    return getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", math.inf)


def stop_ids(model: PreTrainedModel) -> list[int]:
    stated = model.generation_config.eos_token_id
    return [stated] if isinstance(stated, int) else stated or []


def check_fit(model: PreTrainedModel, tokenizer: CausalTokenizer, length: int = 0) -> None:
    """Special tokens that no text gives may lie beyond the table, as one of Gemma 3 1B's does."""
    entries = model.get_input_embeddings().num_embeddings
    beyond = tokenizer.entries[entries:]
    if any(tokenizer.kind(entry) != "special" or entry in tokenizer.bounds for entry in beyond):
        raise InputError(f"the tokenizer has {len(tokenizer)} entries, the model only {entries}")
    if length > context_of(model):
        raise InputError(f"length {length} exceeds the model's {context_of(model)} positions")


def swap_vocabulary(model: PreTrainedModel, old: CausalTokenizer, new: CausalTokenizer, start: str) -> None:
    """Make all tables and ids those of `new`. Special tokens keep their rows, as all do in an extension."""
    if new.entries == old.entries:
        return
    sources = sources_of(new, old, average=start in ("fvt", "distillation"))
    if new.extends(old):
        places = {piece: new.ids[entry] for piece, entry in enumerate(old.entries) if entry in new.ids}
        kept = {entry: [piece] for piece, entry in places.items()}
    else:
        places = {piece: found[0] for piece, found in enumerate(sources_of(old, new, average=False)) if found}
        kept = {}
    for number, entry in enumerate(new.entries):
        is_random = start == "random" and new.kind(entry) != "special"
        sources[number] = kept.get(number, [] if is_random else sources[number])
    tables = token_tables(model)
    move_ids(model, old, new, places)
    refill_tables(model, tables, sources, len(old))

"""Encoders from folders or from an architecture, as transformers' own classes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers
from transformers import BertConfig, BertForMaskedLM, BertModel
from transformers.models.bert.modeling_bert import BertPooler

from goodtok.encoder import adapter_files
from goodtok.encoder.adapters import Adapter, push, stack_of
from goodtok.encoder.dropout import replace_dropout
from goodtok.encoder.layers import normal_linear
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.study.layout import OWN_ADAPTER
from goodtok.study.recipes import Architecture
from goodtok.tokenizer.wordpiece import WordPiece

# We check the loaded weights ourselves; transformers would list every pretraining head as unexpected.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_encoder(folder: Path) -> Any:
    """A checkpoint without a pooler gets a new one, from torch's current seed."""
    return _load(BertModel, folder)


def load_masked_lm(folder: Path) -> Any:
    """With the checkpoint's pooler, which BertForMaskedLM would drop and fine-tuning needs."""
    model = _load(BertForMaskedLM, folder)
    model.bert.pooler = load_encoder(folder).pooler
    return model


def new_masked_lm(architecture: Architecture, tokenizer: WordPiece) -> Any:
    config = BertConfig(
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad,
        num_hidden_layers=architecture.layers,
        hidden_size=architecture.width,
        num_attention_heads=architecture.heads,
        intermediate_size=architecture.feed_forward,
        max_position_embeddings=architecture.positions,
        hidden_dropout_prob=architecture.dropout,
        attention_probs_dropout_prob=architecture.dropout,
    )
    model = BertForMaskedLM(config)
    model.bert.pooler = BertPooler(config)
    model.bert.pooler.dense = normal_linear(config.hidden_size, config.hidden_size)
    replace_dropout(model)
    return model


def save_encoder(model: Any, folder: Path) -> None:
    """transformers' files hold the plain model, and a language adapter lies beside them."""
    stack = stack_of(model.base_model)
    if stack:
        (adapter,) = stack
        del model.base_model.adapters
        adapter_files.save_adapter(adapter, "language", model.config, folder / OWN_ADAPTER)
    model.cpu().save_pretrained(folder)


def check_fit(config: Any, tokenizer: WordPiece, length: int) -> None:
    if len(tokenizer) > config.vocab_size:
        raise InputError(f"the tokenizer has {len(tokenizer)} entries, the encoder only {config.vocab_size}")
    if length > config.max_position_embeddings:
        raise InputError(f"length {length} exceeds the encoder's {config.max_position_embeddings} positions")


def _load(model_class: Any, folder: Path) -> Any:
    # Old BERT configs name no type.
    model_type = read_json(folder / "config.json").get("model_type", "bert")
    if model_type != "bert":
        raise InputError(f"{folder} holds a {model_type} model; goodtok reads BERT checkpoints")
    model, report = model_class.from_pretrained(
        folder, dtype="float32", local_files_only=True, output_loading_info=True
    )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(f"{folder} lacks {len(missing)} weights, such as {missing[0]}")
    if adapter := _own_adapter(folder, model.config, report["unexpected_keys"]):
        push(model.base_model, adapter)
    replace_dropout(model)
    return model


def _own_adapter(folder: Path, config: Any, unexpected: Iterable[str]) -> Adapter | None:
    """Ours lie beside the weights. The authors' lie among them, where transformers would discard them."""
    described = config.__dict__.pop("adapters", None) or {}
    if not described.get("adapters") and not any("adapter" in name for name in unexpected):
        own = folder / OWN_ADAPTER
        return adapter_files.read_adapter(own, config) if own.exists() else None
    if (folder / "model.safetensors").exists():
        tensors = safetensors.torch.load_file(folder / "model.safetensors")
    else:
        tensors = torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)
    settings = [entry for entry in described.get("config_map", {}).values() if isinstance(entry, dict)]
    if len(settings) != 1:
        raise InputError(
            f"{folder} holds adapter weights, but its config.json does not describe exactly one adapter"
        )
    tensors = {name: tensor for name, tensor in tensors.items() if "adapter" in name}
    return adapter_files.build_adapter(tensors, settings[0], True, config, folder)

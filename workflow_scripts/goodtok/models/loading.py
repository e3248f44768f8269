"""Encoders from folders or from an architecture, as transformers' own classes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers
from transformers import BertConfig, BertForMaskedLM, ModernBertForMaskedLM, PreTrainedConfig, PreTrainedModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES, MODEL_MAPPING_NAMES
from transformers.models.bert.modeling_bert import BertPooler

from goodtok.config.recipes import Architecture
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.models import adapter_files, modernbert
from goodtok.models.adapters import Adapter, adapters_of, add_adapter
from goodtok.models.dropout import replace_dropout
from goodtok.models.families import has_bert_layers, usable_positions
from goodtok.models.layers import normal_linear
from goodtok.paths import GENERATION_CONFIG, OWN_ADAPTER
from goodtok.tokenizer.base import ABSENT, Tokenizer

# We check the loaded weights ourselves; transformers would list every pretraining head as unexpected.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_encoder(folder: Path) -> PreTrainedModel:
    """A checkpoint without a pooler gets a new one, from torch's current seed."""
    return _with_pooler(_load(MODEL_MAPPING_NAMES, folder))


def new_encoder(architecture: Architecture, tokenizer: Tokenizer) -> PreTrainedModel:
    return _with_pooler(new_masked_lm(architecture, tokenizer).base_model)


def _with_pooler(bert: PreTrainedModel) -> PreTrainedModel:
    if getattr(bert, "pooler", None) is None:
        bert.pooler = normal_linear(bert.config.hidden_size, bert.config.hidden_size)
    return bert


def load_masked_lm(folder: Path) -> PreTrainedModel:
    """With the checkpoint's pooler, which BertForMaskedLM would drop and fine-tuning needs."""
    model = _load(MODEL_FOR_MASKED_LM_MAPPING_NAMES, folder)
    if has_bert_layers(model.config):
        model.base_model.pooler = _pooler(folder, model.config)
    return model


def _pooler(folder: Path, config: PreTrainedConfig) -> BertPooler:
    saved = {
        name.partition("pooler.")[2]: tensor for name, tensor in _tensors(folder).items() if "pooler." in name
    }
    with torch.device("meta"):  # It draws no random numbers.
        pooler = BertPooler(config)
    if saved:
        pooler.load_state_dict({name: tensor.float().clone() for name, tensor in saved.items()}, assign=True)
    else:
        pooler.dense = normal_linear(config.hidden_size, config.hidden_size)
    return pooler


def _tensors(folder: Path) -> dict[str, torch.Tensor]:
    if (folder / "model.safetensors").exists():
        return safetensors.torch.load_file(folder / "model.safetensors")
    return torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)


def new_masked_lm(architecture: Architecture, tokenizer: Tokenizer) -> PreTrainedModel:
    if architecture.is_modernbert:
        model: PreTrainedModel = ModernBertForMaskedLM(modernbert.new_config(architecture, tokenizer))
    else:
        model = _new_bert(architecture, tokenizer)
    replace_dropout(model)
    return model


def _new_bert(architecture: Architecture, tokenizer: Tokenizer) -> PreTrainedModel:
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
    return model


def save_encoder(model: PreTrainedModel, folder: Path) -> None:
    """transformers' files hold the plain model, and a language adapter lies beside them."""
    stack = adapters_of(model.base_model)
    if stack:
        (adapter,) = stack
        del model.base_model.adapters
        adapter_files.save_adapter(adapter, "language", model.config, folder / OWN_ADAPTER)
    if not model.can_generate():
        return model.cpu().save_pretrained(folder)
    # transformers refuses to save settings that it loads, such as a temperature without sampling.
    generation, model.generation_config = model.generation_config, transformers.GenerationConfig()
    model.cpu().save_pretrained(folder)
    generation.to_json_file(folder / GENERATION_CONFIG)
    model.generation_config = generation


def check_fit(bert: PreTrainedModel, tokenizer: Tokenizer, length: int) -> None:
    entries, positions = bert.config.vocab_size, usable_positions(bert)
    if ABSENT in tokenizer.special_ids:
        raise InputError("the tokenizer lacks some special tokens; goodtok import-tokenizer adds them")
    if len(tokenizer) > entries:
        raise InputError(f"the tokenizer has {len(tokenizer)} entries, the encoder only {entries}")
    if length > positions:
        raise InputError(f"length {length} exceeds the encoder's {positions} positions")


def _load(classes: Mapping[str, Any], folder: Path) -> PreTrainedModel:
    config = read_json(folder / "config.json")
    model_type = config.get("model_type", "bert")  # Old BERT configs name no type.
    masked = model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not config.get("is_encoder_decoder")
    refusal = InputError(f"{folder} holds a {model_type} model; goodtok reads BERT-like encoders")
    if not masked or not isinstance(classes[model_type], str):
        raise refusal
    model, report = getattr(transformers, classes[model_type]).from_pretrained(
        folder, dtype="float32", local_files_only=True, output_loading_info=True
    )
    if not isinstance(getattr(model.base_model, "embeddings", None), torch.nn.Module):
        raise refusal
    require_weights(folder, (key for key in report["missing_keys"] if "pooler" not in key))
    if adapter := _own_adapter(folder, model.config, report["unexpected_keys"]):
        add_adapter(model.base_model, adapter)
    replace_dropout(model)
    return model


def require_weights(place: Path | str, missing: Iterable[str]) -> None:
    if names := sorted(missing):
        raise InputError(f"{place} lacks {len(names)} weights, such as {names[0]}")


def _own_adapter(folder: Path, config: PreTrainedConfig, unexpected: Iterable[str]) -> Adapter | None:
    """Ours lie beside the weights. The authors' lie among them, where transformers would discard them."""
    described = config.__dict__.pop("adapters", None) or {}
    if not described.get("adapters") and not any("adapter" in name for name in unexpected):
        own = folder / OWN_ADAPTER
        return adapter_files.read_adapter(own, config) if own.exists() else None
    settings = [entry for entry in described.get("config_map", {}).values() if isinstance(entry, dict)]
    if len(settings) != 1:
        raise InputError(
            f"{folder} holds adapter weights, but its config.json does not describe exactly one adapter"
        )
    tensors = {name: tensor for name, tensor in _tensors(folder).items() if "adapter" in name}
    return adapter_files.build_adapter(tensors, settings[0], True, config, folder)

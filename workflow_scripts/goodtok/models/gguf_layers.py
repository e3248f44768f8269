"""A causal model's sizes and weights in the layouts of llama.cpp."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gguf
import torch
from gguf import MODEL_ARCH, GGUFWriter
from torch import Tensor
from transformers import PreTrainedModel

from goodtok.errors import InputError


def _pairing_rotations(name: str, weight: Tensor, config: Any) -> Tensor:
    """For Llama, llama.cpp rotates neighbours, where transformers rotates the two halves of a head."""
    if name.split(".")[-2] not in ("q_proj", "k_proj"):
        return weight
    return weight.unflatten(0, (-1, 2, _head_width(config) // 2)).transpose(1, 2).flatten(0, 2)


def _sorting_heads(name: str, weight: Tensor, config: Any) -> Tensor:
    """All queries, keys and values in turn, where GPT-NeoX has those of each head together."""
    if "query_key_value" not in name:
        return weight
    return weight.unflatten(0, (config.num_attention_heads, 3, -1)).transpose(0, 1).flatten(0, 2)


def _completing_norms(name: str, weight: Tensor, config: Any) -> Tensor:
    """Gemma stores a norm's difference from 1."""
    return weight + 1 if name.endswith("norm.weight") else weight


def _transposing(name: str, weight: Tensor, config: Any) -> Tensor:
    return weight.T if ".c_" in name and weight.ndim == 2 else weight


class Layout(NamedTuple):
    architecture: MODEL_ARCH
    rearrange: Callable[[str, Tensor, Any], Tensor] = lambda name, weight, config: weight
    # The kinds of rotary positions that it can state.
    rotations: tuple[str, ...] = ("default", "linear")


LLAMA = Layout(MODEL_ARCH.LLAMA, _pairing_rotations, ("default", "linear", "llama3"))
# By transformers' `model_type`.
LAYOUTS = {
    "llama": LLAMA,
    "mistral": LLAMA,
    "qwen2": Layout(MODEL_ARCH.QWEN2),
    "qwen3": Layout(MODEL_ARCH.QWEN3),
    "gemma": Layout(MODEL_ARCH.GEMMA, _completing_norms),
    "gemma3_text": Layout(MODEL_ARCH.GEMMA3, _completing_norms),
    "gpt_neox": Layout(MODEL_ARCH.GPTNEOX, _sorting_heads),
    "gpt2": Layout(MODEL_ARCH.GPT2, _transposing),
}


def layout_of(config: Any) -> Layout:
    if config.model_type not in LAYOUTS:
        raise InputError(
            f"goodtok writes GGUF for {', '.join(LAYOUTS)}, and this is a {config.model_type} model"
        )
    layout = LAYOUTS[config.model_type]
    if (kind := _rotation(config).get("rope_type", "default")) not in layout.rotations:
        raise InputError(f"goodtok cannot write the rotary positions of the kind {kind} as GGUF")
    return layout


def _head_width(config: Any) -> int:
    return getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads


def _rotation(config: Any, layers: str = "full_attention") -> dict[str, Any]:
    stated = getattr(config, "rope_parameters", None) or {}
    return stated.get(layers, stated)


def add_sizes(writer: GGUFWriter, config: Any) -> None:
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    inner = getattr(config, "intermediate_size", None) or config.n_inner or 4 * config.hidden_size
    writer.add_feed_forward_length(inner)
    writer.add_head_count(config.num_attention_heads)
    if hasattr(config, "rms_norm_eps"):
        writer.add_layer_norm_rms_eps(config.rms_norm_eps)
        writer.add_head_count_kv(config.num_key_value_heads)
        writer.add_key_length(_head_width(config))
        writer.add_value_length(_head_width(config))
    else:
        writer.add_layer_norm_eps(getattr(config, "layer_norm_eps", None) or config.layer_norm_epsilon)
    if hasattr(config, "use_parallel_residual"):
        writer.add_parallel_residual(config.use_parallel_residual)
    if rotation := _rotation(config):
        writer.add_rope_freq_base(rotation["rope_theta"])
        writer.add_rope_dimension_count(int(_head_width(config) * rotation.get("partial_rotary_factor", 1)))
    if rotation.get("rope_type") == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(rotation["factor"])
    if config.model_type == "gemma3_text":
        writer.add_sliding_window(config.sliding_window)
        writer.add_rope_freq_base_swa(_rotation(config, "sliding_attention")["rope_theta"])


def tensors_of(model: PreTrainedModel, layout: Layout) -> Iterator[tuple[str, Tensor]]:
    config = model.config
    names = gguf.get_tensor_name_map(layout.architecture, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        if not (known := names.get_name(name, (".weight", ".bias"))):
            raise InputError(f"llama.cpp has no place for the weight {name}")
        yield known, layout.rearrange(name, weight.detach(), config)
    if (rotation := _rotation(config)).get("rope_type") == "llama3":
        scaled = model.base_model.rotary_emb.inv_freq
        yield (
            "rope_freqs.weight",
            rotation["rope_theta"] ** -(torch.arange(len(scaled)) / len(scaled)) / scaled,
        )

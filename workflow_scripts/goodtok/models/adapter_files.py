"""Adapters in AdapterHub's format, old and new. Every tensor must be used, and none may be missing."""

import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from transformers import PreTrainedConfig

from goodtok.archives import read_blobs
from goodtok.errors import InputError, unknown
from goodtok.files import write_json
from goodtok.models.adapters import ACTIVATIONS, Adapter, Invertible
from goodtok.version import __version__

CONFIG, WEIGHTS, OLD_WEIGHTS = "adapter_config.json", "adapter.safetensors", "pytorch_adapter.bin"

# A stored name, and ours.
NAMES = {
    r"encoder\.layer\.(\d+)\.output\.(?:layer_text_\w+_)?adapters\.[^.]+\.(.+)": r"layers.\1.\2",
    r"invertible_(?:lang_)?adapters\.[^.]+\.(.+)": r"invertible.\1",
}
# Other values of these would give the same tensors another meaning.
PFEIFFER_LAYOUT = {
    "mh_adapter": False,
    "output_adapter": True,
    "original_ln_before": True,
    "original_ln_after": True,
    "residual_before_ln": True,
    "is_parallel": False,
    "scaling": 1.0,
}
# Before configs had a version, "gelu" meant the tanh form.
OLD_ACTIVATIONS = {"gelu": "gelu_new", "gelu_orig": "gelu"}


def read_adapter(path: Path, encoder_config: PreTrainedConfig) -> Adapter:
    """From a folder or a zip file."""
    files = {Path(blob.name).name: blob.data for blob in read_blobs(path, "*adapter*")}
    if CONFIG not in files or not {WEIGHTS, OLD_WEIGHTS} & files.keys():
        raise InputError(f"{path} must hold {CONFIG}, and {WEIGHTS} or {OLD_WEIGHTS}")
    if WEIGHTS in files:
        tensors = safetensors.torch.load(files[WEIGHTS])
    else:
        tensors = torch.load(io.BytesIO(files[OLD_WEIGHTS]), map_location="cpu", weights_only=True)
    described = json.loads(files[CONFIG])
    return build_adapter(tensors, described["config"], "version" not in described, encoder_config, path)


def build_adapter(
    tensors: Mapping[str, Tensor],
    settings: Mapping[str, Any],
    is_old: bool,
    encoder_config: PreTrainedConfig,
    origin: Path,
) -> Adapter:
    def activation(name: str) -> str:
        name = OLD_ACTIVATIONS.get(name.lower(), name.lower()) if is_old else name.lower()
        if name not in ACTIVATIONS:
            raise InputError(f"{origin}: {unknown('non_linearity', name, ACTIVATIONS)}")
        return name

    for key, value in PFEIFFER_LAYOUT.items():
        if settings.get(key, value) != value:
            raise InputError(f"{origin}: {key} is {settings[key]}, but only the Pfeiffer layout is supported")
    width = encoder_config.hidden_size
    inner = int(width // settings["reduction_factor"])
    adapter = Adapter(encoder_config, inner, activation(settings["non_linearity"]))
    # The old form has an activation of its own. The new one shares the bottlenecks'.
    nice = settings.get("invertible_adapter")
    if not nice and settings.get("inv_adapter"):
        nice = {
            **settings,
            "block_type": settings["inv_adapter"],
            "reduction_factor": settings["inv_adapter_reduction_factor"],
        }
    if nice:
        if nice["block_type"] != "nice":
            raise InputError(
                f"{origin}: only the nice invertible adapter is supported, not {nice['block_type']}"
            )
        inner = int(width // 2 // nice["reduction_factor"])
        adapter.invertible = Invertible(width, inner, activation(nice["non_linearity"]))
    _load_exactly(adapter, tensors, origin)
    return adapter


def _load_exactly(adapter: Adapter, tensors: Mapping[str, Tensor], origin: Path) -> None:
    wanted, found = adapter.state_dict(), {}
    for stored, tensor in tensors.items():
        name = re.sub(r"^(bert|roberta)\.", "", stored)
        for pattern, ours in NAMES.items():
            name = re.sub(f"^{pattern}$", ours, name)
        if name not in wanted or name in found:
            raise InputError(f"{origin}: the adapter weight {stored} would be unused")
        if tensor.shape != wanted[name].shape:
            raise InputError(
                f"{origin}: {stored} is {list(tensor.shape)}, but must be {list(wanted[name].shape)}"
            )
        found[name] = tensor
    if missing := sorted(wanted.keys() - found.keys()):
        raise InputError(f"{origin} lacks {len(missing)} adapter weights, such as {missing[0]}")
    adapter.load_state_dict(found)


def save_adapter(adapter: Adapter, name: str, encoder_config: PreTrainedConfig, folder: Path) -> None:
    """In the form that the adapters library loads."""
    settings: dict[str, Any] = {
        "non_linearity": adapter.activation,
        "reduction_factor": encoder_config.hidden_size / adapter.inner,
    }
    if nice := adapter.invertible:
        settings |= {
            "inv_adapter": "nice",
            "inv_adapter_reduction_factor": encoder_config.hidden_size // 2 / nice.inner,
        }
        # The library's new form has no place for an activation of the invertible part's own.
        if nice.activation != adapter.activation:
            own = {
                "reduction_factor": settings["inv_adapter_reduction_factor"],
                "non_linearity": nice.activation,
            }
            settings["invertible_adapter"] = {"block_type": "nice", **own}
    described = {
        "config": PFEIFFER_LAYOUT | settings,
        "name": name,
        "model_type": encoder_config.model_type,
        "hidden_size": encoder_config.hidden_size,
        "version": f"goodtok.{__version__}",
    }
    write_json(folder / CONFIG, described)
    tensors = {
        f"encoder.layer.{number}.output.adapters.{name}.{key}": tensor.cpu()
        for number, layer in enumerate(adapter.layers)
        for key, tensor in layer.state_dict().items()
    }
    for key, tensor in nice.state_dict().items() if nice else ():
        tensors[f"invertible_adapters.{name}.{key}"] = tensor.cpu()
    safetensors.torch.save_file(tensors, folder / WEIGHTS)

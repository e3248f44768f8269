"""The arithmetic of a token, by which contenders get equal compute. Nothing here imports torch."""

from pathlib import Path
from typing import Any

from goodtok.config.recipes import Architecture, Pretraining
from goodtok.errors import InputError
from goodtok.files import read_json

BERT_BASE = Architecture(layers=12, width=768, heads=12, feed_forward=3072)
SIZES = ("layers", "width", "heads", "feed_forward")
# The names that transformers' configs have for each size. BERT's comes first.
KEYS = {
    "layers": ("num_hidden_layers", "n_layer", "num_layers", "n_layers"),
    "width": ("hidden_size", "n_embd", "d_model", "n_embed"),
    "heads": ("num_attention_heads", "n_head", "num_heads", "n_heads"),
    "feed_forward": ("intermediate_size", "n_inner", "ffn_dim"),
    "activation": ("hidden_act", "hidden_activation"),
}
# Feed-forward layers with these have three matrices, not two.
GATED = ("silu", "swiglu", "gelu_pytorch_tanh")


def operations(shape: Architecture, length: float) -> float:
    """Of one token's forward pass through BERT's layers."""
    return shape.layers * shape.width * (8 * shape.width + 4 * shape.feed_forward + 4 * length)


def shape_in(folder: Path) -> Architecture | None:
    """Of a checkpoint that names its sizes as BERT's config does."""
    config = read_json(folder / "config.json")
    sizes = {name: config.get(KEYS[name][0]) for name in SIZES}
    return Architecture.parse(sizes, str(folder)) if all(sizes.values()) else None


def bert_shape(origin: Architecture | Path) -> Architecture:
    if not isinstance(origin, Architecture):
        return shape_in(origin) or BERT_BASE
    return equivalent_shape(origin) if origin.is_modernbert else origin


def equivalent_shape(origin: Architecture | Path) -> Architecture:
    """BERT's layers with as many weights as those of a new gated model, or of this folder's checkpoint."""
    if isinstance(origin, Architecture):
        return origin.changed({"feed_forward": round(1.5 * origin.feed_forward)})
    return shape_of_config(read_json(origin / "config.json"), f"{origin}/config.json")


def shape_of_config(config: dict[str, Any], name: str) -> Architecture:
    config = config.get("text_config", config)
    sizes: dict[str, Any] = {
        size: next(filter(None, map(config.get, keys)), None) for size, keys in KEYS.items()
    }
    if not (sizes["layers"] and (width := sizes["width"])):
        raise InputError(f"{name} does not state the model's layers and width")
    inner = (sizes["feed_forward"] or 4 * width) * (1.5 if sizes["activation"] in GATED else 1)
    # Heads that share their keys and values save weights.
    if shared := config.get("num_key_value_heads"):
        inner -= width * (1 - shared / (sizes["heads"] or 1))
    return Architecture(layers=sizes["layers"], width=width, heads=1, feed_forward=max(1, round(inner)))


def training_operations(recipe: Pretraining, shape: Architecture, entries: int) -> tuple[float, float]:
    """Of a pretraining that predicts every token: in the layers, and in the output layer."""
    # The backward pass takes twice the forward pass, or as much again where the weights are frozen.
    passes = 3 if recipe.trains == "everything" else 2
    tokens = [recipe.batch * phase.steps * phase.length for phase in recipe.phases]
    layers = sum(n * operations(shape, phase.length) for n, phase in zip(tokens, recipe.phases, strict=True))
    output_passes = 2 if recipe.trains == "lora" else 3
    return passes * layers, output_passes * sum(tokens) * 2 * shape.width * entries


def compute_ratio(recipe: Pretraining, shape: Architecture, entries: int, reference: int) -> float:
    """The factor on the steps under which `entries` take the compute that `reference` entries do."""
    own, theirs = (sum(training_operations(recipe, shape, size)) for size in (entries, reference))
    return theirs / own

"""Bottleneck adapters in the Pfeiffer layout. Attributes carry the names of AdapterHub's weights."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from goodtok.models.families import require_bert_layers
from goodtok.models.layers import normal_linear

# By their names in the adapters library.
ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "gelu_new": partial(nn.GELU, approximate="tanh"),
    "gelu": nn.GELU,
    "relu": nn.ReLU,
    "swish": nn.SiLU,
}


class Bottleneck(nn.Module):
    def __init__(self, width: int, inner: int, activation: str) -> None:
        super().__init__()
        self.adapter_down = nn.Sequential(normal_linear(width, inner), ACTIVATIONS[activation]())
        self.adapter_up = normal_linear(inner, width)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.adapter_up(self.adapter_down(hidden))


class Invertible(nn.Module):
    """A NICE coupling of the two halves of each embedding."""

    def __init__(self, width: int, inner: int, activation: str) -> None:
        super().__init__()
        self.inner, self.activation = inner, activation
        half = width // 2
        self.F = nn.Sequential(nn.Linear(half, inner), ACTIVATIONS[activation](), nn.Linear(inner, half))
        self.G = nn.Sequential(nn.Linear(half, inner), ACTIVATIONS[activation](), nn.Linear(inner, half))

    def forward(self, hidden: Tensor) -> Tensor:
        first, second = hidden.chunk(2, -1)
        first = first + self.F(second)
        return torch.cat([first, second + self.G(first)], -1)

    def inverse(self, hidden: Tensor) -> Tensor:
        first, second = hidden.chunk(2, -1)
        second = second - self.G(first)
        return torch.cat([first - self.F(second), second], -1)


class Adapter(nn.Module):
    """A bottleneck for each layer and, in AdapterHub's language adapters, an invertible part."""

    def __init__(self, config: PreTrainedConfig, inner: int, activation: str = "gelu_new") -> None:
        super().__init__()
        self.inner, self.activation = inner, activation
        self.layers = nn.ModuleList(
            Bottleneck(config.hidden_size, inner, activation) for _ in range(config.num_hidden_layers)
        )
        self.invertible: Invertible | None = None


def new_adapter(config: PreTrainedConfig, reduction: int) -> Adapter:
    return Adapter(config, max(1, config.hidden_size // reduction))


def adapters_of(bert: PreTrainedModel) -> list[Adapter]:
    """The encoder's adapters, lowest first."""
    return list(getattr(bert, "adapters", ()))


def add_adapter(bert: PreTrainedModel, adapter: Adapter) -> None:
    require_bert_layers(bert.config)
    bert.adapters = nn.ModuleList([*adapters_of(bert), adapter])


def invertible_of(bert: PreTrainedModel) -> Invertible | None:
    return next((adapter.invertible for adapter in adapters_of(bert) if adapter.invertible), None)

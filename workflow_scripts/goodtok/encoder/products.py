"""Linear layers through oneDNN, on the CPUs where torch's default, MKL, leaves AVX-512 unused."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

# For a smaller weight, preparing oneDNN's kernel for each new batch size costs what it saves.
LEAST_WEIGHTS = 512 * 512


@cache
def onednn_is_faster() -> bool:
    cpu = torch.cpu.get_capabilities()
    has_both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    return bool(has_both and cpu.get("avx512_f") and str(cpu.get("cpu_name")).startswith("AMD"))


def linear(values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    suits = values.is_cpu and values.dtype == torch.float32 and weight.numel() >= LEAST_WEIGHTS
    if not suits or torch.compiler.is_compiling() or not onednn_is_faster() or not values.numel():
        return nn.functional.linear(values, weight, bias)
    rows = OneDnnLinear.apply(values.reshape(-1, values.shape[-1]), weight, bias)
    return rows.view(*values.shape[:-1], -1)


class OneDnnLinear(torch.autograd.Function):
    """torch's own route to oneDNN with gradients copies every tensor into another layout and back."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        # A frozen layer need not keep its input.
        context.save_for_backward(rows if weight.requires_grad else None, weight)
        return _product(rows, weight, bias)

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, weight = context.saved_tensors
        for_rows, for_weight, for_bias = context.needs_input_grad
        return (
            _product(gradient, weight.T) if for_rows else None,
            _product(gradient.T, rows.contiguous().T) if for_weight else None,
            gradient.sum(0) if for_bias else None,
        )


def _product(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def replace_linear(model: nn.Module) -> None:
    """Only the class changes, so tied weights stay tied."""
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = Linear

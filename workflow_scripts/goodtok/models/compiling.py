"""torch.compile and CUDA graphs, which save a GPU from waiting for kernel launches."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch._functorch import config as autograd_config
from transformers import PreTrainedModel
from transformers.modeling_layers import GradientCheckpointingLayer

from goodtok.models.families import encode_padded, has_bert_layers, runs_unpadded
from goodtok.models.forward import encode
from goodtok.models.jagged import can_train, pack_jagged
from goodtok.models.memory import is_out_of_memory
from goodtok.models.packing import pack, to_device

log = logging.getLogger(__name__)

# Why compiling has failed in this process. From then on, it runs everything as it is written.
failures: list[str] = []


def compiled(function: Callable[..., Any], dynamic: bool, graphs: bool = False) -> Callable[..., Any]:
    fast = torch.compile(function, dynamic=dynamic, mode="reduce-overhead" if graphs else None)

    def run(*arguments: Any, **options: Any) -> Any:
        if failures:
            return function(*arguments, **options)
        if graphs:
            torch.compiler.cudagraph_mark_step_begin()
        try:
            # Or the backward pass would be compiled when it first runs, too late to fall back.
            with autograd_config.patch(force_non_lazy_backward_lowering=True):
                return fast(*arguments, **options)
        except Exception as error:  # Compilers fail in many ways.
            if is_out_of_memory(error):
                raise
            reason = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        result = function(*arguments, **options)  # If this fails too, compiling is not to blame.
        failures.append(reason)
        log.warning("torch.compile failed, so training goes on without it, more slowly. %s", reason)
        return result

    return run


def with_compiled_layers(loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """For transformers' own forward pass. Traced whole, it builds a mask that rules out flash attention."""
    forward_of: Callable[..., Any] = cache(lambda kind: compiled(kind.forward, False))
    layers_of = cache(lambda model: [m for m in model.modules() if isinstance(m, GradientCheckpointingLayer)])

    def run(model: PreTrainedModel, *tensors: Tensor, **options: Any) -> Tensor:
        # Only for this pass, since evaluation has too many shapes.
        for layer in layers_of(model):
            layer.forward = partial(forward_of(type(layer)), layer)
        try:
            return loss(model, *tensors, **options)
        finally:
            for layer in layers_of(model):
                del layer.forward

    return run


def copy_gradients(weights: Iterable[Tensor]) -> None:
    """A CUDA graph's next replay overwrites its gradients, so those that accumulate must be copies."""
    for weight in weights:
        if weight.requires_grad:
            weight.register_hook(torch.clone)


class EncoderPass:
    """Runs the encoder on sequences of any lengths, with the chosen speed-ups."""

    def __init__(self, speedups: Collection[str] = ()) -> None:
        self.jagged = "varlen_attention" in speedups
        self.graphs = "compile_finetuning" in speedups and "cuda_graphs" in speedups
        self.compiled = compiled(encode, True, self.graphs) if "compile_finetuning" in speedups else None

    def __call__(
        self,
        bert: PreTrainedModel,
        sequences: Sequence[Sequence[int]],
        second_segments: Sequence[int],
        places: list[int],
    ) -> Tensor:
        if not runs_unpadded(bert.config):
            return encode_padded(bert, sequences, second_segments, places)
        device = bert.device
        if not has_bert_layers(bert.config):
            return encode(bert, pack(sequences, device), to_device(places, device))
        packing = pack_jagged if self.jagged and (not bert.training or can_train(device)) else pack
        if self.compiled is None or not torch.is_grad_enabled():
            return encode(bert, packing(sequences, device, second_segments), to_device(places, device))
        batch = packing(sequences, device, second_segments, bucketed=True)
        read = to_device(np.pad(places, (0, len(batch.ids) - len(places))), device)
        return self.compiled(bert, batch, read)[: len(places)]

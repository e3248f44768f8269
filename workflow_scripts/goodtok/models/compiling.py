"""torch.compile and CUDA graphs, which save a GPU from waiting for kernel launches."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from goodtok.models.families import encode_padded, has_bert_layers
from goodtok.models.forward import encode
from goodtok.models.jagged import can_train, pack_jagged
from goodtok.models.packing import pack, to_device


def compiled(function: Callable[..., Tensor], dynamic: bool, graphs: bool) -> Callable[..., Tensor]:
    if not graphs:
        return torch.compile(function, dynamic=dynamic)
    recorded = torch.compile(function, dynamic=dynamic, mode="reduce-overhead")

    def replay(*arguments: Any, **options: Any) -> Tensor:
        torch.compiler.cudagraph_mark_step_begin()
        return recorded(*arguments, **options)

    return replay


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
        if not has_bert_layers(bert.config):
            return encode_padded(bert, sequences, second_segments, places)
        device = bert.device
        packing = pack_jagged if self.jagged and (not bert.training or can_train(device)) else pack
        if self.compiled is None or not torch.is_grad_enabled():
            return encode(bert, packing(sequences, device, second_segments), to_device(places, device))
        batch = packing(sequences, device, second_segments, bucketed=True)
        read = to_device(np.pad(places, (0, len(batch.ids) - len(places))), device)
        return self.compiled(bert, batch, read)[: len(places)]

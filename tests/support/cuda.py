"""Stand-ins for a GPU, with the words of CUDA and torch."""

from contextlib import contextmanager

import torch

ECC = "uncorrectable ECC error encountered"
BUSY = "CUDA-capable device(s) is/are busy or unavailable"
ASSERT = "device-side assert triggered"


def cuda_error(words):
    return torch.AcceleratorError(
        f"CUDA error: {words}\nCUDA kernel errors might be asynchronously reported at some other API call, so"
        " the stacktrace below might be incorrect.\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1"
    )


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@contextmanager
def room_for_tokens(most, error=None):
    """A larger pass runs out of memory. Gives the sizes of those that did."""
    refused = []

    def check(module, given):
        if isinstance(module, torch.nn.Embedding) and given[0].numel() > most:
            refused.append(given[0].numel())
            raise error or torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    with torch.nn.modules.module.register_module_forward_pre_hook(check):
        yield refused


def overflowing(model):
    """As Gemma 3's, its activations pass fp16's largest number, and the next norm scales them back."""
    with torch.no_grad():
        for layer in model.model.layers:
            for part in (layer.mlp.up_proj, layer.mlp.down_proj):
                part.weight.mul_(2e4)
    return model

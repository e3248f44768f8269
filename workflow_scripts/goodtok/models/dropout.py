"""Dropout that is cheap on a CPU, where torch's own spends ten times as long drawing the mask."""

import numpy as np
import torch
from torch import Tensor, nn

LEVELS = 2**16


def draws_own_mask(values: Tensor) -> bool:
    return values.device.type == "cpu" and not torch.compiler.is_compiling()


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    if not training or rate == 0 or not draws_own_mask(values):
        return nn.functional.dropout(values, rate, training)
    # Seeded from torch's generator, so that torch.manual_seed decides the mask.
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(values.numel() // 4 + 1)
    threshold = round(rate * LEVELS)
    kept = bits.view(np.uint16)[: values.numel()] >= threshold
    scale = kept * np.float32(LEVELS / (LEVELS - threshold))
    return values * torch.from_numpy(scale).view(values.shape).to(values.dtype)


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p, self.training)


def replace_dropout(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p).train(child.training))

"""New layers, initialised as BERT's are."""

from torch import nn

INITIAL_SPREAD = 0.02


def normal_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=INITIAL_SPREAD)
    nn.init.zeros_(layer.bias)
    return layer

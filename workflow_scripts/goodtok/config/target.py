"""The model that the user means to train, and what a tokenizer costs it."""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from goodtok.errors import InputError

DEFAULT_TARGET = "1B"
UNITS = {"M": 10**6, "B": 10**9, "T": 10**12}
SMALLEST, LARGEST = 10**6, 10**13
# Open models have about this width for each layer, and 12 x width² weights in a layer.
WIDTH_PER_LAYER, WIDTH_STEP = 96, 64
CONTEXT = 2048
# Training adds a backward pass, which takes twice the forward pass.
TRAINING_PASSES = 3


class Target(NamedTuple):
    # Without the embeddings.
    weights: float
    width: int
    layers: int

    @classmethod
    def named(cls, size: str) -> "Target":
        weights = float(size[:-1]) * UNITS[size[-1]]
        width = WIDTH_STEP * round((weights * WIDTH_PER_LAYER / 12) ** (1 / 3) / WIDTH_STEP)
        return cls(weights, width, round(weights / (12 * width**2)))

    @property
    def called_for(self) -> float:
        """The entries that Tao et al. (2024) found best for English, in compute-optimal training."""
        return 3_145_728 * (self.weights / 33e6) ** 0.835 / self.width

    def operations_per_token(self, entries: int) -> float:
        """Of a forward pass: the layers, the output layer, and attention over the context."""
        return 2 * self.weights + 2 * self.width * entries + 4 * self.layers * self.width * CONTEXT


def target_size(given: str) -> str:
    """In its usual spelling."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MBT])", given.strip().upper())
    if not found or not SMALLEST <= float(found[1]) * UNITS[found[2]] <= LARGEST:
        raise ValueError(f"expected a number of weights from 1M to 10T, such as 300M or 7B, got {given!r}")
    return f"{float(found[1]):g}{found[2]}"


def checked_target(option: str | None) -> str | None:
    try:
        return option and target_size(option)
    except ValueError as error:
        raise InputError(f"--target: {error}") from None


TargetSize = Annotated[str, AfterValidator(target_size)]

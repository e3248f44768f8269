"""Whether a candidate computes what the plain transformers model does, with and without dropout.

No other model draws a candidate's dropout masks. So with dropout, its gradient is held against its own loss:
the part of the gradient that depends on the masks must predict how that loss changes.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from goodtok.config.recipes import Compute
from goodtok.models.adapters import adapters_of
from goodtok.models.families import encode_padded
from goodtok.training.autotune.synthetic import MadeUp, made_up_learner
from goodtok.training.autotune.workload import Workload
from goodtok.training.device import allow_tf32, choose_device, loss_scaler, seed_torch
from goodtok.training.loop import backpropagate
from goodtok.training.masking import NOT_CHOSEN
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.task_learner import TaskLearner

# Every layer runs the same code, except that the last skips the tokens that nobody reads.
LAYERS = 2
# A candidate may be this many times as far off as the plain model is in the same precision.
LENIENCY = 4
# What is allowed in any case, as shares of the gradient and of the predicted change.
ROUNDING, PREDICTION = 1e-4, 0.15
# The factor by which two draws of the masks may differ more, or less, than the plain model's.
NOISE = 2
DROPOUT_RATE = 0.3
# The change of the loss that is predicted: well above rounding, and small enough to be linear.
CHANGE = 0.02
# The plain model's logits cover every position, so it takes few rows at a time.
PLAIN_ROWS = 4
FP16_SCALE = 1024.0

Passes = Iterator[tuple[Tensor, int]]


class Slope(NamedTuple):
    loss: float
    gradient: Tensor


class Side:
    """A learner, and the way in which its loss is computed."""

    def __init__(self, learner: MadeUp, losses: Callable[[], Passes]) -> None:
        self.model, self.losses, self.device = learner.model.train(), losses, choose_device()
        named = learner.trained_weights().items()
        self.weights = [weight for _, weight in named]
        self.mixed = learner.recipe.mixed_precision
        _sharpen(self.model)
        self.scales = torch.cat([_scale(name, weight).expand(weight.numel()) for name, weight in named])

    def drop(self, part: str | None) -> None:
        for name, module in self.model.named_modules():
            if isinstance(module, nn.Dropout):
                own_part = "attention" if name.endswith("attention.self.dropout") else "the other layers"
                module.p = DROPOUT_RATE if own_part == part else 0.0

    def slope(self, seed: int = 1, exact: bool = False) -> Slope:
        mixed = self.mixed and not exact
        scale = FP16_SCALE if loss_scaler(self.device, mixed).is_enabled() else 1
        seed_torch(seed)
        self.model.zero_grad()
        loss, _ = backpropagate(((loss * scale, n) for loss, n in self.losses()), self.device, mixed)
        parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in self.weights]
        return Slope(loss.item() / scale, nn.utils.parameters_to_vector(parts).double() / scale)

    def under_dropout(self, part: str) -> tuple[float, float]:
        """How much two draws of the masks differ in their gradient, and the error of what that predicts."""
        self.drop(part)
        self.slope()  # Compiling may draw random numbers too.
        noise = self.slope(1).gradient - self.slope(2).gradient
        start = nn.utils.parameters_to_vector(self.weights).detach()
        noise *= self.scales
        step = noise * self.scales * CHANGE / noise.square().sum()
        differences = []
        for sign in (1, -1):
            self._move_to(start + sign * step)
            differences.append(self.slope(1).loss - self.slope(2).loss)
        self._move_to(start)
        return noise.norm().item(), abs((differences[0] - differences[1]) / (2 * CHANGE) - 1)

    def _move_to(self, values: Tensor) -> None:
        """In place, since a CUDA graph has recorded where the weights lie."""
        for weight, own in zip(self.weights, values.split([w.numel() for w in self.weights]), strict=True):
            weight.detach().copy_(own.view_as(weight))


def disagreement(workload: Workload, compute: Compute, folder: Path) -> str:
    """In what the candidate is wrong, or nothing."""
    shape = workload.shape.changed({"layers": min(LAYERS, workload.shape.layers)})
    small = workload.changed({"shape": shape, "lengths": [max(workload.lengths)]})
    plain = _plain_side(made_up_learner(small, Compute(), folder / "plain"))
    learner = made_up_learner(small, compute, folder / "candidate")
    ours = Side(learner, partial(learner.losses, 0, 0))
    for side in (plain, ours):
        side.drop(None)
    allow_tf32(plain.device, False)
    exact = plain.slope(exact=True)
    allow_tf32(plain.device, compute.tf32)
    allowed = max(ROUNDING, LENIENCY * _distance(plain.slope(), exact))
    for _ in range(3):  # CUDA graphs first replay at the third call.
        # Written so that a NaN fails.
        if not (found := _distance(ours.slope(), exact)) <= allowed:
            return f"differs from the plain model by {found:.1e}, where {allowed:.1e} is allowed"
    for part in ("attention", "the other layers"):
        (noise, error), (plain_noise, plain_error) = ours.under_dropout(part), plain.under_dropout(part)
        if not 1 / NOISE <= noise / plain_noise <= NOISE:
            return f"has {noise / plain_noise:.2f} times the plain model's noise under dropout in {part}"
        if not error <= PREDICTION + plain_error:
            return f"gives a gradient that is {error:.0%} off its own loss under dropout in {part}"
    return ""


def _distance(found: Slope, wanted: Slope) -> float:
    gradient = (found.gradient - wanted.gradient).norm() / wanted.gradient.norm()
    return gradient.item() + abs(found.loss / wanted.loss - 1)


def _scale(name: str, weight: Tensor) -> Tensor:
    """Only the lowest weights count under dropout, since their gradient has passed through all the rest."""
    is_low = name.startswith("bert.") and ".1." not in name
    return weight.detach().square().mean().sqrt() if is_low else weight.new_zeros(())


def _sharpen(model: nn.Module) -> None:
    """At their random start, attention and adapters add almost nothing, which would hide a fault."""
    seed_torch(0)
    for name, weight in model.named_parameters():
        if re.search("attention|adapter|classifier", name) and weight.ndim == 2:
            spread = 1.6 if ".query." in name or ".key." in name else 1
            nn.init.normal_(weight, std=spread / weight.shape[1] ** 0.5)


def _plain_side(learner: MadeUp) -> Side:
    """transformers' own forward pass, on padded batches."""
    bert: Any = learner.model.bert
    for adapter in adapters_of(bert):
        for layer, bottleneck in zip(bert.encoder.layer, adapter.layers, strict=True):
            layer.output.register_forward_hook(partial(_with_adapter, bottleneck))
    if isinstance(learner, TaskLearner):
        learner.head.encoder_pass = encode_padded
        return Side(learner, partial(learner.losses, 0, 0))
    assert isinstance(learner, MaskedLanguageModelling)
    return Side(learner, partial(_plain_masked_losses, learner))


def _with_adapter(bottleneck: nn.Module, output: Any, given: tuple[Tensor, Tensor], _: Tensor) -> Tensor:
    summed = output.dropout(output.dense(given[0])) + given[1]
    return output.LayerNorm(summed + bottleneck(output.LayerNorm(summed)))


def _plain_masked_losses(learner: MaskedLanguageModelling) -> Passes:
    inputs, labels = (torch.as_tensor(part, device=learner.device) for part in learner.batch_at(0, 0))
    for rows, wanted in zip(inputs.split(PLAIN_ROWS), labels.split(PLAIN_ROWS), strict=True):
        logits = learner.model(input_ids=rows).logits.flatten(0, 1).float()
        summed = nn.functional.cross_entropy(logits, wanted.flatten(), reduction="sum")
        yield summed / (labels != NOT_CHOSEN).sum(), 0

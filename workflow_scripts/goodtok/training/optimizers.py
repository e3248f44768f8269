"""AdamW, alone or beside Muon. A group's `factor` is its rate as a multiple of the recipe's."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from goodtok.config.recipes import Optimization, Pretraining
from goodtok.models.new_rows import NewRows

MOMENTUM = 0.9
# Beside Muon, and for new rows. Most rows of a table are seldom read, and a short memory serves them better.
BETAS = (0.8, 0.99)
# Keller Jordan's coefficients, which push all singular values close to 1 in five rounds.
ROUNDS, LINEAR, CUBIC, QUINTIC = 5, 3.4445, -4.775, 2.0315


def new_optimizer(model: nn.Module, weights: list[Tensor], recipe: Optimization) -> torch.optim.AdamW:
    found = (module for module in model.modules() if isinstance(module, NewRows))
    new_rows = {rows: size for module in found for rows, size in module.typical_values().items()}
    optimizer = _optimizer_of(model, [weight for weight in weights if weight not in new_rows], recipe)
    for rows, size in new_rows.items():
        assert isinstance(recipe, Pretraining)
        factor = size * recipe.new_rows_rate / recipe.rates[0]
        optimizer.add_param_group({"params": [rows], "factor": factor, "weight_decay": 0.0, "betas": BETAS})
    return optimizer


def _optimizer_of(model: nn.Module, weights: list[Tensor], recipe: Optimization) -> torch.optim.AdamW:
    # Biases and norms, the one-dimensional weights, do not decay.
    vectors = {"params": [weight for weight in weights if weight.ndim == 1], "weight_decay": 0.0}
    others = [weight for weight in weights if weight.ndim > 1]
    if not (isinstance(recipe, Pretraining) and recipe.optimizer == "muon"):
        groups = [{"params": others, "weight_decay": recipe.weight_decay}, vectors]
        return torch.optim.AdamW(groups, lr=recipe.rates[0], eps=1e-8, fused=True)
    tables = {module.weight for module in model.modules() if isinstance(module, nn.Embedding)}
    output = set(model.get_output_embeddings().parameters())  # type: ignore[operator]
    matrices = {weight for weight in others if weight.ndim == 2} - tables - output

    def those(wanted: set[Tensor]) -> list[Tensor]:
        return [weight for weight in others if weight in wanted]

    groups = [
        {"params": those(matrices), "weight_decay": recipe.weight_decay, "muon": True},
        {"params": those(tables), "factor": recipe.embedding_rate_factor},
        {"params": those(set(others) - matrices - tables), "factor": recipe.output_rate_factor},
        vectors | {"factor": recipe.output_rate_factor},
    ]
    optimizer = MuonAndAdamW(groups, lr=recipe.rates[0], betas=BETAS, weight_decay=0.0, fused=True)
    # The loss scaler must skip a step that overflowed. It would leave that to the fused kernel.
    optimizer._step_supports_amp_scaling = False
    return optimizer


class MuonAndAdamW(torch.optim.AdamW):
    """torch's own Muon works in bf16, which takes most CPUs four times as long as the whole step."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in (group for group in self.param_groups if group.get("muon")):
            alike = defaultdict(list)
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                alike[weight.shape].append(weight)
            for weights in alike.values():
                self._update(weights, group["lr"], group["weight_decay"])
        return super().step(closure)

    def _update(self, weights: list[Any], rate: float, decay: float) -> None:
        """Those of one shape share their products. Their gradients are used up, so AdamW passes them over."""
        for weight in (weight for weight in weights if not self.state[weight]):
            # AdamW looks for a step in each state that it loads.
            self.state[weight] = {"step": torch.zeros(()), "momentum": torch.zeros_like(weight)}
        momenta, gradients = [self.state[w]["momentum"] for w in weights], [w.grad for w in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, MOMENTUM)
        rows, columns = weights[0].shape
        if decay:
            torch._foreach_mul_(weights, 1 - rate * decay)
        updates = orthogonalised(torch.stack(gradients)).unbind()
        torch._foreach_add_(weights, updates, alpha=-rate * max(1, rows / columns) ** 0.5)
        for weight in weights:
            weight.grad = None


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of a batch, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(
            gram.baddbmm(gram, gram, beta=CUBIC, alpha=QUINTIC), matrices, beta=LINEAR
        )
    return matrices

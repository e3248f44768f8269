"""One process's copy of a model, whose gradients are averaged with those of its team."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from goodtok.training.team import Team


class LossModule(nn.Module):
    """DistributedDataParallel needs the whole pass to be a module's `forward`."""

    def __init__(self, model: nn.Module, loss: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.loss(self.model, *tensors)


class Replica:
    def __init__(self, model: nn.Module, loss: Callable[..., Tensor], team: Team, some_idle: bool) -> None:
        """`some_idle` says that a pass may leave some of the trained weights unused."""
        self.loss: Any = LossModule(model, loss)
        self.is_alone = team.size == 1
        # During the backward pass that averages: its loss, and the weights that it has reached.
        self._averaging: Tensor | None = None
        self._reached: set[Tensor] = set()
        if not self.is_alone:
            # The buffers never change. The option that says so has a new name since torch 2.13.
            option = "forward_sync_buffers" if torch.__version__ >= "2.13" else "broadcast_buffers"
            constant: Any = {option: False}
            self.loss = DistributedDataParallel(self.loss, find_unused_parameters=some_idle, **constant)
            for weight in (weight for weight in model.parameters() if weight.requires_grad):
                weight.register_post_accumulate_grad_hook(self._reached.add)

    def losses(self, passes: list[list[Tensor]]) -> Iterator[Tensor]:
        """The caller runs each one's backward pass. That of the last averages the gradients."""
        for tensors in passes[:-1]:
            with nullcontext() if self.is_alone else self.loss.no_sync():
                loss = self.loss(*tensors)
            yield loss
        loss = self.loss(*passes[-1])
        self._reached.clear()
        self._averaging = None if self.is_alone else loss
        yield loss
        self._averaging = None

    def release_team(self) -> bool:
        """If the backward pass that averages broke off, the others wait for the rest, and get zeros."""
        if self._averaging is None:
            return False
        waiting = list(_weights_behind(self._averaging) - self._reached)
        self._averaging = None
        torch.autograd.backward(waiting, [weight.new_zeros(()).expand_as(weight) for weight in waiting])
        return True


def _weights_behind(loss: Tensor) -> set[Tensor]:
    nodes: list[Any] = [loss.grad_fn]
    seen = set(nodes)
    for node in nodes:
        new = {earlier for earlier, _ in node.next_functions if earlier} - seen
        seen |= new
        nodes += new
    return {node.variable for node in nodes if hasattr(node, "variable")}

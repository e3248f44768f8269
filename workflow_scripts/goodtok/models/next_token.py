"""The loss of predicting each next token."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

# So many rows of a small vocabulary's logits stay in the CPU's cache.
ROWS = 256


def nats_of(logits: Tensor, targets: Tensor) -> Tensor:
    """A target of -100 has none."""
    return nn.functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="none")


def token_losses(
    model: PreTrainedModel, inputs: Tensor, targets: Tensor, nats: Callable[..., Tensor] = nats_of
) -> Tensor:
    """Through transformers' own forward pass."""
    return nats(model(input_ids=inputs, use_cache=False).logits, targets).view_as(targets)


def summed_loss(
    model: PreTrainedModel, inputs: Tensor, targets: Tensor, nats: Callable[..., Tensor] = nats_of
) -> Tensor:
    return token_losses(model, inputs, targets, nats).sum()


def fused_loss(model: PreTrainedModel, inputs: Tensor, targets: Tensor) -> Tensor:
    """The same for a model that `decodes_plainly`, without ever holding all the logits."""
    hidden = model.base_model(input_ids=inputs, use_cache=False)[0].flatten(0, 1)
    return _DecoderWithLoss.apply(hidden, model.get_output_embeddings().weight, targets.flatten())


@torch.no_grad()
def decodes_plainly(model: PreTrainedModel) -> bool:
    """Whether its logits are one product. Some families add a bias, or scale or cap them."""
    was_training, ids = model.training, torch.arange(4, device=model.device)[None]
    model.eval()
    hidden, logits = (part(input_ids=ids, use_cache=False)[0] for part in (model.base_model, model))
    model.train(was_training)
    decoder = model.get_output_embeddings()
    is_bare = type(decoder) is nn.Linear and decoder.bias is None and decoder.in_features == hidden.shape[-1]
    return is_bare and torch.equal(decoder(hidden), logits)


def weights_for_text(model: PreTrainedModel) -> set[Tensor]:
    """The trainable ones on which the logits of a short text depend. A vision tower's are not among them."""
    was_training, ids = model.training, torch.arange(4, device=model.device)[None]
    nodes = [model.eval()(input_ids=ids, use_cache=False).logits.grad_fn]
    model.train(was_training)
    seen = set(nodes)
    for node in nodes:
        earlier = {source for source, _ in node.next_functions if source is not None} - seen
        seen |= earlier
        nodes += earlier
    return {node.variable for node in nodes if hasattr(node, "variable")}


class _DecoderWithLoss(torch.autograd.Function):
    """It takes the gradients along with the loss, a few rows at a time."""

    @staticmethod
    def forward(context: Any, hidden: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        of_hidden, of_weight, chances = torch.empty_like(hidden), torch.zeros_like(weight), []
        for rows, wanted, of_rows in zip(*(t.split(ROWS) for t in (hidden, targets, of_hidden)), strict=True):
            errors = (rows @ weight.T).softmax(1)
            chances.append(errors.gather(1, wanted[:, None]))
            errors.scatter_(1, wanted[:, None], chances[-1] - 1)
            torch.mm(errors, weight, out=of_rows)
            of_weight.addmm_(errors.T, rows)
        context.gradients = of_hidden, of_weight
        return -torch.cat(chances).clamp(min=torch.finfo(hidden.dtype).tiny).log().sum()

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor, Tensor, None]:
        of_hidden, of_weight = context.__dict__.pop("gradients")
        return of_hidden.mul_(outer[0]), of_weight.mul_(outer[0]), None

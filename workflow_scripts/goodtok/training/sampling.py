"""A softmax over a sample of the vocabulary. A small model spends half its step on the whole one."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from goodtok.training.masking import NOT_CHOSEN

# Enough to know the frequency of any token that a model will often meet.
COUNTED_TOKENS = 10_000_000
# Entries are drawn by this power of their frequency, so that rare ones come up too.
FLATTENING = 0.5


class Sample(NamedTuple):
    entries: np.ndarray
    # The logarithm of the number of entries that each stands for.
    offsets: np.ndarray


def frequencies(blocks: np.ndarray, entries: int) -> np.ndarray:
    """Each entry counts once more, so that none is impossible."""
    counts = 1 + np.bincount(blocks[:: 1 + blocks.size // COUNTED_TOKENS].ravel(), minlength=entries)
    return counts / counts.sum()


def draw_sample(shares: np.ndarray, size: int, random: np.random.Generator) -> Sample:
    """Priority sampling (Duffield et al., 2007): a fixed size, and no bias in any sum over the vocabulary."""
    weights = shares**FLATTENING
    priorities = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priorities, size)
    entries, threshold = np.sort(order[:size]), priorities[order[size]]
    return Sample(entries, np.log(np.maximum(1, threshold / weights[entries])).astype(np.float32))


def sampled_loss(
    vectors: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, entries: Tensor, offsets: Tensor
) -> Tensor:
    """The summed cross-entropy, in which the sampled `entries` stand for all wrong answers."""
    wanted = torch.cat([labels.clamp(min=0), entries])
    sizes = [len(labels), len(entries)]
    (right_rows, rows), (right_bias, biases) = (
        table.index_select(0, wanted).split(sizes) for table in (weight, bias)
    )
    right = (vectors * right_rows).sum(-1).float() + right_bias
    wrong = nn.functional.linear(vectors, rows, biases + offsets).float()
    # Not -inf, which has no gradient where the only entry is the right one.
    wrong = wrong.masked_fill(labels[:, None] == entries, -1e4).logsumexp(-1)
    return (nn.functional.softplus(wrong - right) * (labels != NOT_CHOSEN)).sum()

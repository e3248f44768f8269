"""Two steps of pretraining a tiny model on made-up text, which show whether a machine can train at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from goodtok.cluster.gpus import installed_cards
from goodtok.config.recipes import Architecture, Compute
from goodtok.models.compiling import failures
from goodtok.training.autotune.synthetic import made_up_learner
from goodtok.training.autotune.workload import Workload
from goodtok.training.device import blaming_the_node, choose_device, describe
from goodtok.training.loop import Training

# Its heads are as wide as BERT's, so that attention takes the same kernels.
SMALL = Architecture(layers=1, width=128, heads=2, feed_forward=256)
WORKLOAD = Workload(
    trains="everything", shape=SMALL, entries=1001, batch=16, lengths=[128], mixed_precision=True
)


def rehearse(compute: Compute) -> tuple[str, list[str]]:
    """Says on what, and how, the steps ran, and why compiling failed."""
    device = choose_device()
    with blaming_the_node(), TemporaryDirectory() as name:
        learner = made_up_learner(WORKLOAD, compute, Path(name))
        training = Training(learner, learner.recipe, 1, device)
        training.total_steps = 2
        training.run(Path(name, "checkpoint.pt"), compute.checkpoint_seconds)
    driver = "".join(f", driver {card.driver}" for card in installed_cards()[:1])
    build = f"torch {torch.__version__}"
    if torch.version.cuda:
        build += f" for CUDA {torch.version.cuda}"
    return f"{describe(device)}{driver}, with {build}, in {training.precision}", failures

"""What all objectives share: batches of blocks, in passes and over several processes."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from transformers import PreTrainedModel

from goodtok.config.recipes import Compute, Pretraining
from goodtok.errors import InputError
from goodtok.models.loading import save_encoder
from goodtok.tokenizer.base import Tokenizer
from goodtok.training.jobs import PretrainingJob
from goodtok.training.loop import Learner
from goodtok.training.requirements import require_compiler
from goodtok.training.speedups import Speedups
from goodtok.training.team import Team


class LossModule(nn.Module):
    """DistributedDataParallel needs the whole pass to be a module's `forward`."""

    def __init__(self, model: PreTrainedModel, loss: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.loss(self.model, *tensors)


class LanguageModelling(Learner):
    model: PreTrainedModel
    tokenizer: Tokenizer

    def __init__(self, model: PreTrainedModel, recipe: Pretraining, compute: Compute, team: Team) -> None:
        if recipe.batch < team.size:
            raise InputError(f"{team.size} processes cannot share a batch of {recipe.batch}")
        self.model, self.recipe, self.compute, self.team = model, recipe, compute, team
        self.phases, self.evaluate_every, self.memory = recipe.phases, recipe.evaluate_every, {}
        self.device = next(model.parameters()).device
        self.speedups = Speedups(compute.named_speedups, compute.compile and self.device.type == "cuda")
        if self.speedups.static_shapes and self.device.type == "cuda":
            require_compiler()

    @classmethod
    @abstractmethod
    def for_job(cls, job: PretrainingJob, compute: Compute, device: torch.device, team: Team) -> Self:
        """With the job's tokenizer and the model that it starts from."""

    @staticmethod
    @abstractmethod
    def export(folder: Path, draft: Path) -> bool:
        """Complete and check a copy of a result's weights. Returns whether transformers loads all of it."""

    def facts(self, job: PretrainingJob) -> dict[str, Any]:
        """What the provenance says of the model."""
        return {}

    def save(self, folder: Path) -> None:
        save_encoder(self.model, folder)
        self.tokenizer.save(folder)

    def _train_with(self, loss: Callable[..., Tensor], some_idle: bool = False) -> None:
        """Once it is decided which weights are trained, and whether a pass may leave some of them unused."""
        if any(self.recipe.batch * phase.length > self.compute.pretraining_pass for phase in self.phases):
            self.speedups.accumulate_in(self.model.parameters())
        self.training_loss: Any = LossModule(self.model, loss)
        if self.team.size > 1:
            # The buffers never change. The option that says so has a new name since torch 2.13.
            option = "forward_sync_buffers" if torch.__version__ >= "2.13" else "broadcast_buffers"
            constant: Any = {option: False}
            self.training_loss = DistributedDataParallel(
                self.training_loss.to(self.device), find_unused_parameters=some_idle, **constant
            )

    def _rows_of_passes(self, inputs: Any) -> Iterator[slice]:
        rows = max(1, self.compute.pretraining_pass // inputs.shape[1])
        return (slice(start, start + rows) for start in range(0, len(inputs), rows))

    def _shares(
        self, passes: Iterable[list[Tensor]], targets: int, tokens: int
    ) -> Iterator[tuple[Tensor, int]]:
        """`passes` are this process's, and the two counts are the whole batch's."""
        *earlier, last = passes
        # The processes' gradients are averaged, but the loss is normalised over the whole batch.
        divisor = targets / self.team.size
        with self.training_loss.no_sync() if self.team.size > 1 else nullcontext():
            for tensors in earlier:
                yield self.training_loss(*tensors) / divisor, 0
        yield self.training_loss(*last) / divisor, tokens

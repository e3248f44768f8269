"""What all objectives share: batches of blocks, in passes and over several processes."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from transformers import PreTrainedModel

from goodtok.config.recipes import Compute, Pretraining
from goodtok.errors import InputError
from goodtok.models.loading import save_encoder
from goodtok.tokenizer.base import Tokenizer
from goodtok.training.jobs import PretrainingJob
from goodtok.training.loop import Learner
from goodtok.training.replica import Replica
from goodtok.training.speedups import Speedups
from goodtok.training.team import Team


class LanguageModelling(Learner):
    model: PreTrainedModel
    tokenizer: Tokenizer
    tokens_per_pass: int

    def __init__(self, model: PreTrainedModel, recipe: Pretraining, compute: Compute, team: Team) -> None:
        if recipe.batch < team.size:
            raise InputError(f"{team.size} processes cannot share a batch of {recipe.batch}")
        self.model, self.recipe, self.compute, self.team = model, recipe, compute, team
        self.phases, self.evaluate_every, self.memory = recipe.phases, recipe.evaluate_every, {}
        self.tokens_per_pass = compute.pretraining_pass
        self.device = next(model.parameters()).device
        self.speedups = Speedups(compute.named_speedups, compute.compile and self.device.type == "cuda")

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
        if any(self.recipe.batch * phase.length > self.tokens_per_pass for phase in self.phases):
            self.speedups.accumulate_in(self.model.parameters())
        self.replica = Replica(self.model.to(self.device), loss, self.team, some_idle)

    def shrink_passes(self, phase: int, step: int) -> bool:
        length, own = self.phases[phase].length, self.team.share(self.recipe.batch)
        rows = min(own.stop - own.start, self.tokens_per_pass // length)
        if rows > 1:
            self.tokens_per_pass = (rows + 1) // 2 * length
            self.speedups.accumulate_in(self.model.parameters())
        return rows > 1

    def release_team(self) -> bool:
        return self.replica.release_team()

    def _rows_of_passes(self, inputs: Any) -> Iterator[slice]:
        rows = max(1, self.tokens_per_pass // inputs.shape[1])
        return (slice(start, start + rows) for start in range(0, len(inputs), rows))

    def _shares(
        self, passes: Iterable[list[Tensor]], targets: int, tokens: int
    ) -> Iterator[tuple[Tensor, int]]:
        """`passes` are this process's, and the two counts are the whole batch's."""
        # The processes' gradients are averaged, but the loss is normalised over the whole batch.
        divisor = targets / self.team.size
        for number, loss in enumerate(self.replica.losses(list(passes))):
            yield loss / divisor, 0 if number else tokens

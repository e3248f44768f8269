"""The training loop of pretraining and fine-tuning, with its checkpoints."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.amp import GradScaler

from goodtok.cluster.allocation import OutOfTime
from goodtok.cluster.notes import asked_to_stop
from goodtok.config.recipes import Optimization, Phase
from goodtok.errors import InputError
from goodtok.files import atomic_file, check_format
from goodtok.progress import Progress
from goodtok.training.device import describe, describe_precision, loss_scaler, precision, room_for, seed_torch
from goodtok.training.streams import Stream
from goodtok.training.team import ALONE, Team

log = logging.getLogger(__name__)

CHECKPOINT_FORMAT = 1
# Reading the loss makes the host wait for the GPU, so it is read only at points of the curve.
CURVE_POINTS = 200
MAX_STEPS_BETWEEN_POINTS = 200


class Learner(ABC):
    """What is trained, and on what. A batch must depend only on its phase and step."""

    model: nn.Module
    phases: list[Phase]
    evaluate_every: int
    # What `evaluate` remembers. It is checkpointed.
    memory: dict[str, Any]

    @abstractmethod
    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        """For each pass over a part of the batch: its share of the batch's loss and of its tokens."""

    @abstractmethod
    def evaluate(self, phase: int, steps_done: int) -> dict[str, float]: ...

    def evaluates(self, steps_done: int, ends_phase: bool) -> bool:
        return ends_phase or steps_done % self.evaluate_every == 0

    def should_stop(self) -> bool:
        return False

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}

    def copy_weights(self) -> dict[str, Tensor]:
        weights = self.trained_weights()
        place = room_for(list(weights.values()))
        return {name: weight.detach().to(place, copy=True) for name, weight in weights.items()}

    def restore_weights(self, saved: dict[str, Tensor]) -> None:
        for name, weight in self.trained_weights().items():
            weight.detach().copy_(saved[name])


def rate_factor(phase: Phase, step: int) -> float:
    """Linear warm-up from 0, then linear decay to 0. Steps count from 0."""
    if step < phase.warmup:
        return step / phase.warmup
    return (phase.steps - step) / (phase.steps - phase.warmup)


def backpropagate(
    passes: Iterator[tuple[Tensor, int]], device: torch.device, mixed: bool, scaler: GradScaler | None = None
) -> tuple[Tensor, int]:
    """Accumulate the gradients of a batch. Gives its loss and its tokens."""
    shares: list[Tensor] = []
    tokens = 0
    while True:
        # Autocast covers the forward pass, which runs inside `next`, and not the backward pass.
        with precision(device, mixed):
            result = next(passes, None)
        if result is None:
            return torch.stack(shares).sum(), tokens
        (scaler.scale(result[0]) if scaler else result[0]).backward()
        shares.append(result[0].detach())
        tokens += result[1]


def _optimizer_numbers(weights: dict[str, Tensor]) -> dict[str, int]:
    """The optimizer counts through its groups: first the weights that decay, then the others."""
    names = [name for name, weight in weights.items() if weight.ndim > 1]
    names += [name for name, weight in weights.items() if weight.ndim == 1]
    return {name: number for number, name in enumerate(names)}


def _lengthened(moment: Tensor, weight: Tensor) -> Tensor:
    if not moment.ndim or len(moment) == len(weight):
        return moment
    return torch.cat([moment, moment.new_zeros(len(weight) - len(moment), *moment.shape[1:])])


class Training:
    def __init__(
        self, learner: Learner, recipe: Optimization, seed: int, device: torch.device, team: Team = ALONE
    ) -> None:
        self.team = team
        self.learner, self.recipe, self.seed, self.device = learner, recipe, seed, device
        learner.model.to(device).train()
        self.weights = list(learner.trained_weights().values())
        # Biases and LayerNorm, the one-dimensional weights, do not decay.
        groups = [
            {"params": [w for w in self.weights if w.ndim > 1], "weight_decay": recipe.weight_decay},
            {"params": [w for w in self.weights if w.ndim == 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, lr=recipe.learning_rate, eps=1e-8, fused=True)
        self.scaler = loss_scaler(device, recipe.mixed_precision)
        self.precision = describe_precision(device, recipe.mixed_precision)
        self.total_steps = sum(phase.steps for phase in learner.phases)
        self.step, self.tokens, self.seconds = 0, 0, 0.0
        self.curve: list[dict[str, float]] = []
        self._losses: list[Tensor] = []

    def run(self, checkpoint: Path, checkpoint_seconds: float, deadline: float = math.inf) -> None:
        """Past the monotonic `deadline`, or when asked to stop, it saves and raises OutOfTime."""
        if checkpoint.exists():
            self._load(checkpoint)
            log.info("resuming after step %d", self.step)
        trained = sum(weight.numel() for weight in self.weights)
        log.info("training %s weights on %s, in %s", f"{trained:,}", describe(self.device), self.precision)
        between_points = min(math.ceil(self.total_steps / CURVE_POINTS), MAX_STEPS_BETWEEN_POINTS)
        started = saved = time.monotonic()
        tokens_before, seconds_before = self.tokens, self.seconds
        with Progress("step", self.total_steps, self.step) as progress:
            while self.step < self.total_steps and not self.learner.should_stop():
                phase, step = self._position()
                self.take_step()
                progress.advance()
                ends_phase = step + 1 == self.learner.phases[phase].steps
                evaluates = self.learner.evaluates(self.step, ends_phase)
                if evaluates or ends_phase or self.step % between_points == 0:
                    loss = self._checked_loss()
                    self._losses = []
                    self.curve.append({"step": self.step, "loss": loss})
                    if evaluates or progress.due():
                        speed = (self.tokens - tokens_before) / (time.monotonic() - started)
                        progress.report(f"loss {loss:.4f}, {speed:,.0f} tokens/s")
                if evaluates:
                    self.evaluate(phase)
                self.seconds = seconds_before + time.monotonic() - started
                out_of_time = self.team.decide(time.monotonic() >= deadline or asked_to_stop())
                if self.team.leads and (out_of_time or time.monotonic() - saved >= checkpoint_seconds):
                    self._save(checkpoint)
                    saved = time.monotonic()
                if out_of_time:
                    raise OutOfTime

    def take_step(self) -> None:
        phase, step = self._position()
        if step == 0:
            self.optimizer.state.clear()
        for group in self.optimizer.param_groups:
            group["lr"] = self.recipe.learning_rate * rate_factor(self.learner.phases[phase], step)
        seed_torch(self.seed, Stream.DROPOUT, self.step, *([self.team.rank] if self.team.rank else []))
        passes = self.learner.losses(phase, step)
        loss, tokens = backpropagate(passes, self.device, self.recipe.mixed_precision, self.scaler)
        self.tokens += tokens
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self.weights, self.recipe.clip, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        self._losses.append(self.team.mean(loss))
        self.step += 1

    def evaluate(self, phase: int) -> None:
        self.learner.model.eval()
        with torch.no_grad(), precision(self.device, self.recipe.mixed_precision):
            figures = self.learner.evaluate(phase, self.step)
        self.learner.model.train()
        self.curve.append({"step": self.step, **figures})
        listed = ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
        log.info("step %d: %s", self.step, listed)

    def _position(self) -> tuple[int, int]:
        """The next step's phase, and its number within that phase."""
        phase, step = 0, self.step
        while step >= self.learner.phases[phase].steps:
            step -= self.learner.phases[phase].steps
            phase += 1
        return phase, step

    def _checked_loss(self) -> float:
        loss = torch.stack(self._losses).mean().item() if self._losses else 0.0
        if not math.isfinite(loss):
            raise InputError(f"the loss is {loss} at step {self.step}; the learning rate may be too high")
        return loss

    def _save(self, path: Path) -> None:
        self._checked_loss()  # Diverged weights must not replace the last good checkpoint.
        checkpoint = {
            "format": CHECKPOINT_FORMAT,
            "weights": {name: weight.detach() for name, weight in self.learner.trained_weights().items()},
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
            "memory": self.learner.memory,
            "losses": self._losses,
            **{name: getattr(self, name) for name in ("step", "tokens", "seconds", "curve")},
        }
        with atomic_file(path, "wb") as file:
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # How torch reports a failed write.
                raise OSError(f"{path} could not be written, and is as it was; is the disk full?") from error

    def _restore(self, saved: dict[str, Tensor], moments: dict[int, dict[str, Tensor]]) -> None:
        """By name, as a checkpoint may hold other weights, or lack the rows of inherited special tokens."""
        weights = self.learner.trained_weights()
        saved_numbers, numbers = _optimizer_numbers(saved), _optimizer_numbers(weights)
        state = {}
        for name in weights.keys() & saved.keys():
            weight, rows = weights[name].detach(), saved[name]
            (weight[: len(rows)] if rows.ndim else weight).copy_(rows)
            if found := moments.get(saved_numbers.get(name, -1)):
                state[numbers[name]] = {key: _lengthened(value, weight) for key, value in found.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})

    def _load(self, path: Path) -> None:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        check_format(checkpoint.get("format"), CHECKPOINT_FORMAT, path)
        self._restore(checkpoint["weights"], checkpoint["optimizer"]["state"])
        # A checkpoint from another precision has none, and the scale then finds its level in a few steps.
        if checkpoint.get("scaler"):
            self.scaler.load_state_dict(checkpoint["scaler"])
        self.learner.memory = checkpoint["memory"]
        self._losses = [loss.to(self.device) for loss in checkpoint["losses"]]
        for name in ("step", "tokens", "seconds", "curve"):
            setattr(self, name, checkpoint[name])

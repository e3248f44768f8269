"""The training loop of pretraining and fine-tuning, with its checkpoints."""

import copy
import gc
import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.amp import GradScaler

from goodtok.cluster.allocation import OutOfTime
from goodtok.cluster.notes import asked_to_stop
from goodtok.config.recipes import Mixed, Optimization, Phase, Pretraining
from goodtok.errors import InputError
from goodtok.models.memory import is_out_of_memory
from goodtok.progress import Progress, Speed
from goodtok.training.attempts import SECONDS_BETWEEN_WRITES
from goodtok.training.checkpoints import optimized_names, read_checkpoint, write_checkpoint
from goodtok.training.device import describe, describe_precision, loss_scaler, precision, room_for, seed_torch
from goodtok.training.monitor import Monitor
from goodtok.training.optimizers import new_optimizer
from goodtok.training.schedule import Leg, Schedule
from goodtok.training.streams import Stream
from goodtok.training.team import ALONE, Team

log = logging.getLogger(__name__)

# Reading the loss makes the host wait for the GPU, so it is read seldom.
CURVE_POINTS = 200
MAX_STEPS_BETWEEN_POINTS = 200


class Diverged(InputError):
    """The loss is no longer a number."""


class Learner(ABC):
    """What is trained, and on what. A batch must depend only on its phase and step."""

    model: nn.Module
    phases: list[Phase]
    evaluate_every: int
    tokens_per_pass: float
    # What `evaluate` remembers. It is checkpointed.
    memory: dict[str, Any]

    @abstractmethod
    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        """For each pass over a part of the batch: its share of the batch's loss and of its tokens."""

    @abstractmethod
    def evaluate(self, phase: int, steps_done: int) -> dict[str, float]: ...

    @abstractmethod
    def dev_score(self) -> float:
        """Of the finished training, on data that is neither trained on nor the test set. More is better."""

    def shrink_passes(self, phase: int, step: int) -> bool:
        """Lower `tokens_per_pass`, unless each pass of this step has only one example already."""
        return False

    def release_team(self) -> bool:
        """After a pass broke off. Whether the other processes have ended their step, with wrong gradients."""
        return False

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


def backpropagate(
    passes: Iterator[tuple[Tensor, int]], device: torch.device, mixed: Mixed, scaler: GradScaler | None = None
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


class Training:
    def __init__(
        self, learner: Learner, recipe: Optimization, seed: int, device: torch.device, team: Team = ALONE
    ) -> None:
        self.team = team
        self.learner, self.recipe, self.seed, self.device = learner, recipe, seed, device
        learner.model.to(device).train()
        self.weights = list(learner.trained_weights().values())
        self.optimizer = new_optimizer(learner.model, self.weights, recipe)
        self.mixed = recipe.mixed_precision
        self.scaler, self.precision = loss_scaler(device, self.mixed), describe_precision(device, self.mixed)
        ending = (recipe.cool_down, recipe.branches) if isinstance(recipe, Pretraining) else ()
        self.schedule = Schedule(learner.phases, *ending)
        self.total_steps = self.schedule.total_steps
        # The steps and seconds include those of branches, and the tokens do not.
        self.step, self.tokens, self.seconds = 0, 0, 0.0
        # The steps that the weights have had.
        self.reached = 0
        # What was measured at the end of each branch.
        self.branches: list[dict[str, float]] = []
        # During a branch: the training as it was before.
        self._fork: dict[str, Any] | None = None
        self.curve: list[dict[str, float]] = []
        # When each point of the curve was reached.
        self._times: list[float] = []
        self._losses: list[Tensor] = []
        # Steps that are taken outside `run` are timed, and must keep their passes.
        self._shrinks_passes = False

    def run(
        self,
        checkpoint: Path,
        checkpoint_seconds: float,
        deadline: float = math.inf,
        monitor: Monitor | None = None,
    ) -> None:
        """Past the monotonic `deadline`, or when asked to stop, it saves and raises OutOfTime."""
        self._shrinks_passes = True
        if checkpoint.exists():
            self._load(checkpoint)
            log.info("resuming after step %d", self.step)
        trained = sum(weight.numel() for weight in self.weights)
        log.info("training %s weights on %s, in %s", f"{trained:,}", describe(self.device), self.precision)
        started = saved = time.monotonic()
        seconds_before, loss, loss_read = self.seconds, math.nan, -math.inf
        tokens, work = Speed(self.tokens), Speed(-self.schedule.work_left(self.step))
        if monitor:
            monitor.begin_curve()
            monitor.show_curve(self.curve, self._times)
        with Progress("step", self.total_steps, self.step) as progress:
            while self.step < self.total_steps and not self.learner.should_stop():
                leg, step = self.schedule.position(self.step)
                if leg.is_branch and step == leg.start:
                    self._begin_branch()
                self.take_step()
                progress.advance()
                is_point, evaluates = self._is_measured(leg, step)
                if is_point or time.monotonic() - loss_read >= SECONDS_BETWEEN_WRITES:
                    loss, loss_read = self._mean_loss(), time.monotonic()
                # Only at a point, which all processes of a team reach together.
                if is_point and not math.isfinite(loss):
                    raise Diverged(
                        f"the loss is {loss} at step {self.step}; the learning rate may be too high"
                    )
                speed, left = tokens.per_second(self.tokens), self._seconds_left(work)
                if evaluates or progress.due():
                    progress.report(f"loss {loss:.4f}, {speed:,.0f} tokens/s", left)
                if monitor:
                    monitor.show_progress(self.step, self.total_steps, loss, speed, left)
                if is_point:
                    self._losses = []
                    self._add_point(loss=loss)
                    if evaluates:
                        self.evaluate(leg.phase)
                    if monitor:
                        monitor.show_curve(self.curve, self._times)
                if leg.is_branch and step + 1 == leg.stop:
                    self._end_branch(leg)
                self.seconds = seconds_before + time.monotonic() - started
                out_of_time = self.team.decide(time.monotonic() >= deadline or asked_to_stop())
                if self.team.leads and (out_of_time or time.monotonic() - saved >= checkpoint_seconds):
                    self._save(checkpoint)
                    saved = time.monotonic()
                if out_of_time:
                    raise OutOfTime

    def take_step(self) -> None:
        leg, step = self.schedule.position(self.step)
        if step == 0:
            self.optimizer.state.clear()
        rate = self.recipe.rates[0] * self.schedule.rate_factor(leg, step)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group.get("factor", 1)
        self.reached = self.schedule.done(leg, step) - 1
        loss, tokens = self._find_gradients(leg.phase, step)
        loss = self.team.mean(loss)
        # Loss scaling cannot mend activations beyond 65,504, which models trained in bf16 may have.
        if self.scaler.is_enabled() and not loss.isfinite():
            message = "fp16 overflowed at step %d, and this GPU has no bf16, so training goes on in fp32"
            log.warning(message, self.step + 1)
            self._leave_fp16()
            self.optimizer.zero_grad()
            return self.take_step()
        self.tokens += 0 if leg.is_branch else tokens
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self.weights, self.recipe.clip, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        self._losses.append(loss)
        self.step += 1
        self.reached += 1

    def _is_measured(self, leg: Leg, step: int) -> tuple[bool, bool]:
        """Whether the step that was just taken gives a point of the curve, and whether it is evaluated."""
        if leg.is_branch:
            return False, False
        phases = self.learner.phases
        between = min(
            math.ceil(sum(phase.steps for phase in phases) / CURVE_POINTS), MAX_STEPS_BETWEEN_POINTS
        )
        ends_phase = step + 1 == leg.steps
        evaluates = self.learner.evaluates(self.reached, ends_phase)
        return evaluates or ends_phase or self.reached % between == 0, evaluates

    def _begin_branch(self) -> None:
        self._fork = {
            "weights": self.learner.copy_weights(),
            "optimizer": copy.deepcopy(self.optimizer.state_dict()),
            "losses": list(self._losses),
        }

    def _end_branch(self, leg: Leg) -> None:
        assert self._fork
        self.branches.append({"steps": leg.steps, **self._figures(leg.phase)})
        self.learner.restore_weights(self._fork["weights"])
        self.optimizer.load_state_dict(self._fork["optimizer"])
        self._losses = [loss.to(self.device) for loss in self._fork["losses"]]
        self._fork, self.reached = None, leg.start

    def _find_gradients(self, phase: int, step: int) -> tuple[Tensor, int]:
        """If a GPU runs out of memory, the step starts anew with smaller passes of the same batch."""
        while True:
            seed_torch(self.seed, Stream.DROPOUT, self.reached, *([self.team.rank] if self.team.rank else []))
            try:
                result = backpropagate(self.learner.losses(phase, step), self.device, self.mixed, self.scaler)
            except RuntimeError as error:
                may_shrink = self._shrinks_passes and is_out_of_memory(error)
                if not (may_shrink and self.learner.shrink_passes(phase, step)):
                    raise
                result = None
            if result is None:
                size = self.learner.tokens_per_pass
                log.warning("the GPU ran out of memory, so a pass now takes at most %s tokens", f"{size:,}")
                gc.collect()  # The failed pass holds its tensors in cycles.
            # Until this process has sent its gradients, the others just wait for them.
            has_sent = result is not None or self.learner.release_team()
            if has_sent and not self.team.anyone(result is None) and result:
                return result
            self.optimizer.zero_grad()

    def evaluate(self, phase: int) -> None:
        self._add_point(**self._figures(phase))

    def dev_score(self) -> float:
        with self._evaluating():
            return self.learner.dev_score()

    def _figures(self, phase: int) -> dict[str, float]:
        with self._evaluating():
            figures = self.learner.evaluate(phase, self.reached)
        listed = ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
        log.info("step %d%s: %s", self.reached, " of a branch" if self._fork else "", listed)
        return figures

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        self.learner.model.eval()
        with torch.no_grad(), precision(self.device, self.mixed):
            yield
        self.learner.model.train()

    def _leave_fp16(self) -> None:
        self.mixed, self.scaler = False, loss_scaler(self.device, False)
        self.precision = f"{describe_precision(self.device, False)}, after fp16 overflowed"

    def _add_point(self, **figures: float) -> None:
        self.curve.append({"step": self.reached, **figures})
        self._times.append(time.time())

    def _seconds_left(self, work: Speed) -> float | None:
        left = self.schedule.work_left(self.step)
        return left / speed if (speed := work.per_second(-left)) else None

    def _mean_loss(self) -> float:
        return torch.stack(self._losses).mean().item() if self._losses else 0.0

    def _save(self, path: Path) -> None:
        if not math.isfinite(self._mean_loss()):  # Diverged weights must not replace the last good ones.
            return
        checkpoint = {
            "weights": {name: weight.detach() for name, weight in self.learner.trained_weights().items()},
            "optimizer": self.optimizer.state_dict(),
            "optimized": optimized_names(self.learner.trained_weights(), self.optimizer),
            "fork": self._fork,
            "scaler": self.scaler.state_dict(),
            "memory": self.learner.memory,
            "losses": self._losses,
            "times": self._times,
            "overflowed": self.mixed != self.recipe.mixed_precision,
            **{
                name: getattr(self, name)
                for name in ("step", "reached", "tokens", "seconds", "curve", "branches")
            },
        }
        write_checkpoint(path, checkpoint)

    def _load(self, path: Path) -> None:
        checkpoint = read_checkpoint(path, self.learner.trained_weights(), self.optimizer)
        if checkpoint.get("overflowed") and self.scaler.is_enabled():
            self._leave_fp16()
        # A checkpoint from another precision has none, and the scale then finds its level in a few steps.
        if checkpoint.get("scaler"):
            self.scaler.load_state_dict(checkpoint["scaler"])
        self.learner.memory = checkpoint["memory"]
        self._losses = [loss.to(self.device) for loss in checkpoint["losses"]]
        for name in ("step", "tokens", "seconds", "curve"):
            setattr(self, name, checkpoint[name])
        self._fork, self.branches = checkpoint.get("fork"), checkpoint.get("branches", [])
        self.reached = checkpoint.get("reached", self.step)
        self._times = checkpoint.get("times", [path.stat().st_mtime] * len(self.curve))

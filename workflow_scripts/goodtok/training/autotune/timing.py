"""A candidate's own process: it checks agreement, and then times real steps."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from goodtok.config.recipes import Compute
from goodtok.models import compiling
from goodtok.models.memory import is_out_of_memory
from goodtok.training.autotune.agreement import disagreement
from goodtok.training.autotune.record import OUT_OF_MEMORY, Candidate, Outcome
from goodtok.training.autotune.synthetic import BATCHES, ENDLESS, made_up_learner
from goodtok.training.autotune.workload import Workload
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.loop import Training

# CUDA graphs first replay a shape at its third step.
WARM_UP_ROUNDS = 3
TIMED_SECONDS = 4


def examine(workload: Workload, candidate: Candidate, meet: Callable[[], object]) -> Outcome:
    """`meet` returns when all runs that share the GPU are ready."""
    compute, device = candidate.applied_to(Compute(), workload), choose_device()
    allow_tf32(device, compute.tf32)
    with TemporaryDirectory() as name:
        try:
            # Runs share a GPU only with a candidate that has agreed alone.
            if candidate.runs == 1 and (fault := disagreement(workload, compute, Path(name))):
                return Outcome(candidate=candidate, fault=fault)
            torch.compiler.reset()
            learner = made_up_learner(workload, compute, Path(name))
            training = Training(learner, learner.recipe, 1, device)
            times = [_time(training, phase, meet) for phase in range(len(workload.lengths))]
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            return Outcome(candidate=candidate, fault=OUT_OF_MEMORY)
    if compiling.failures:
        return Outcome(candidate=candidate, fault=f"could not be compiled: {compiling.failures[0]}")
    starts, steps = zip(*times, strict=True)
    return Outcome(candidate=candidate, step_seconds=list(steps), start_seconds=round(sum(starts), 1))


def _time(training: Training, phase: int, meet: Callable[[], object]) -> tuple[float, float]:
    """The seconds that warming up costs, and those of a step."""

    def take_round() -> None:
        # The same batches again, so that no new shape is compiled while the clock runs.
        training.step = phase * ENDLESS + BATCHES
        for _ in range(BATCHES):
            training.take_step()
        training.weights[0].sum().item()  # It waits for the GPU.

    started = time.perf_counter()
    for _ in range(WARM_UP_ROUNDS):
        take_round()
    warm_up = time.perf_counter() - started
    meet()
    started, rounds = time.perf_counter(), 0
    while (seconds := time.perf_counter() - started) < TIMED_SECONDS or not rounds:
        take_round()
        rounds += 1
    return max(0, warm_up - WARM_UP_ROUNDS * seconds / rounds), seconds / rounds / BATCHES

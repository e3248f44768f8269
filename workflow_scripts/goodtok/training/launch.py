"""Start a training job: alone or under torchrun, within its SLURM allocation."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from goodtok.cluster.allocation import Allocation, OutOfTime
from goodtok.cluster.gpus import own_cards
from goodtok.cluster.notes import NOTE, announce_training
from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.training.jobs import FinetuningJob, PretrainingJob
from goodtok.training.state import State

if TYPE_CHECKING:
    from goodtok.training.team import Team

log = logging.getLogger(__name__)

# In the environment: the `compute` that this process must take.
CHOSEN = "GOODTOK_CHOSEN_COMPUTE"
TORCHRUN = "goodtok.training.torchrun"


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


@contextmanager
def equipped(wanted: int, required: int, cpu_allowed: bool) -> Iterator[None]:
    """Take free GPUs, unless SLURM or torchrun has assigned them, and make sure that torch can use them."""
    announce_training()
    with own_cards(0 if under_torchrun() or NOTE in os.environ else wanted):
        from goodtok.training.device import blaming_the_node
        from goodtok.training.requirements import require_gpus

        with blaming_the_node():
            require_gpus(required, cpu_allowed)
            yield


class SpeedupFailed(Exception):
    """The job can go on from its checkpoint on the plain path."""


@contextmanager
def tuned(job: PretrainingJob | FinetuningJob, compute: Compute, deadline: float) -> Iterator[Compute]:
    """The settings to train with: those that autotuning finds, unless an earlier process has chosen them."""
    from goodtok.training.autotune.resolve import has_candidates, resolved
    from goodtok.training.device import blaming_the_node

    if CHOSEN in os.environ or under_torchrun():
        yield Compute.parse(json.loads(os.environ.get(CHOSEN, compute.as_json())))
        return
    chosen = resolved(job, compute, deadline)
    plain = compute.changed({"speedups": [], "compile": False})
    # Asked now, since CUDA answers nothing after a fatal fault.
    compiles = chosen.compile and not isinstance(job, FinetuningJob) and has_candidates()
    is_faster = compiles or chosen.named_speedups or chosen.pretraining_pass > plain.pretraining_pass
    try:
        with blaming_the_node():
            yield chosen
    except (InputError, OSError, OutOfTime):
        raise
    except Exception as error:
        if not is_faster:
            raise
        log.exception("Training failed with speed-ups, so the job goes on without them")
        os.environ[CHOSEN] = plain.as_json()
        raise SpeedupFailed from error


def become_torchrun(processes: int, compute: Compute) -> NoReturn:
    """Run this very command in each process. They share the job's threads."""
    os.environ[CHOSEN] = compute.as_json()
    threads = int(os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0)))
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(max(1, threads // processes)))
    options = ["--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={processes}"]
    # Without --, torchrun takes our --log for an abbreviation of its own options.
    command = [sys.executable, "-m", TORCHRUN, *options, "-m", "--", "goodtok", *sys.argv[1:]]
    os.execv(sys.executable, command)


def run_alone(state: State, train: Callable[[Path], None], output: Path, allocation: Allocation) -> None:
    try:
        state.produce(train, output, allocation.seconds_left())
    except OutOfTime:
        allocation.requeue()
    except SpeedupFailed:  # A new process, since CUDA does not recover from every fault.
        os.execv(sys.executable, [sys.executable, "-m", "goodtok", *sys.argv[1:]])


@contextmanager
def within_gpu_memory() -> Iterator[None]:
    """Training has tried smaller passes by now. A retry with more of the host's memory would not help."""
    from goodtok.models.memory import is_out_of_memory

    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise InputError(
            "the GPU has too little memory to train this model, even with one example in a pass. Take a GPU"
            " with more memory, or choose a smaller model or a shorter length. "
            + str(error).partition(" If reserved")[0]
        ) from None


def run_in_team(
    state: State, train: Callable[[Path, "Team"], None], output: Path, allocation: Allocation
) -> bool:
    """Only the leader locks the state, writes and publishes. Returns whether this process led."""
    from goodtok.training.device import blaming_the_node
    from goodtok.training.team import joined_team

    with blaming_the_node(), joined_team() as team:
        if not team.leads:
            logging.getLogger("goodtok").setLevel(logging.ERROR)
            with suppress(OutOfTime):
                if team.decide():
                    train(state.draft, team)
            return False
        called = []

        def lead(result: Path) -> None:
            called.append(team.decide(True))
            train(result, team)

        run_alone(state, lead, output, allocation)
        if not called:
            team.decide(False)
        return True

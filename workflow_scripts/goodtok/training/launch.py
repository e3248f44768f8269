"""Start a training job: alone or under torchrun, within its SLURM allocation."""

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
from goodtok.training.state import State

if TYPE_CHECKING:
    from goodtok.training.team import Team


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


@contextmanager
def equipped(wanted: int, required: int, cpu_allowed: bool) -> Iterator[None]:
    """Take free GPUs, unless SLURM or torchrun has assigned them, and make sure that torch can use them."""
    announce_training()
    with own_cards(0 if under_torchrun() or NOTE in os.environ else wanted):
        from goodtok.training.requirements import require_gpus

        require_gpus(required, cpu_allowed)
        yield


def become_torchrun(processes: int) -> NoReturn:
    """Run this very command in each process. They share the job's threads."""
    threads = int(os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0)))
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(max(1, threads // processes)))
    options = ["--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={processes}"]
    # Without --, torchrun takes our --log for an abbreviation of its own options.
    command = [sys.executable, "-m", "torch.distributed.run", *options, "-m", "--", "goodtok", *sys.argv[1:]]
    os.execv(sys.executable, command)


def run_alone(state: State, train: Callable[[Path], None], output: Path, allocation: Allocation) -> None:
    try:
        state.produce(train, output, allocation.seconds_left())
    except OutOfTime:
        allocation.requeue()


def run_in_team(
    state: State, train: Callable[[Path, "Team"], None], output: Path, allocation: Allocation
) -> bool:
    """Only the leader locks the state, writes and publishes. Returns whether this process led."""
    from goodtok.training.team import joined_team

    with joined_team() as team:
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

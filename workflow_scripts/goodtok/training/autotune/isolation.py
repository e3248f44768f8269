"""Examine a candidate in processes of its own, so that whatever it does, the caller lives on."""

import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

from goodtok.cluster.mps import shared_gpu
from goodtok.training.autotune.record import Candidate, Outcome
from goodtok.training.autotune.workload import Workload

# Importing torch from a cluster's disk can take minutes, and is no fault of the candidate.
SECONDS_TO_IMPORT = 600

Examine = Callable[[Workload, Candidate, Callable[[], object]], Outcome]


def in_isolation(examine: Examine, workload: Workload, candidate: Candidate, seconds: float) -> Outcome:
    context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
    barrier, processes, pipes = context.Barrier(candidate.runs), [], []
    with shared_gpu(candidate.runs) as environment:
        try:
            for _ in range(candidate.runs):
                ours, theirs = context.Pipe(duplex=False)
                process = context.Process(
                    target=_work, args=(examine, workload, candidate, barrier, environment, theirs)
                )
                process.start()
                theirs.close()
                processes.append(process)
                pipes.append(ours)
            _answers(pipes, SECONDS_TO_IMPORT)
            outcomes = _answers(pipes, seconds)
        except LeftOut as fault:
            return Outcome(candidate=candidate, fault=str(fault))
        finally:
            for process in processes:
                _kill(process)
    rates = zip(*([1 / each for each in outcome.step_seconds] for outcome in outcomes), strict=True)
    together = {"step_seconds": [float(f"{1 / sum(rate):.4g}") for rate in rates]}
    return outcomes[0].changed(together)


class LeftOut(Exception):
    """Its message goes on from "it"."""


def _answers(pipes: list[Connection], seconds: float) -> list[Outcome]:
    deadline, waiting, answers = time.monotonic() + seconds, list(pipes), []
    while waiting:
        ready = wait(waiting, max(0, deadline - time.monotonic()))
        if not ready:
            raise LeftOut(f"did not finish in {seconds:g} seconds")
        pipe = next(pipe for pipe in waiting if pipe in ready)
        waiting.remove(pipe)
        try:
            answers.append(answer := pipe.recv())
        except EOFError:
            raise LeftOut("crashed its process") from None
        if answer.fault:
            raise LeftOut(answer.fault)
    return answers


def _work(
    examine: Examine,
    workload: Workload,
    candidate: Candidate,
    barrier: Any,
    environment: dict[str, str],
    pipe: Connection,
) -> None:
    os.environ |= environment
    pipe.send(Outcome(candidate=candidate))
    try:
        pipe.send(examine(workload, candidate, barrier.wait))
    except Exception as error:  # Libraries, drivers and compilers fail in many ways.
        reason = " ".join(str(error).split())[:200]
        pipe.send(Outcome(candidate=candidate, fault=f"failed with {type(error).__name__}: {reason}"))


def _kill(process: Any) -> None:
    """With the compiler's workers."""
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.kill()
    process.join()

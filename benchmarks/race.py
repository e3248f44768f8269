"""Runs the sides of a comparison by turns. Each has its own process, and so its own peak memory."""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from goodtok.cli import collect_rarely

OURS, BASELINE = "goodtok", "baseline"

Lap = dict[str, Any]


class Clock:
    """A side calls `lap` once when it is ready and warm, and then after each round of work."""

    def __init__(self, referee: Connection) -> None:
        self.referee, self.started = referee, time.perf_counter()

    def lap(self, **facts: Any) -> None:
        """Report, and wait for the next turn. After the last round it does not return."""
        torch = sys.modules.get("torch")
        if torch and torch.cuda.is_initialized():
            torch.cuda.synchronize()
            facts["gpu_mb"] = torch.cuda.max_memory_reserved() / 1e6
        seconds = time.perf_counter() - self.started
        self.referee.send({"seconds": seconds, "memory_mb": peak_memory_mb(), **facts})
        if not self.referee.recv():
            sys.exit()
        self.started = time.perf_counter()


Side = Callable[[Clock], None]


def peak_memory_mb() -> float:
    """Of this process or its largest child."""
    return (
        max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        / 1e3
    )


def race(sides: dict[str, Side], rounds: int) -> dict[str, list[Lap]]:
    """Each side's laps. The first is its start-up, and counts in no ratio."""
    # A forked or spawned process would inherit this one's peak memory.
    context = multiprocessing.get_context("forkserver")
    pipes, processes = {}, []
    for name, side in sides.items():
        pipes[name], theirs = context.Pipe()
        processes.append(context.Process(target=_run_side, args=(side, theirs)))
        processes[-1].start()
        theirs.close()
    try:
        laps = {name: [pipe.recv()] for name, pipe in pipes.items()}
        for number in range(rounds):
            for name in list(sides)[:: -1 if number % 2 else 1]:
                pipes[name].send(True)
                laps[name].append(pipes[name].recv())
        for pipe in pipes.values():
            pipe.send(False)
    except BaseException:
        for process in processes:
            process.terminate()
        raise
    finally:
        for process in processes:
            process.join()
    return laps


def _run_side(side: Side, referee: Connection) -> None:
    multiprocessing.set_start_method("fork", force=True)  # As in a job.
    collect_rarely()
    side(Clock(referee))


def summarise(laps: dict[str, list[Lap]], matmul_rate: float | None = None) -> dict[str, Any]:
    """A ratio is a side's seconds over goodtok's, in the same round."""
    ours = laps[OURS][1:]
    if len({str(side[-1]["result"]) for side in laps.values() if "result" in side[-1]}) > 1:
        raise ValueError(f"the sides disagree: { ({name: side[-1] for name, side in laps.items()}) }")
    sides = {}
    for name, (start, *timed) in laps.items():
        ratios = [lap["seconds"] / own["seconds"] for lap, own in zip(timed, ours, strict=True)]
        seconds = [lap["seconds"] for lap in timed]
        sides[name] = {
            "ratio": statistics.median(ratios),
            "spread": [min(ratios), max(ratios)],
            "seconds": seconds,
            "start_seconds": start["seconds"],
            "per_second": sum(lap["units"] for lap in ours) / sum(seconds),
            "peak_memory_mb": timed[-1]["memory_mb"],
            "peak_gpu_mb": timed[-1].get("gpu_mb"),
        }
    share = matmul_rate and laps[OURS][0]["flops_per_unit"] * sides[OURS]["per_second"] / matmul_rate
    return {key: sides[BASELINE][key] for key in ("ratio", "spread")} | {
        "matmul_share": share,
        "sides": sides,
    }


def show(name: str, summary: dict[str, Any]) -> None:
    share = f", {summary['matmul_share']:.0%} of the matrix-multiply rate" if summary["matmul_share"] else ""
    print(f"{name}: {summary['work']}{share}")
    for side, found in summary["sides"].items():
        low, high = found["spread"]
        print(
            f"  {side:<20}{found['ratio']:6.2f} times our time ({low:.2f} to {high:.2f})"
            f"{found['per_second']:12,.0f} {summary['unit']}/s{found['peak_memory_mb']:8,.0f} MB",
            flush=True,
        )

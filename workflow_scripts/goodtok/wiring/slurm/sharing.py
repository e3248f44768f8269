"""Which fine-tuning runs share a SLURM job. To Snakemake, each stays a job of its own."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import Any

from snakemake.iocontainers import Namedlist

from goodtok.cluster.requests import RUN_MEMORY_MB
from goodtok.errors import InputError
from goodtok.study.grid import Cell, Grid
from goodtok.study.sizes import Sizes
from goodtok.study.stages import FINETUNING
from goodtok.training.autotune.record import Record
from goodtok.training.autotune.search import Search
from goodtok.training.autotune.workload import Workload
from goodtok.wiring.names import own_name

# For the jobs that become ready at almost the same time.
SECONDS_TO_GATHER = 5


class SharedJob:
    """What the SLURM plugin needs of a job in order to submit it."""

    def __init__(self, members: list[Any], most_memory_mb: int) -> None:
        first = members[0]
        self.members, self.name, self.rule, self.wildcards = members, first.name, first.rule, ["together"]
        self.threads, resources = max(first.threads, len(members)), dict(first.resources.items())
        if own := resources.get("mem_mb"):
            resources["mem_mb"] = max(own, min(own + RUN_MEMORY_MB * (len(members) - 1), most_memory_mb))
        self.resources = Namedlist(fromdict=resources)

    def is_group(self) -> bool:
        return False


def members(jobs: list[Any]) -> list[Any]:
    """The jobs that Snakemake knows."""
    return [member for job in jobs for member in getattr(job, "members", [job])]


class Sharing:
    """Holds runs back until their job is full, or no more are about to come."""

    def __init__(self, grid: Grid) -> None:
        self.config, self.sizes, self.lock = grid.config, Sizes(grid), Lock()
        self.waiting: dict[object, list[Any]] = defaultdict(list)
        self.last_hope = time.monotonic()

    def offer(self, job: Any) -> Iterator[Any]:
        """Gives what can be submitted now. A retry runs alone, in case the company was the cause."""
        if job.is_group() or own_name(job.rule) != FINETUNING.rule or job.attempt > 1:
            yield job
            return
        workload = self.sizes.finetuning(
            Cell(job.wildcards.language, job.wildcards.model, job.wildcards.task)
        )
        runs, kind = self._runs(workload), workload.as_json()
        with self.lock:
            self.waiting[kind].append(job)
            self.last_hope = time.monotonic()
            full = self.waiting.pop(kind) if len(self.waiting[kind]) >= runs else []
        if full:
            yield self._joined(full)

    def overdue(self, active: int, most_jobs: int | None) -> list[Any]:
        """At Snakemake's limit of jobs, more runs may come as soon as an active one ends."""
        with self.lock:
            if active and most_jobs and active + sum(map(len, self.waiting.values())) >= most_jobs:
                self.last_hope = time.monotonic()
            if time.monotonic() - self.last_hope < SECONDS_TO_GATHER:
                return []
            return [self._joined(self.waiting.pop(kind)) for kind in list(self.waiting)]

    def _runs(self, workload: Workload) -> int:
        compute = self.config.compute
        if compute.runs_per_job != "auto":
            return compute.runs_per_job
        if compute.speedups != "auto" or self.config.cluster.gpu == "none":
            return 1
        with suppress(InputError):  # The run itself reports a damaged record.
            if record := Record.latest():
                best = Search(workload, compute, record.outcomes(workload)).shared(compute.training_threads)
                return best.candidate.runs if best else 1
        return 1

    def _joined(self, jobs: list[Any]) -> Any:
        return SharedJob(jobs, self.config.cluster.max_memory_mb) if len(jobs) > 1 else jobs[0]

"""One short job on each partition: submitting it, and what it does there."""

import os
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from goodtok.cluster.obstacles import remedy_for
from goodtok.cluster.requests import RUN_MEMORY_MB
from goodtok.cluster.slurm import KILLED, address, cluster_of, look_up, slurm, submit
from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.files import read_json, write_json
from goodtok.installation import job_command
from goodtok.locks import is_locked, try_lock
from goodtok.preflight.findings import Finding
from goodtok.preflight.partitions import Destination
from goodtok.study.job import as_options
from goodtok.study.stages import FINETUNING
from goodtok.training.autotune.workload import Workload

JOB_MINUTES = 20
# The disk is looked at every second. SLURM is asked at ever longer pauses, between these two.
SHORTEST_PAUSE, LONGEST_PAUSE = 2, 60
# Until a file that another node wrote must be visible.
LATENCY_SECONDS = 60
# In a probe's folder.
HELD, FINDINGS, LOG, WORKLOADS = "held", "findings.json", "job.log", "workloads.json"
SCRIPT = """#!/bin/sh
[ "${{SLURM_RESTART_COUNT:-0}}" = 0 ] || exit 0
{snakemake_python} -c 'import snakemake' && exec {command}
"""


class Probe:
    def __init__(
        self,
        destination: Destination,
        compute: Compute,
        snakemake_python: str,
        workloads: Sequence[Workload] = (),
    ) -> None:
        """With `workloads`, the job autotunes them, and does nothing else."""
        Path("logs/check").mkdir(parents=True, exist_ok=True)
        self.folder = Path(mkdtemp(prefix=f"{destination.kind}-", dir="logs/check")).absolute()
        self.python, self.key = snakemake_python, f"cluster.{destination.kind}_partition"
        self.held = (self.folder / HELD).open("w")
        with suppress(OSError):
            try_lock(self.held)
        rule, need = max(destination.needs.items(), key=lambda item: item[1].gpus)
        cluster = destination.cluster
        command = f"{job_command()} probe {shlex.quote(str(self.folder))}"
        if need.gpus:
            required = need.gpus if cluster.gpu == "required" else None
            training = {"compute": compute, "gpus": required, "expects_gpu": cluster.gpu != "none"}
            command += f" {as_options(training)}"
        most = destination.resources[rule]
        if workloads:
            write_json(self.folder / WORKLOADS, [workload.as_dict() for workload in workloads])
            assert FINETUNING.need
            # Room for as many runs as may share a job.
            self.minutes, cores = most["runtime"], compute.training_threads
            memory = FINETUNING.need(compute).memory_mb + RUN_MEMORY_MB * (cores - 1)
            memory = min(memory, cluster.max_memory_mb)
        else:
            # A small request starts sooner. The real ones were put to SLURM before.
            self.minutes, cores = min(JOB_MINUTES, most["runtime"]), 1
            memory = min(8000, most["mem_mb"])
        options = destination.options(rule, runtime=self.minutes, mem_mb=memory, cores=cores)
        script = SCRIPT.format(snakemake_python=shlex.quote(snakemake_python), command=command)
        self.job = submit("goodtok-check", script, self.folder / LOG, options, cluster_of(most))

    def findings(self, deadline: float) -> list[Finding]:
        """Waits until the job has ended or requeued itself, or until this time on the monotonic clock."""
        file, pause = self.folder / FINDINGS, SHORTEST_PAUSE
        while True:
            found = look_up(self.job)
            state, reason = found.state, found.reason
            if found.has_ended or (file.exists() and state != "RUNNING"):
                break
            allowance = 60 * self.minutes if state == "RUNNING" else 0
            remedy = remedy_for(found)
            if remedy or time.monotonic() > deadline + allowance:
                text = f"job {self.job} is still {state} ({reason})"
                remedy = remedy or (
                    f"If the queue is only busy, raise cluster.check_minutes; otherwise change {self.key}"
                )
                return [Finding("FAILED", "Test job", f"{text}. {remedy}")]
            if file.exists():
                time.sleep(pause)
            elif _appears(file, pause):
                pause = SHORTEST_PAUSE
                continue
            pause = min(2 * pause, LONGEST_PAUSE)
        if state == "COMPLETED":
            _appears(file, LATENCY_SECONDS)
        return [Finding(*one) for one in read_json(file)] if file.exists() else [self._silence(state)]

    def _silence(self, state: str) -> Finding:
        log = self.folder / LOG
        if state in KILLED:
            text = f"was ended by SLURM. Read {log}, and check again"
        elif not log.exists():
            text = f"wrote nothing, so its node cannot write to {Path.cwd()}. Put the study on a shared disk"
        else:
            last = " ".join(log.read_text(errors="replace").strip().splitlines()[-2:])
            text = (
                f"could not run goodtok with {self.python}: {last!r}. Install it, and the Python that its"
                f" environment links to, on a disk that the nodes share. The log is {log}"
            )
        return Finding("FAILED", "Test job", f"job {self.job} ({state}) {text}")

    def cancel(self) -> None:
        self.held.close()
        with suppress(InputError):
            slurm("scancel", *address(self.job))


def _appears(file: Path, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not file.exists() and time.monotonic() < deadline:
        time.sleep(1)
    return file.exists()


def probe_node(folder: Path, training: list[Finding]) -> None:
    """The requeue comes last, since it ends this process if it succeeds."""
    job, node = os.environ["SLURM_JOB_ID"], os.uname().nodename
    found = [Finding("ok", "Test job", f"job {job} on {node} sees the study's folder and {sys.executable}")]
    try:
        shared = is_locked(folder / HELD)
    except OSError:
        shared = False
    if not shared:
        text = (
            f"{node} does not see the submitting host's locks, so two jobs with the same recipe and data"
            " would disturb each other. Use another file system if two of your models are identical"
        )
        found.append(Finding("warning", "File locks", text))
    write_json(folder / FINDINGS, [*found, *training, Finding("ok", "Requeue", "a job may requeue itself")])
    try:
        slurm("scontrol", "requeue", job)
    except InputError as error:
        text = f"{error}. Snakemake will submit such a job anew at each time limit, so it must keep running"
        write_json(folder / FINDINGS, [*found, *training, Finding("warning", "Requeue", text)])

"""Stand-ins for SLURM's commands, and our executor under a stand-in for Snakemake."""

import asyncio
import os
import shlex
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

from snakemake.iocontainers import Namedlist
from snakemake_executor_plugin_slurm import Executor, ExecutorSettings

from goodtok.cluster.supervisor import Supervisor
from goodtok.wiring.slurm.executor import SlurmExecutor, take_place_of
from support import write

TIMED_OUT = "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation"


def says(*lines):
    return f"printf '%s\\n' {shlex.join(lines)}"


def fails(*lines):
    return f"{says(*lines)} >&2; exit 1"


def over_limit(name):
    policy = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
    return fails(f"sbatch: error: {name}", f"sbatch: error: Batch job submission failed: {policy}")


class Commands:
    def __init__(self, folder, monkeypatch):
        self.folder = folder / "bin"
        monkeypatch.setenv("PATH", str(self.folder), prepend=os.pathsep)

    def answer(self, name, *answers):
        """Shell code for each call. The last repeats, and $call counts them all."""
        done = len(self.calls(name))
        cases = [f"{done + number}) {code} ;;" for number, code in enumerate(answers[:-1], 1)]
        log = shlex.quote(str(self.folder / f"{name}.calls"))
        start = f'#!/bin/sh\necho "$*" >> {log}\ncall=$(wc -l < {log})\ncase $call in'
        write(self.folder / name, "\n".join([start, *cases, f"*) {answers[-1]} ;;", "esac"])).chmod(0o755)

    def calls(self, name):
        file = self.folder / f"{name}.calls"
        return file.read_text().splitlines() if file.exists() else []


class Job:
    name, rule, attempt, restart_times, threads = "fit", None, 1, 3, 1
    is_group, log_info, register = Mock(return_value=False), Mock(), Mock()

    def __init__(self, number, command="true", **resources):
        self.jobid, self.command = number, command
        self.wildcards, self.log = [f"seed{number}"], [f"logs/{number}.log"]
        self.resources = Namedlist(fromdict={"mem_mb": 100, "runtime": 5} | resources)


class Driven(SlurmExecutor):
    """It has no thread. Each `look` is one turn of that thread, at which SLURM is due to be asked."""

    def __init__(self, latency=0, **settings):
        workflow = MagicMock(workdir_init=Path.cwd())
        workflow.executor_settings = ExecutorSettings(status_command="squeue", requeue=True, **settings)
        workflow.executor_settings.init_seconds_before_status_checks = 0
        workflow.execution_settings.latency_wait = latency
        workflow.resource_settings = Mock(nodes=100, cores=1, local_cores=1)
        remote = {"max_status_checks_per_second": 1, "jobname": "{jobid}", "jobscript": None}
        workflow.remote_execution_settings = SimpleNamespace(**remote)
        supervisor = Supervisor(Path("supervisor"), {"job": None, "path": "supervisor"})
        (supervisor.folder / "training").mkdir(parents=True)
        take_place_of(SimpleNamespace(executor=Executor), supervisor, MagicMock())
        self.grid.config.cluster.reserve_seconds = 0
        self.succeeded, self.failed, self.warnings = [], {}, []
        super().__init__(workflow, Mock(warning=self.warnings.append))
        self.warnings.clear()

    def _wait_thread(self):
        pass

    def clean_old_logs(self):
        pass

    def format_job_exec(self, job):
        return f"{self.get_job_exec_prefix(job)} && ({job.command}) && {self.get_job_exec_suffix(job)}"

    def report_job_success(self, job_info):
        self.succeeded.append(job_info.job.jobid)

    def report_job_error(self, job_info, msg, **_):
        self.failed[job_info.job.jobid] = msg

    def look(self, times=1):
        """Gives the SLURM id of each active job."""

        async def turn():
            before, self.active_jobs = self.active_jobs, []
            still = [submitted async for submitted in self.check_active_jobs(before)]
            self.active_jobs += still

        for _ in range(times):
            asyncio.run(turn())
        return {submitted.job.jobid: submitted.aux["id"] for submitted in self.active_jobs}

    def start(self, *jobs):
        self.run_jobs(list(jobs))
        return self.look()

"""Snakemake's SLURM executor, with our own ways to start a job and to see it end."""

import re
import shlex
import sys
import time
from collections.abc import AsyncIterator, Iterable
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from typing import Any

from snakemake_executor_plugin_slurm import Executor, utils
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from goodtok.cluster.notes import NOTE
from goodtok.cluster.requests import FINISHED
from goodtok.cluster.slurm import BUSY, GONE, Queued, leave_allocation, queue
from goodtok.cluster.supervisor import Supervisor
from goodtok.errors import InputError
from goodtok.files import read_json, write_json
from goodtok.study.grid import Grid
from goodtok.wiring.slurm.members import FIELDS, METHODS, require
from goodtok.wiring.slurm.sharing import SharedJob, Sharing

SECONDS_BETWEEN_LOOKS = 1
NOT_ASKED = Queued("")
QUEUE_IS_FULL = re.compile("MaxSubmit|GrpSubmit")
# SLURM's reasons for a wait that does not end by itself.
NEVER_STARTS = re.compile("PerJob|Partition(Time|Node)Limit|PartitionConfig|BadConstraints|Invalid|[Hh]eld")


def take_place_of(plugin: Any, supervisor: Supervisor, grid: Grid) -> None:
    """As a plugin of its own, it would not take the --slurm-* options or a site's profile."""
    require(plugin.executor, METHODS)
    require(utils, ["get_job_wildcards"])
    SlurmExecutor.supervisor, SlurmExecutor.grid = supervisor, grid
    plugin.executor = SlurmExecutor


class SlurmExecutor(Executor):
    supervisor: Supervisor
    grid: Grid

    def __init__(self, workflow: Any, logger: Any) -> None:
        leave_allocation()
        self.last_query = time.monotonic()
        self.turned_away: SimpleQueue[Any] = SimpleQueue()
        self.gone_since: dict[str, float] = {}
        self.warn_once = cache(logger.warning)
        self.here = ExecutorPluginRegistry().get_plugin("local").executor(workflow, logger)
        self.sharing, self.is_built = Sharing(self.grid), Event()
        super().__init__(workflow, logger)
        require(self, FIELDS)
        self.supervisor.note(slurm_name=self.run_uuid)
        self.is_built.set()

    def _wait_thread(self) -> None:
        """Snakemake starts it before the plugin's fields exist, and would not notice that it died of that."""
        self.is_built.wait()
        super()._wait_thread()

    def additional_general_args(self) -> str:
        """The plugin would start Snakemake once more under srun, without SLURM_CONF and with --gpus."""
        return ""

    def get_account_arg(self, job: Any) -> Any:
        """sbatch judges the account. The plugin asks the database for every job, and fails without one."""
        accounts = str(job.resources.get("slurm_account") or "").replace(",", " ").split()
        yield f"-A {shlex.quote(accounts[0])}" if accounts else ""

    def get_job_exec_prefix(self, job: Any) -> str:
        return f"export {NOTE}={shlex.quote(str(self._file(job, 'note')))}"

    def get_job_exec_suffix(self, job: Any) -> str:
        return f"touch {shlex.quote(str(self._file(job, 'done')))}"

    def _file(self, job: Any, kind: str) -> Path:
        return Path(self.supervisor.folder, f"{job.jobid}-{job.attempt}.{kind}")

    def run_jobs(self, jobs: list[Any]) -> None:
        self.here.run_jobs([job for job in jobs if job.resources.get(FINISHED)])
        super().run_jobs([job for job in jobs if not job.resources.get(FINISHED)])

    def _submit_job(self, job: Any) -> None:
        self.run_job_pre(job)
        # sacct's way of looking at jobs cannot tell one member's end from another's.
        settings = self.workflow.executor_settings
        self._submit_all([job] if settings.status_command == "sacct" else self.sharing.offer(job))

    def _submit_all(self, jobs: Iterable[Any]) -> None:
        for job in jobs:
            self._job_submission_executor.submit(self.run_job, job)

    def format_job_exec(self, job: Any) -> str:
        if not isinstance(job, SharedJob):
            return super().format_job_exec(job)
        members = [
            {
                "command": self.format_job_exec(one),
                "done": str(self._file(one, "done")),
                "log": str(self._log_folder(one)),
            }
            for one in job.members
        ]
        write_json(file := self._file(job.members[0], "together"), members)
        return shlex.join([sys.executable, "-m", "goodtok", "together", str(file)])

    def _log_folder(self, job: Any) -> Path:
        """The one that the plugin would give the job alone."""
        return self.slurm_logdir.absolute() / f"rule_{job.name}" / utils.get_job_wildcards(job)

    def _report_job_submission_threadsafe(self, job_info: Any) -> None:
        if not isinstance(job_info.job, SharedJob):
            super()._report_job_submission_threadsafe(job_info)
            return
        for job in job_info.job.members:
            facts = {
                "slurm_logfile": self._log_folder(job) / f"{job_info.external_jobid}.log",
                "shares": True,
            }
            super()._report_job_submission_threadsafe(SubmittedJobInfo(job, job_info.external_jobid, facts))

    def _report_job_error_threadsafe(self, job_info: SubmittedJobInfo, msg: str) -> None:
        """The plugin calls this when sbatch refuses. A full queue would use up the retries in a moment."""
        refusal = msg.partition("sbatch call:")[0].strip()
        if QUEUE_IS_FULL.search(refusal) or BUSY.search(refusal):
            self.warn_once(f"{refusal} Such jobs are submitted again until SLURM takes them.")
            self.turned_away.put(job_info.job)
        else:
            for job in getattr(job_info.job, "members", [job_info.job]):
                super()._report_job_error_threadsafe(SubmittedJobInfo(job), msg)

    async def check_active_jobs(self, active_jobs: list[SubmittedJobInfo]) -> AsyncIterator[SubmittedJobInfo]:
        """A job's success shows on the disk at once. SLURM is asked less often, and only for failures."""
        settings, now = self.workflow.executor_settings, time.monotonic()
        if is_due := now - self.last_query >= settings.init_seconds_before_status_checks:
            self.last_query = now
            self._submit_all(self.turned_away.get() for _ in range(self.turned_away.qsize()))
        self._submit_all(self.sharing.overdue(len(active_jobs), self.workflow.resource_settings.nodes))
        if settings.status_command == "sacct" or self._submitted_job_clusters:
            async for submitted in super().check_active_jobs(active_jobs):
                yield submitted
            return
        self.next_seconds_between_status_checks = SECONDS_BETWEEN_LOOKS
        jobs = None
        try:
            jobs = queue(self.run_uuid, pauses=()) if active_jobs and is_due else None
        except InputError as error:
            self.logger.warning(f"Still waiting, since {error}")
        for submitted in active_jobs:
            found = NOT_ASKED if jobs is None else self._look_up(str(submitted.external_jobid), jobs)
            if found.state == "COMPLETED" or self._file(submitted.job, "done").exists():
                self._succeed(submitted)
            elif found.has_ended:
                self._fail(submitted, found.state)
            else:
                yield submitted

    def _look_up(self, job: str, jobs: dict[str, Queued]) -> Queued:
        if job not in jobs:
            # Its sign of success may still be on its way to this host. An array's jobs have other ids.
            waited = time.monotonic() - self.gone_since.setdefault(job, time.monotonic())
            is_gone = waited >= self.workflow.execution_settings.latency_wait and "_" not in job
            return GONE if is_gone else NOT_ASKED
        if jobs[job].state == "PENDING" and NEVER_STARTS.search(jobs[job].reason):
            remedy = "Stop with Ctrl-C and lower the limits under `cluster`, or ask your administrator"
            self.warn_once(f"SLURM job {job} will not start as it is: {jobs[job].reason}. {remedy}.")
        return jobs[job]

    def _succeed(self, submitted: Any) -> None:
        self.report_job_success(submitted)
        if not submitted.aux.get("shares"):  # A shared job that is requeued must still find the mark.
            self._file(submitted.job, "done").unlink(missing_ok=True)
        if not self.workflow.executor_settings.keep_successful_logs:
            submitted.aux["slurm_logfile"].unlink(missing_ok=True)

    def _fail(self, submitted: Any, state: str) -> None:
        job, file = submitted.job, self._file(submitted.job, "note")
        note = read_json(file) if file.exists() and file.stat().st_size else {}
        file.unlink(missing_ok=True)
        if state == "PREEMPTED" or note.get("again"):
            ending = "is out of time" if submitted.aux.get("shares") else "may not requeue itself"
            reason = ending if note else "was pre-empted"
            self.logger.warning(f"SLURM job {submitted.external_jobid} {reason}, and is submitted anew.")
            self._submit_job(job)
            return
        message = note.get("message", f"It is {state}")
        if note.get("node"):
            self._failed_nodes.add(note["node"])
            message += f". No further job goes to {note['node']}"
        elif note:
            job.attempt = job.restart_times + 1
            message += ". Trying again would not help"
        self.report_job_error(
            submitted,
            msg=f"SLURM job {submitted.external_jobid} failed. {message}. ",
            aux_logs=[str(submitted.aux["slurm_logfile"])],
        )

    def cancel_jobs(self, active_jobs: list[SubmittedJobInfo]) -> None:
        # Or the jobs that save and end would be submitted again.
        with self.lock:
            self.wait = False
        self.wait_thread.join()
        self._job_submission_executor.shutdown(cancel_futures=True)
        self.supervisor.stop_jobs(self.grid.config.cluster.reserve_seconds)
        if self._submitted_job_clusters:
            super().cancel_jobs(active_jobs)

    def shutdown(self) -> None:
        self.here.shutdown()
        super().shutdown()

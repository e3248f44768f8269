"""Snakemake's SLURM executor, with our own ways to start a job and to see it end."""

import asyncio
import shlex
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from functools import cache
from queue import SimpleQueue
from threading import Event
from typing import Any

import snakemake_executor_plugin_slurm as slurm_plugin
from snakemake_executor_plugin_slurm import Executor, utils
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from goodtok.cluster.notes import NOTE, read_note
from goodtok.cluster.obstacles import remedy_for
from goodtok.cluster.requests import FINISHED
from goodtok.cluster.slurm import GONE, Queued, cluster_of, leave_allocation, queue
from goodtok.cluster.supervisor import Supervisor
from goodtok.errors import InputError
from goodtok.study.grid import Grid
from goodtok.wiring.slurm.members import FIELDS, FUNCTIONS, METHODS, require
from goodtok.wiring.slurm.scripts import Scripts
from goodtok.wiring.slurm.sharing import Sharing
from goodtok.wiring.slurm.submitter import Submitter

SECONDS_BETWEEN_LOOKS = 1
NOT_ASKED = Queued("")


def take_place_of(plugin: Any, supervisor: Supervisor, grid: Grid) -> None:
    """As a plugin of its own, it would not take the --slurm-* options or a site's profile."""
    require(plugin.executor, METHODS)
    require(slurm_plugin, FUNCTIONS)
    # The plugin would not start at all on a cluster without arrays. There, our arrays shrink to single jobs.
    slurm_plugin.get_max_array_size = lambda: max(utils.get_max_array_size(), 2)
    SlurmExecutor.supervisor, SlurmExecutor.grid = supervisor, grid
    plugin.executor = SlurmExecutor


class SlurmExecutor(Executor):
    """Only the thread that watches the jobs submits any, so that the two never cross."""

    supervisor: Supervisor
    grid: Grid

    def __init__(self, workflow: Any, logger: Any) -> None:
        leave_allocation()
        self.last_query = time.monotonic()
        self.ready: SimpleQueue[Any] = SimpleQueue()
        self.gone_since: dict[str, float] = {}
        self.sick_visits: set[tuple[object, str]] = set()
        self.warn_once = cache(logger.warning)
        self.here = ExecutorPluginRegistry().get_plugin("local").executor(workflow, logger)
        self.sharing, self.is_built = Sharing(self.grid), Event()
        super().__init__(workflow, logger)
        require(self, FIELDS)
        # By cluster, since SLURM refuses a node that it does not know.
        self.sick_nodes = defaultdict[str, set[str]](set)
        self._fallback_partition = ""  # The plugin would name this cluster's default, even to another.
        self.latency_seconds = workflow.execution_settings.latency_wait
        self.uses_sacct = workflow.executor_settings.status_command == "sacct"
        self.scripts = Scripts(self.supervisor.folder, self.format_job_exec, self.latency_seconds)
        self.submitter = Submitter(self)
        self.supervisor.note(slurm_name=self.run_uuid)
        self.is_built.set()

    def _wait_thread(self) -> None:
        """Snakemake starts it before the plugin's fields exist, and would not notice that it died of that."""
        self.is_built.wait()
        super()._wait_thread()

    def additional_general_args(self) -> str:
        """The plugin would start Snakemake once more under srun, without SLURM_CONF and with --gpus."""
        return ""

    def get_job_exec_prefix(self, job: Any) -> str:
        return f"export {NOTE}={shlex.quote(str(self.scripts.file(job, 'note')))}"

    def get_job_exec_suffix(self, job: Any) -> str:
        return f"touch {shlex.quote(str(self.scripts.file(job, 'done')))}"

    def run_jobs(self, jobs: list[Any]) -> None:
        self.here.run_jobs([job for job in jobs if job.resources.get(FINISHED)])
        for job in jobs:
            if not job.resources.get(FINISHED):
                self._start(job)

    def _start(self, job: Any) -> None:
        self.run_job_pre(job)
        # sacct's way of looking at jobs cannot tell one member's end from another's.
        for task in [job] if self.uses_sacct else self.sharing.offer(job):
            self.ready.put(task)

    async def check_active_jobs(self, active_jobs: list[SubmittedJobInfo]) -> AsyncIterator[SubmittedJobInfo]:
        """A job's success shows on the disk at once. SLURM is asked less often, and only for failures."""
        now = time.monotonic()
        if (
            is_due := now - self.last_query
            >= self.workflow.executor_settings.init_seconds_before_status_checks
        ):
            self.last_query = now
        is_needed = (active_jobs and not self.uses_sacct) or self.submitter.unanswered
        queued = self._queue() if is_due and is_needed else None
        if not self.uses_sacct:
            active_jobs = [submitted for submitted in active_jobs if self._goes_on(submitted, queued)]
        elif is_due:
            active_jobs = [submitted async for submitted in super().check_active_jobs(active_jobs)]
        self.next_seconds_between_status_checks = SECONDS_BETWEEN_LOOKS
        # Snakemake may need an event loop of its own to describe a job.
        await asyncio.to_thread(self._submit, len(active_jobs), queued)
        for submitted in active_jobs:
            yield submitted

    def _queue(self) -> dict[str, Queued] | None:
        try:
            return queue(self.run_uuid, (), self.submitter.clusters)
        except InputError as error:
            self.logger.warning(f"Still waiting, since {error}")
            return None

    def _submit(self, active: int, queued: dict[str, Queued] | None) -> None:
        if queued is not None:
            self.submitter.settle(queued, self.latency_seconds)
        ready = [self.ready.get() for _ in range(self.ready.qsize())]
        for job in [*ready, *self.sharing.overdue(active, self.workflow.resource_settings.nodes)]:
            self.submitter.add(job)
        self.submitter.submit_due()

    def _goes_on(self, submitted: Any, queued: dict[str, Queued] | None) -> bool:
        found = NOT_ASKED if queued is None else self._look_up(submitted.aux["id"], queued)
        if found.state == "COMPLETED" or self.scripts.file(submitted.job, "done").exists():
            self.report_job_success(submitted)
            if not self.workflow.executor_settings.keep_successful_logs:
                submitted.aux["slurm_logfile"].unlink(missing_ok=True)
            return False
        if found.has_ended:
            self._fail(submitted, found.state)
        return not found.has_ended

    def _look_up(self, job: str, queued: dict[str, Queued]) -> Queued:
        if job not in queued:
            # Its sign of success may still be on its way to this host.
            since = self.gone_since.setdefault(job, time.monotonic())
            return GONE if time.monotonic() - since >= self.latency_seconds else NOT_ASKED
        if remedy := remedy_for(found := queued[job]):
            self.warn_once(
                f"SLURM job {job} will not start as it is: {found.state}, {found.reason}. {remedy}."
            )
        return found

    def excluded_nodes(self, job: Any) -> set[str]:
        """With those of the plugin's own options."""
        return self._failed_nodes | self.sick_nodes[cluster_of(job.resources)]

    def _fail(self, submitted: Any, state: str) -> None:
        job, file = submitted.job, self.scripts.file(submitted.job, "note")
        note = read_note(file)
        file.unlink(missing_ok=True)
        message, excuse = note.get("message", f"It is {state}"), ""
        if node := note.get("node"):
            self.sick_nodes[cluster_of(job.resources)].add(node)
            message += f". No further job goes to {node}"
            if (job.jobid, node) not in self.sick_visits:  # Otherwise the exclusion does not hold.
                self.sick_visits.add((job.jobid, node))
                excuse = f"met a sick node ({message})"
        elif note.get("again"):
            excuse = "is out of time" if submitted.aux["shares"] else "may not requeue itself"
        elif state == "PREEMPTED":
            excuse = "was pre-empted"
        elif note:
            job.attempt = job.restart_times + 1
            message += ". Trying again would not help"
        if excuse:
            self.logger.warning(f"SLURM job {submitted.external_jobid} {excuse}, and is submitted anew.")
            self._start(job)
        else:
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
        self.supervisor.stop_jobs(self.grid.config.cluster.reserve_seconds)

    def shutdown(self) -> None:
        self.here.shutdown()
        super().shutdown()

"""Brings each job into SLURM's queue exactly once, alone or as a task of an array.

The plugin's own arrays need its job steps, and give all tasks the first one's resources.
"""

import shlex
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from goodtok.cluster import dispatch
from goodtok.cluster.obstacles import is_zero, submit_limit
from goodtok.cluster.slurm import Queued, Unanswered, address, cluster_of, job_id, sbatch, slurm, started_by
from goodtok.errors import InputError
from goodtok.wiring.slurm.sharing import SECONDS_TO_GATHER, members

# So many refusals in a row are no race with a job that has just ended.
REFUSALS_TO_DOUBT = 4


@dataclass
class Line:
    """Waiting jobs of one rule that ask the same of SLURM, and so get the same answer."""

    jobs: list[Any] = field(default_factory=list)
    not_before: float = 0
    refusals: int = 0
    # How large an array SLURM is likely to take.
    room: int = sys.maxsize


class Call(NamedTuple):
    jobs: list[Any]
    script: Path


class Submitter:
    def __init__(self, executor: Any) -> None:
        self.executor, self.settings = executor, executor.workflow.executor_settings
        self.lines: dict[tuple[str, str], Line] = defaultdict(Line)
        self.clusters: set[str] = set()
        # With the time at which the queue was first seen without them.
        self.unanswered: list[tuple[Call, float | None]] = []
        self.withdrawn: list[Path] = []

    def add(self, job: Any) -> None:
        try:
            plugin.validate_slurm_extra(job)
            line = self.lines[job.name, self._options(job, "", "")]
        except WorkflowError as error:
            self._refuse([job], str(error))
            return
        line.jobs.append(job)
        if self._most_tasks(job) > 1:
            line.not_before = max(line.not_before, time.monotonic() + SECONDS_TO_GATHER)

    def submit_due(self) -> None:
        for line in self.lines.values():
            if line.jobs and time.monotonic() >= line.not_before:
                self._submit(line)

    def _most_tasks(self, job: Any) -> int:
        return self.executor.max_array_size if {"all", job.name} & self.executor.array_jobs else 1

    def _submit(self, line: Line) -> None:
        while line.jobs and self.executor.wait:
            most = min(line.room, self._most_tasks(line.jobs[0]))
            jobs = line.jobs[:most]
            call = Call(jobs, self.executor.scripts.write(jobs, self._log_folder))
            try:
                self._announce(call, self._sbatch(call))
            except Unanswered as error:
                self.executor.warn_once(f"{error}. Such a job is submitted again only if it does not appear.")
                self.unanswered.append((call, None))
                del line.jobs[:most]
                break
            except InputError as error:
                self.executor.scripts.withdraw(call.script)
                limit = submit_limit(refusal := str(error))
                if len(jobs) > 1 and (limit or "Invalid job array specification" in refusal):
                    line.room = len(jobs) // 2  # Each task counts as a job, so a large array may never fit.
                    continue
                if limit:
                    self._turn_away(line, limit, refusal)
                    break
                self._refuse(jobs, refusal)
            del line.jobs[:most]
            line.refusals, line.room = 0, 2 * most
        else:
            return
        line.not_before = time.monotonic() + self.settings.init_seconds_before_status_checks

    def _turn_away(self, line: Line, limit: str, refusal: str) -> None:
        self.executor.warn_once(f"{refusal}. Such jobs are submitted again until the queue has room.")
        line.refusals += 1
        cluster, own = cluster_of(line.jobs[0].resources), self.executor.supervisor.about["job"]
        if line.refusals % REFUSALS_TO_DOUBT == 0 and is_zero(limit, cluster, own and own["id"]):
            for job in members(line.jobs):
                job.attempt = job.restart_times + 1
            remedy = "Change cluster.account, the partition or --slurm-qos, or ask your administrator"
            self._refuse(line.jobs, f"{refusal}. This limit is zero, which means no access. {remedy}")
            line.jobs.clear()

    def _refuse(self, jobs: list[Any], message: str) -> None:
        if nodes := self.executor.excluded_nodes(jobs[0]):
            message += f". These nodes are excluded: {', '.join(sorted(nodes))}"
        for job in members(jobs):
            self.executor.report_job_error(SubmittedJobInfo(job), msg=f"{message}. ")

    def _sbatch(self, call: Call) -> str:
        first, is_array = call.jobs[0], len(call.jobs) > 1
        cluster = cluster_of(first.resources)
        self._remember(cluster)
        (folder := self._log_folder(first, is_array)).mkdir(parents=True, exist_ok=True)
        log = f"{str(folder).replace('%', '%%')}/{'%A_%a' if is_array else '%j'}.log"
        comment = f"rule_{first.name}"
        if not is_array and (wildcards := plugin.get_job_wildcards(first)):
            comment += f"_wildcards_{wildcards}"
        last = [f"--array=1-{len(call.jobs)}", str(call.script)] if is_array else [str(call.script)]
        options = self._options(first, log, comment, self.executor.excluded_nodes(first))
        return sbatch(f"{options} {shlex.join(last)}", cluster)

    def _options(self, job: Any, log: str, comment: str, excluded: set[str] | None = None) -> str:
        # sbatch judges the account. The plugin would ask the database for every job, and fail without one.
        accounts = str(job.resources.get("slurm_account") or "").replace(",", " ").split()
        given = {
            "run_uuid": self.executor.run_uuid,
            "slurm_logfile": log,
            "comment_str": comment,
            "account": f"-A {shlex.quote(accounts[0])}" if accounts else "",
            "partition": self.executor.get_partition_arg(job),
            "workdir": self.executor.workflow.workdir_init,
        }
        return plugin.get_submit_command(job, given, self.settings, excluded) + plugin.set_gres_string(job)

    def _log_folder(self, job: Any, is_array: bool = False) -> Path:
        folder = self.executor.slurm_logdir.absolute() / f"rule_{job.name}"
        return folder if is_array else folder / plugin.get_job_wildcards(job)

    def _remember(self, cluster: str) -> None:
        """Whoever stops our jobs must look there."""
        if cluster not in self.clusters:
            self.clusters.add(cluster)
            self.executor.supervisor.note(slurm_clusters=sorted(self.clusters))

    def _announce(self, call: Call, answer: str) -> None:
        whole, _, cluster = answer.partition(";")
        self._remember(cluster)
        is_array = len(call.jobs) > 1
        for index, task in enumerate(call.jobs, 1):
            number = f"{whole}_{index}" if is_array else whole
            for job in members([task]):
                log = self._log_folder(job, is_array and job is task) / f"{number}.log"
                facts = {"id": job_id(number, cluster), "slurm_logfile": log, "shares": job is not task}
                if job.log:
                    dispatch.note(job.log[0], slurm_id=facts["id"])
                self.executor.logger.info(
                    f"Job {job.jobid} has been submitted with SLURM jobid {number} (log: {log})."
                )
                self.executor.report_job_submission(SubmittedJobInfo(job, number, facts))

    def settle(self, queued: dict[str, Queued], patience_seconds: float) -> None:
        """Adopts the jobs of unanswered calls. A call without one loses its script, and is repeated."""
        calls, self.unanswered, now = self.unanswered, [], time.monotonic()
        for call, missed_since in calls:
            if answer := started_by(call.script, queued):
                self._announce(call, answer)
            elif missed_since is None or now - missed_since < patience_seconds:
                self.unanswered.append((call, missed_since or now))
            else:
                self.executor.scripts.withdraw(call.script)
                self.withdrawn.append(call.script)
                for job in call.jobs:
                    self.add(job)
        for script in list(self.withdrawn):
            if latecomer := started_by(script, queued):
                with suppress(InputError):
                    slurm("scancel", *address(latecomer))
                    self.withdrawn.remove(script)

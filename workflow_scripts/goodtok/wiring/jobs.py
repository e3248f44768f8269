"""A rule's inputs, params and resources, from the description of its jobs."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from goodtok.cluster.requests import FINISHED, JOINING, REPUBLISHING, request
from goodtok.errors import InputError
from goodtok.paths import STATES
from goodtok.study.job import Job, Stage, as_options
from goodtok.study.made_from import made_from_option
from goodtok.study.stages import STAGES
from goodtok.study.stamps import stamped_command
from goodtok.wiring.invocation import Invocation


class JobWiring:
    def __init__(self, invocation: Invocation) -> None:
        self.invocation, self.workflow = invocation, invocation.workflow
        self.cluster, compute = invocation.config.cluster, invocation.config.compute
        self.needs = {stage.rule: stage.need(compute) for stage in STAGES if stage.need}
        self.standing, self.freshness = invocation.standing, invocation.standing.freshness

    def _job(self, stage: Stage, wildcards: Any) -> Job:
        return self.invocation.jobs.of(stage, *map(wildcards.get, stage.wildcards))

    def inputs(self, stage: Stage) -> Callable[[Any], list[str]]:
        """The user's own files are left out, since Snakemake would judge them by their dates and paths."""

        def files(wildcards: Any) -> list[str]:
            job = self._job(stage, wildcards)
            if not self.workflow.remote_exec:
                if self.standing.has_all_outputs(job):
                    self.invocation.forget(job.kept_files)
                    return []
                self._prepare(job)
            made = (given for given in job.inputs if not given.is_own)
            return [
                given.path
                for given in made
                if not (isinstance(given.origin, Job) and self.standing.has_all_outputs(given.origin))
            ]

        return files

    def _prepare(self, job: Job) -> None:
        try:
            self.standing.refuse_training_again(job)
            job.require_own_inputs()
        except InputError as error:
            sys.exit(f"Missing input. {error}")
        # What a pack gave of this job is stale, or is too little for the job that asks for it.
        if self.freshness.pack_of(job) and job.marker.exists():
            self.invocation.force(job.output)
        change = self.freshness.change(job)
        if not change or change.part == "earlier":
            return
        if change.part == "input" or not self._has_other_params(job):
            self.invocation.force(job.output)
        if change.part == "input" and not any(map(self.freshness.change, job.earlier())):
            _announce(change.reason)

    def _has_other_params(self, job: Job) -> bool:
        """Snakemake then runs it again unforced, and shows what they were."""
        record = self.invocation.recorded(job.output)
        return bool(record) and repr(_settings(job)) not in (record.params or ())

    def params(self, stage: Stage) -> dict[str, Callable[..., str]]:
        """Snakemake does not track a function that takes `input`, so a path in the command reruns nothing."""
        return {
            "goodtok": lambda w, input: self.invocation.software.command,
            "settings": lambda w: _settings(self._job(stage, w)),
            "command": lambda w, input: self._command(self._job(stage, w)),
        }

    def training_params(self, stage: Stage, gpus: int) -> dict[str, Callable[..., str]]:
        machine = f"{as_options({'compute': self.invocation.config.compute})} {self._allocation(gpus)}"
        return self.params(stage) | {
            "goodtok": lambda w, input: self.invocation.software.training_command(),
            "machine": lambda w, input: machine,
        }

    def _command(self, job: Job) -> str:
        return f"{stamped_command(job)} {made_from_option(job, self.invocation.downloads)}"

    def resources(self, stage: Stage) -> dict[str, Any]:
        """A job that only links a finished training, or only joins chunks, asks for next to nothing."""

        def is_finished(wildcards: Any, input: Any) -> int:
            on_cluster = self.workflow.remote_exec or self.workflow.non_local_exec
            return int(bool(wildcards and on_cluster and _is_finished(self._job(stage, wildcards))))

        def resource(name: str) -> Callable[..., Any]:
            def value(wildcards: Any, input: Any, attempt: int) -> Any:
                need = JOINING if input.get("chunks") else self.needs[stage.rule]
                if is_finished(wildcards, input):
                    need = REPUBLISHING
                return request(self.cluster, need, attempt)[name]

            return value

        first = request(self.cluster, self.needs[stage.rule], 1)
        if self.invocation.is_dry:
            return first
        return {name: resource(name) for name in first} | {FINISHED: is_finished}

    def _allocation(self, gpus: int) -> str:
        """Only inside a job that Snakemake submitted: a user's own allocation is not ours to requeue."""
        required = self.cluster.gpu == "required"
        submitted = {"reserve_seconds": self.cluster.reserve_seconds, "gpus": gpus if required else None}
        return as_options({"cpu_allowed": not required} | (submitted if self.workflow.remote_exec else {}))


@cache
def _announce(reason: str) -> None:
    """Snakemake only says that a job was forced."""
    print(f"Some jobs run again, because {reason}.", file=sys.stderr)


def _settings(job: Job) -> str:
    return f"{job.description} (code {job.code or 'not tracked'})"


def _is_finished(job: Job) -> bool:
    try:
        return job.training is not None and job.training().state(Path(STATES)).result.exists()
    except (InputError, OSError):  # Its inputs are not there yet. Snakemake asks again once they are.
        return False

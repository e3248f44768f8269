"""A rule's inputs, params and resources, from the description of its jobs."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from goodtok.cluster.requests import FINISHED, JOINING, REPUBLISHING, needs, request
from goodtok.errors import InputError
from goodtok.paths import STATES
from goodtok.study.jobs import Job, as_options
from goodtok.study.made_from import made_from_option
from goodtok.study.stamps import stamped_command
from goodtok.study.standing import marker_of
from goodtok.wiring.invocation import Invocation

WILDCARD_ORDER = ("language", "segmenter", "tokenizer", "model", "task", "seed", "piece")

# A method of Jobs.
Describe = Callable[..., Job]


class JobWiring:
    def __init__(self, invocation: Invocation) -> None:
        self.invocation = invocation
        self.workflow = invocation.workflow
        self.cluster, self.needs = invocation.config.cluster, needs(invocation.config.compute)
        self.standing, self.stamps = invocation.standing, invocation.standing.stamps

    def inputs(self, describe: Describe) -> Callable[[Any], list[str]]:
        """The user's own files are left out, since Snakemake would judge them by their dates and paths."""

        def files(wildcards: Any) -> list[str]:
            job = _job(describe, wildcards)
            if not self.workflow.remote_exec:
                if self.standing.supplies(job):
                    self.invocation.forget(job.kept_files)
                    return []
                self._prepare(job)
            made = (given for given in job.inputs if not given.is_own)
            return [
                given.path
                for given in made
                if not (isinstance(given.origin, Job) and self.standing.supplies(given.origin))
            ]

        return files

    def _prepare(self, job: Job) -> None:
        try:
            self.standing.refuse_training_again(job)
            job.require_own_inputs()
        except InputError as error:
            sys.exit(f"Missing input. {error}")
        change = self.stamps.change(job)
        unnoticed = change and (change.part == "input" or not self.invocation.recorded(job.output))
        # What a pack gave of this job is stale, or is too little for the job that asks for it.
        if unnoticed or (self.stamps.pack_of(job) and marker_of(job).exists()):
            self.invocation.force(job.output)
        if change and change.part == "input" and not any(map(self.stamps.change, job.earlier())):
            _announce(change.reason)

    def params(self, describe: Describe) -> dict[str, Callable[..., str]]:
        """Snakemake does not track a function that takes `input`, so a path in the command reruns nothing."""
        return {
            "settings": lambda w: (
                f"{_job(describe, w).description} (code {_job(describe, w).code or 'not tracked'})"
            ),
            "command": lambda w, input: self._command(_job(describe, w)),
        }

    def _command(self, job: Job) -> str:
        return f"{stamped_command(job)} {made_from_option(job, self.invocation.downloads)}"

    def resources(self, rule: str, training: Describe | None = None) -> dict[str, Any]:
        """A job that only links a finished training, or only joins pieces, asks for next to nothing."""

        def is_finished(wildcards: Any, input: Any) -> int:
            on_cluster = self.workflow.remote_exec or self.workflow.non_local_exec
            return int(
                bool(training and wildcards and on_cluster and _is_finished(_job(training, wildcards)))
            )

        def resource(name: str) -> Callable[..., Any]:
            def value(wildcards: Any, input: Any, attempt: int) -> Any:
                need = JOINING if input.get("pieces") else self.needs[rule]
                return request(
                    self.cluster, REPUBLISHING if is_finished(wildcards, input) else need, attempt
                )[name]

            return value

        first = request(self.cluster, self.needs[rule], 1)
        if self.invocation.is_dry:
            return first
        return {name: resource(name) for name in first} | ({FINISHED: is_finished} if training else {})

    def allocation(self, gpus: int) -> str:
        """Only inside a job that Snakemake submitted: a user's own allocation is not ours to requeue."""
        required = self.cluster.gpu == "required"
        submitted = {"reserve_seconds": self.cluster.reserve_seconds, "gpus": gpus if required else None}
        return as_options({"cpu_allowed": not required} | (submitted if self.workflow.remote_exec else {}))


@cache
def _announce(reason: str) -> None:
    """Snakemake only says that a job was forced."""
    print(f"Some jobs run again, because {reason}.", file=sys.stderr)


def _job(describe: Describe, wildcards: Any) -> Job:
    return describe(*(value for name in WILDCARD_ORDER if (value := wildcards.get(name)) is not None))


def _is_finished(job: Job) -> bool:
    try:
        return job.training is not None and job.training().state(Path(STATES)).result.exists()
    except (InputError, OSError):  # Its inputs are not there yet. Snakemake asks again once they are.
        return False

"""A job's stamp says what its output was made from, so that no date or path decides whether it is current.

It is written as the job starts, when Snakemake has removed the old output, and it outlives a deleted one.
"""

from pathlib import Path
from typing import Any

from goodtok import paths
from goodtok.digests import content_digest
from goodtok.files import json_digest, read_json, write_json
from goodtok.study.job import Input, Job, as_options
from goodtok.version import __version__

STAMP_FORMAT = 1


def stamped_command(job: Job) -> str:
    """The job itself takes the digests of its inputs, since only then are the downloads there."""
    inputs = [
        {"job": given.origin.output}
        if isinstance(given.origin, Job)
        else {"path": given.path, "patterns": given.patterns}
        for given in job.inputs
    ]
    stamp = {"output": job.output, **own_digests(job), "inputs": inputs}
    return f"{as_options({'stamp': stamp})} {job.command_line()}"


def write_stamp(request: dict[str, Any]) -> None:
    inputs = [
        handed_on(read_stamp(given["job"]))
        if "job" in given
        else content_digest(Path(given["path"]), tuple(given["patterns"]))
        for given in request["inputs"]
    ]
    stamp = {"format": STAMP_FORMAT, "release": __version__, **request, "inputs": inputs}
    write_json(paths.stamp_file(request["output"]), stamp)


def complete_stamp(job: Job) -> dict[str, Any]:
    """Its stamp or, for a result that has none, one from what is known now. None is an unknown input."""
    if stamp := read_stamp(job.output):
        return stamp
    inputs = [_present_digest(given) for given in job.inputs]
    return {"format": STAMP_FORMAT, "output": job.output, **own_digests(job), "inputs": inputs}


def _present_digest(given: Input) -> str | None:
    if isinstance(given.origin, Job):
        return handed_on(complete_stamp(given.origin))
    return content_digest(Path(given.path), given.patterns) if Path(given.path).exists() else None


def own_digests(job: Job) -> dict[str, str]:
    """Under the stamp's keys: of what determines its content, and of its code with all its options."""
    return {"settings": job.settings_digest, "making": json_digest([job.description, job.code])[:20]}


def read_stamp(output: str) -> dict[str, Any] | None:
    return read_record(paths.stamp_file(output))


def read_record(file: Path) -> dict[str, Any] | None:
    try:
        return read_json(file)
    except FileNotFoundError:  # Also if the workflow has just removed it to make it again.
        return None


def handed_on(stamp: dict[str, Any] | None) -> str | None:
    return json_digest([stamp["settings"], stamp["inputs"]])[:20] if stamp else None

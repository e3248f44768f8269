"""A job's stamp says what its output was made from, so that no date or path decides whether it is current.

It is written as the job starts, when Snakemake has removed the old output, and it outlives a deleted one.
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from goodtok import paths
from goodtok.digests import content_digest
from goodtok.files import json_digest, read_json, write_json
from goodtok.study.jobs import Job, as_options

STAMP_FORMAT = 1


class Change(NamedTuple):
    # "making" is the rest: the job's code, and settings that no later job's result depends on.
    part: Literal["input", "settings", "making"]
    reason: str


def stamped_command(job: Job) -> str:
    """The job itself takes the digests of its inputs, since only then are the downloads there."""
    inputs = [
        {"job": given.origin.output}
        if isinstance(given.origin, Job)
        else {"path": given.path, "patterns": given.patterns}
        for given in job.inputs
    ]
    stamp = {"output": job.output, **_own_parts(job), "inputs": inputs}
    return f"{as_options({'stamp': stamp})} {job.command_line()}"


def write_stamp(request: dict[str, Any]) -> None:
    inputs = [
        _handed_on(_read_stamp(given["job"]))
        if "job" in given
        else content_digest(Path(given["path"]), tuple(given["patterns"]))
        for given in request["inputs"]
    ]
    write_json(paths.stamp_file(request["output"]), {"format": STAMP_FORMAT, **request, "inputs": inputs})


class Stamps:
    """The stamps and inputs as they are now. Each is read once."""

    def __init__(self) -> None:
        self._read, self._content = cache(_read_stamp), cache(content_digest)

    def change(self, job: Job) -> Change | None:
        """What sets the job apart from its last start. An input that was deleted has not changed."""
        if not (stamp := self._read(job.output)):
            return None
        if len(stamp["inputs"]) != len(job.inputs):
            return Change("input", f"{job.output} has other inputs now")
        for given, recorded in zip(job.inputs, stamp["inputs"], strict=True):
            if isinstance(given.origin, Job):
                if _handed_on(self._read(given.origin.output)) not in (None, recorded):
                    return Change("input", f"{given.path} was made anew")
            elif Path(given.path).exists() and self._content(Path(given.path), given.patterns) != recorded:
                return Change("input", f"{Path(given.path).name} changed")
        wanted = _own_parts(job)
        if stamp["settings"] != wanted["settings"]:
            return Change("settings", f"the settings of {job.output} changed")
        remade = stamp["making"] != wanted["making"]
        return Change("making", f"the code or the options of {job.output} changed") if remade else None


def _own_parts(job: Job) -> dict[str, str]:
    return {"settings": job.essence_digest, "making": json_digest([job.settings, job.code])[:20]}


def _read_stamp(output: str) -> dict[str, Any] | None:
    try:
        return read_json(paths.stamp_file(output))
    except FileNotFoundError:
        return None


def _handed_on(stamp: dict[str, Any] | None) -> str | None:
    return json_digest([stamp["settings"], stamp["inputs"]])[:20] if stamp else None

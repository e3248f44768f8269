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
from goodtok.study.upgrade import is_older
from goodtok.version import __version__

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
        _handed_on(read_stamp(given["job"]))
        if "job" in given
        else content_digest(Path(given["path"]), tuple(given["patterns"]))
        for given in request["inputs"]
    ]
    stamp = {"format": STAMP_FORMAT, "release": __version__, **request, "inputs": inputs}
    write_json(paths.stamp_file(request["output"]), stamp)


class Stamps:
    """The stamps and inputs as they are now. Each is read once."""

    def __init__(self) -> None:
        self.read, self._content = cache(read_stamp), cache(content_digest)
        self.outdated = cache(self._outdated)

    def pack_of(self, job: Job) -> str | None:
        """The pack that its result came from. Running the job here ends that."""
        return (self.read(job.output) or {}).get("pack")

    def _outdated(self, job: Job) -> str:
        """Why this job, or one before it, would now write something else. Code does not count here."""
        if reason := next(filter(None, map(self.outdated, job.earlier())), ""):
            return reason
        change = self.change(job)
        return change.reason if change and change.part != "making" else ""

    def complete(self, job: Job) -> dict[str, Any]:
        """Its stamp or, for a result that has none, one from what is known now. None is an unknown input."""
        if stamp := self.read(job.output):
            return stamp
        inputs = [
            _handed_on(self.complete(given.origin))
            if isinstance(given.origin, Job)
            else self._content(Path(given.path), given.patterns)
            if Path(given.path).exists()
            else None
            for given in job.inputs
        ]
        return {"format": STAMP_FORMAT, "output": job.output, **_own_parts(job), "inputs": inputs}

    def change(self, job: Job) -> Change | None:
        """What sets the job apart from its last start. An input that was deleted has not changed."""
        if not (stamp := self.read(job.output)):
            return None
        if len(stamp["inputs"]) != len(job.inputs):
            return Change("input", f"{job.output} has other inputs now")
        for given, recorded in zip(job.inputs, stamp["inputs"], strict=True):
            if recorded is None and "pack" in stamp:
                continue
            if isinstance(given.origin, Job):
                if _handed_on(self.read(given.origin.output)) not in (None, recorded):
                    return Change("input", f"{given.path} was made anew")
            elif Path(given.path).exists() and self._content(Path(given.path), given.patterns) != recorded:
                return Change("input", f"{Path(given.path).name} changed")
        wanted = _own_parts(job)
        if stamp["settings"] != wanted["settings"]:
            return Change("settings", f"the settings of {job.output} changed")
        # What a pack holds cannot be made again from it, nor an older release's result by this one.
        is_final = "pack" in stamp or (job.kept_files and is_older(stamp))
        remade = not is_final and stamp["making"] != wanted["making"]
        return Change("making", f"the code or the options of {job.output} changed") if remade else None


def _own_parts(job: Job) -> dict[str, str]:
    return {"settings": job.settings_digest, "making": json_digest([job.description, job.code])[:20]}


def read_stamp(output: str) -> dict[str, Any] | None:
    try:
        return read_json(paths.stamp_file(output))
    except FileNotFoundError:
        return None


def _handed_on(stamp: dict[str, Any] | None) -> str | None:
    return json_digest([stamp["settings"], stamp["inputs"]])[:20] if stamp else None

"""What has become of each job that Snakemake started: by its record, by SLURM, and by signs of life."""

import logging
import re
import socket
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from goodtok.cluster import dispatch, supervisor
from goodtok.cluster.slurm import GONE, Queued, find
from goodtok.errors import InputError
from goodtok.progress import last_lines

log = logging.getLogger(__name__)

SECONDS_FOR_SLURM, TAIL_BYTES = 4, 4000
ON_A_NODE = ("RUNNING", "COMPLETING", "SIGNALING", "STAGE_OUT", "RESIZING")
FAILURES = ("FAILED", "BOOT_FAIL", "DEADLINE", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT")
State = Literal["finished", "stale", "running", "queued", "failed", "waiting"]


class Activity(NamedTuple):
    state: State
    record: dispatch.Record
    # Why it failed, or why it is still in the queue.
    reason: str = ""
    node: str = ""


class Activities:
    def __init__(self, writing: Collection[tuple[str, int]]) -> None:
        """`writing` has the node and the process of each training that has lately written its progress."""
        self.writing, self.records = writing, list(dispatch.records())
        # A run that ends in order stops its jobs, and leaves no record of itself.
        self.runs = {run.folder.name: run for run in supervisor.records() if not run.is_copy}
        self.live = {name: run for name, run in self.runs.items() if run.shows_life()}
        self.queue: dict[str, Queued] | None = None
        asked = (one.get("slurm_id") for one in self.records if one["run"] in self.runs)
        try:
            self.queue = find(filter(None, asked), timeout=SECONDS_FOR_SLURM)
        except InputError as error:
            log.warning("The states rest on the study's own files, since %s", error)

    def __iter__(self) -> Iterator[Activity]:
        return map(self._activity, self.records)

    def _activity(self, record: dispatch.Record) -> Activity:
        found = None
        if self.queue is not None and record.get("slurm_id") and record["run"] in self.runs:
            found = self.queue.get(record["slurm_id"], GONE)
        node = (found and found.node) or record.get("process", {}).get("node", "")
        is_live, is_stopped = record["run"] in self.live, record.get("stopped")
        if record.get("error"):
            return Activity("failed", record, record["error"], node)
        if not is_stopped and ("ending" in record or (found and found.state in FAILURES)):
            return Activity("failed", record, _silent_end(record, found), node)
        if found and not found.has_ended and found.state not in ON_A_NODE:
            return Activity("queued", record, found.reason if found.reason != "None" else found.state)
        # One run of a shared job may stop before the others.
        if not is_stopped and (not found.has_ended if found else self._seems_to_run(record)):
            return Activity("running", record, node=node)
        return Activity("queued" if is_live and record["is_submitted"] else "waiting", record)

    def _seems_to_run(self, record: dispatch.Record) -> bool:
        is_live, process = record["run"] in self.live, record.get("process")
        if is_live and not record["is_submitted"]:
            return True
        if not process or record["run"] not in self.runs:
            return False
        if process["host"] != socket.gethostname():
            return is_live or (process["node"], process["id"]) in self.writing
        with suppress(psutil.Error):  # Its number alone may be another's by now.
            return record["log"] in psutil.Process(process["id"]).cmdline()
        return False


def _silent_end(record: dispatch.Record, found: Queued | None) -> str:
    """Of a job that was killed, or never began."""
    reason = record.get("ending") or (
        f"SLURM job {record['slurm_id']} is {found.state}."
        if found
        else "It ended without a message, as when it is killed for lack of memory."
    )
    # Until the job begins, the log is an earlier one's.
    line = _last_line(Path(record["log"])) if record.get("process") else ""
    return f"{reason} Its last line was: {line}" if line else reason


def _last_line(file: Path) -> str:
    lines = last_lines(file, TAIL_BYTES)
    return re.sub(r"^[\d-]{10} [\d:]{8} ", "", lines[-1]) if lines else ""

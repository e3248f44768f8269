"""The SLURM job that a training command runs in.

On most clusters no signal reaches a rule's process before it is killed, so the job watches the clock itself.
"""

import logging
import math
import os
import re
import subprocess
import time
from dataclasses import dataclass
from typing import NoReturn

from goodtok.errors import InputError

log = logging.getLogger(__name__)

PAUSES = (5, 15, 30, 60)
BUSY = re.compile("timed out|unable to contact|temporarily|zero bytes", re.IGNORECASE)
SECONDS_TO_BE_KILLED = 300


class OutOfTime(Exception):
    """The job must end now. Whatever it trained is in its checkpoint."""


@dataclass(frozen=True)
class Allocation:
    job_id: str | None = None
    # On the monotonic clock.
    deadline: float = math.inf

    @classmethod
    def current(cls, reserve_seconds: float | None) -> "Allocation":
        """Without a reserve, the job is not ours to requeue: it may hold a user's whole workflow."""
        job_id = os.environ.get("SLURM_JOB_ID")
        if reserve_seconds is None or job_id is None:
            return cls()
        try:
            left = parse_duration(_slurm("squeue", "--noheader", "--jobs", job_id, "--format", "%L"))
        except InputError as error:
            log.warning("the time limit is unknown, so it will cost a retry: %s", error)
            return cls()
        # On a short partition, the reserve must leave time to train.
        return cls(job_id, time.monotonic() + max(left - reserve_seconds, left / 2))

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def requeue(self) -> NoReturn:
        """SLURM kills this process and starts the job again. Snakemake counts no retry."""
        log.warning("near the time limit, with all work saved; requeueing job %s", self.job_id)
        try:
            _slurm("scontrol", "requeue", str(self.job_id))
        except InputError as error:
            raise InputError(
                f"{error}. A retry will resume this job; give Snakemake enough --retries"
            ) from None
        time.sleep(SECONDS_TO_BE_KILLED)
        raise InputError("SLURM accepted the requeue, but did not stop this job")


def parse_duration(text: str) -> float:
    """Seconds, from squeue's [[days-]hours:]minutes:seconds."""
    if text == "UNLIMITED":
        return math.inf
    if not re.fullmatch(r"(\d+-)?(\d+:)?\d+:\d+", text):
        raise InputError(f"squeue gave the time left as {text!r}")
    parts = reversed(re.split("[-:]", text))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))


def _slurm(*command: str) -> str:
    """A busy controller is asked again, but a refusal is final."""
    for pause in (*PAUSES, None):
        try:
            done = subprocess.run(command, capture_output=True, text=True)
        except OSError as error:
            raise InputError(f"{command[0]} failed: {error}") from None
        if done.returncode == 0:
            return done.stdout.strip()
        if pause is None or not BUSY.search(done.stderr):
            break
        time.sleep(pause)
    raise InputError(f"{' '.join(command)} failed: {done.stderr.strip()}")

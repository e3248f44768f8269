"""The SLURM job that a training command runs in.

On most clusters no signal reaches a rule's process before it is killed, so the job watches the clock itself.
"""

import logging
import math
import os
import re
import time
from dataclasses import dataclass
from typing import NoReturn

from goodtok.cluster.notes import JOB_END, SHARING, Interrupted, asked_to_stop
from goodtok.cluster.slurm import PAUSES, own_job, slurm
from goodtok.errors import InputError

log = logging.getLogger(__name__)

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
        job_id = own_job()
        if reserve_seconds is None or job_id is None:
            return cls()
        try:
            left = _seconds_to_limit(job_id)
        except InputError as error:
            log.warning("the time limit is unknown, so it will cost a retry: %s", error)
            return cls()
        # On a short partition, the reserve must leave time to train.
        return cls(job_id, time.monotonic() + max(left - reserve_seconds, left / 2))

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def requeue(self) -> NoReturn:
        """SLURM kills this process and starts the job again. Snakemake counts no retry."""
        if asked_to_stop():
            raise Interrupted("it was asked to stop, and has saved its work")
        # A requeue would kill the other runs before they have saved, and a container cannot ask for one.
        if SHARING in os.environ or JOB_END in os.environ:
            raise Interrupted("its job is near the time limit, and it has saved its work")
        log.warning("near the time limit, with all work saved; requeueing job %s", self.job_id)
        try:
            slurm("scontrol", "requeue", str(self.job_id), pauses=PAUSES)
        except InputError as error:
            advice = "Under another executor than --profile slurm's, give Snakemake enough --retries"
            raise Interrupted(
                f"{error}. Its work is saved, and it must be submitted anew. {advice}"
            ) from None
        time.sleep(SECONDS_TO_BE_KILLED)
        raise Interrupted("SLURM accepted the requeue, but did not stop this job")


def _seconds_to_limit(job_id: str) -> float:
    if JOB_END in os.environ:
        return float(os.environ[JOB_END]) - time.time()
    return parse_duration(slurm("squeue", "--noheader", "--jobs", job_id, "--format", "%L", pauses=PAUSES))


def parse_duration(text: str) -> float:
    """Seconds, from squeue's [[days-]hours:]minutes:seconds."""
    if text == "UNLIMITED":
        return math.inf
    if not re.fullmatch(r"(\d+-)?(\d+:)?\d+:\d+", text):
        raise InputError(f"squeue gave the time left as {text!r}")
    parts = reversed(re.split("[-:]", text))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))

"""SLURM's own commands."""

import os
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from goodtok.errors import InputError

BUSY = re.compile("timed out|unable to contact|temporarily|zero bytes", re.IGNORECASE)
PAUSES = (5, 15, 30, 60)
# With these, a user's shell would hide some jobs from us.
FILTERS = ("SQUEUE_", "SCANCEL_")
KILLED = ("BOOT_FAIL", "CANCELLED", "DEADLINE", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT")
ENDED = ("COMPLETED", "FAILED", *KILLED)
# Snakemake's resources, as options of sbatch.
OPTIONS = {
    "mem_mb": "mem",
    "runtime": "time",
    "nodes": "nodes",
    "cores": "cpus-per-task",
    "slurm_account": "account",
    "slurm_partition": "partition",
    **{name: name for name in ("constraint", "gres", "qos", "reservation")},
}


class Queued(NamedTuple):
    state: str
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.state in ENDED or self == GONE


GONE = Queued("gone from the queue")


def slurm(*command: str, script: str = "", pauses: Sequence[float] = ()) -> str:
    """A busy controller is asked again after each pause, but a refusal is final."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(FILTERS)}
    for pause in (*pauses, None):
        try:
            done = subprocess.run(command, input=script, env=environment, capture_output=True, text=True)
        except OSError as error:
            raise InputError(f"{command[0]} failed: {error}") from None
        if done.returncode == 0:
            return done.stdout.strip()
        if pause is None or not BUSY.search(done.stderr):
            break
        time.sleep(pause)
    raise InputError(f"{command[0]} failed: {' '.join(done.stderr.split())}")


def queue(name: str | None = None, pauses: Sequence[float] = PAUSES) -> dict[str, Queued]:
    """By id: this user's jobs, or those with this name. SLURM forgets one MinJobAge after its end."""
    options = ["--me", "--all", "--states=all", "--noheader", "--format=%i|%T|%r"]
    lines = slurm("squeue", *options, *(["--name", name] if name else []), pauses=pauses).splitlines()
    return {job: Queued(*rest) for job, *rest in (line.split("|", 2) for line in lines)}


def known_partitions() -> dict[str, dict[str, str]]:
    lines = slurm("scontrol", "--all", "--oneliner", "show", "partition").splitlines()
    partitions = (dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines)
    return {partition["PartitionName"]: partition for partition in partitions if "PartitionName" in partition}


def default_partition(known: dict[str, dict[str, str]]) -> str:
    return next((name for name, partition in known.items() if partition.get("Default") == "YES"), "")


def sbatch_options(resources: Mapping[str, object]) -> list[str]:
    """What Snakemake's plugin would ask for."""
    options = [f"--{option}={resources[name]}" for name, option in OPTIONS.items() if resources.get(name)]
    if resources.get("gpu"):
        gpus = ":".join(str(resources[name]) for name in ("gpu_model", "gpu") if resources.get(name))
        options.append(f"--gpus={gpus}")
    return options


def submit(name: str, script: str, log: Path, options: Sequence[str]) -> str:
    """Gives the id of a job that may requeue itself."""
    output = [f"--output={str(log).replace('%', '%%')}", "--open-mode=append"]
    options = [f"--job-name={name}", "--requeue", *output, *options]
    return slurm("sbatch", "--parsable", "--export=ALL", *options, script=script).split(";")[0]


def leave_allocation() -> None:
    """A job that is submitted from inside another must not inherit that one's shape. It needs SLURM_CONF."""
    if "SLURM_JOB_ID" in os.environ:
        kept = ("SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT")
        for name in [name for name in os.environ if name.startswith("SLURM_") and not name.startswith(kept)]:
            del os.environ[name]

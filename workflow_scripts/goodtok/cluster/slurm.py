"""SLURM's own commands."""

import os
import re
import shlex
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from goodtok.errors import InputError

BUSY = re.compile(
    "timed out|unable to contact|temporarily|zero bytes|missing socket|connection failure", re.IGNORECASE
)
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
# Jobs go to a cluster, or to the first free one of a list. This is the one that the host belongs to.
HERE = ""
LISTING = ("--all", "--array", "--states=all", "--noheader", "--format=%i|%T|%r|%N|%A|%o")


class Queued(NamedTuple):
    state: str
    reason: str = ""
    node: str = ""
    # Its SLURM_JOB_ID. For an array's task, that is not the id that commands take.
    number: str = ""
    script: str = ""

    @property
    def has_ended(self) -> bool:
        return self.state in ENDED or self == GONE


GONE = Queued("gone from the queue")


class Unanswered(InputError):
    """sbatch named no job, and yet the job may exist."""


def slurm(*command: str, pauses: Sequence[float] = (), timeout: float | None = None) -> str:
    """A busy controller is asked again after each pause, but a refusal is final."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(FILTERS)}
    for pause in (*pauses, None):
        try:
            done = subprocess.run(
                command, input="", env=environment, capture_output=True, text=True, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"{command[0]} gave no answer in {timeout} seconds") from None
        except OSError as error:
            raise InputError(f"{command[0]} failed: {error}") from None
        if done.returncode == 0:
            return done.stdout.strip()
        if pause is None or not BUSY.search(done.stderr):
            break
        time.sleep(pause)
    raise InputError(f"{command[0]} failed: {' '.join(done.stderr.split())}")


def cluster_of(resources: Mapping[str, object]) -> str:
    """Where sbatch sends a job. No other command reads SBATCH_CLUSTERS."""
    named = [resources.get(name) for name in ("cluster", "clusters", "slurm_cluster")]
    return str(next(filter(None, [*named, os.environ.get("SBATCH_CLUSTERS")]), HERE))


def on(cluster: str) -> list[str]:
    return [f"--clusters={cluster}"] if cluster else []


def job_id(number: str, cluster: str) -> str:
    """Such as 12, 12_3 for an array's task, or 12;other. Two clusters may have the same numbers."""
    return f"{number};{cluster}" if cluster else number


def address(job: str) -> list[str]:
    """As a command's last arguments."""
    number, _, cluster = job.partition(";")
    return [*on(cluster), number]


def own_job() -> str | None:
    """One task of each array has the array's own number, which to a command means all of its tasks."""
    if "SLURM_ARRAY_TASK_ID" in os.environ:
        return f"{os.environ['SLURM_ARRAY_JOB_ID']}_{os.environ['SLURM_ARRAY_TASK_ID']}"
    return os.environ.get("SLURM_JOB_ID")


def queue(
    name: str | None = None, pauses: Sequence[float] = PAUSES, clusters: Iterable[str] = (HERE,)
) -> dict[str, Queued]:
    """By id: this user's jobs, or those with this name. SLURM forgets one MinJobAge after its end."""
    options = ["--me", *(["--name", name] if name else [])]
    return {job: found for one in clusters for job, found in _listed(options, one, pauses).items()}


def find(
    jobs: Iterable[str], pauses: Sequence[float] = (), timeout: float | None = None
) -> dict[str, Queued]:
    """Whoever owns them, with one question to each of their clusters. One that is left out is gone."""
    numbers = defaultdict(set)
    for job in jobs:
        numbers[job.partition(";")[2]].add(re.split("[_;]", job)[0])
    found: dict[str, Queued] = {}
    for cluster, asked in numbers.items():
        try:
            found |= _listed([f"--jobs={','.join(sorted(asked))}"], cluster, pauses, timeout)
        except InputError as error:
            if "Invalid job id" not in str(error):
                raise
    return found


def look_up(job: str) -> Queued:
    """Asking for one job costs the controller far less than a list."""
    return find([job], PAUSES).get(job, GONE)


def _listed(
    options: list[str], cluster: str, pauses: Sequence[float], timeout: float | None = None
) -> dict[str, Queued]:
    answer = slurm("squeue", *LISTING, *options, *on(cluster), pauses=pauses, timeout=timeout)
    rows = (line.split("|", 5) for line in answer.splitlines() if re.match(r"[\d_]+\|", line))
    return {job_id(number, cluster): Queued(*rest) for number, *rest in rows}


def cancel(name: str, clusters: Iterable[str], *options: str) -> None:
    for cluster in clusters:
        slurm("scancel", "--name", name, *options, *on(cluster), pauses=PAUSES)


def known_partitions(cluster: str) -> dict[str, dict[str, str]]:
    """scontrol takes one cluster at a time."""
    query = ("--all", "--oneliner", "show", "partition")
    lines = [line for one in cluster.split(",") for line in slurm("scontrol", *on(one), *query).splitlines()]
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
    return [*options, *on(cluster_of(resources))]


def sbatch(call: str, cluster: str) -> str:
    """Gives the job's id. The call is for a shell, like the `slurm_extra` that it may hold."""
    try:
        answer = slurm("sh", "-c", call)
    except InputError as error:
        kind = Unanswered if BUSY.search(str(error)) else InputError
        raise kind(f"sbatch {str(error).removeprefix('sh ')}") from None
    # A site may print a banner around the answer, or its wrapper may drop --parsable.
    named = re.findall(
        r"^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?\s*$", answer, re.MULTILINE
    )
    if len(named) != 1:
        raise Unanswered(f"sbatch did not say which job it queued: {answer!r}")
    return job_id(named[0][0], cluster or named[0][1])


def started_by(script: Path, jobs: Mapping[str, Queued]) -> str | None:
    """The job or the whole array that came of an unanswered sbatch."""
    ids = (job for job, found in jobs.items() if Path(found.script).name == script.name)
    return next((re.sub(r"^(\d+)_\d+", r"\1", job) for job in ids), None)


def submit(name: str, script: str, log: Path, options: Sequence[str], cluster: str) -> str:
    """Gives the id of a job that may requeue itself."""
    output = [f"--output={str(log).replace('%', '%%')}", "--open-mode=append"]
    call = ["sbatch", "--parsable", "--export=ALL", f"--job-name={name}", "--requeue", *output, *options]
    with NamedTemporaryFile("w", prefix=f"{name}-") as file:
        print(script, file=file, flush=True)
        try:
            return sbatch(shlex.join([*call, file.name]), cluster)
        except Unanswered:
            if job := started_by(Path(file.name), queue(name, clusters=[cluster])):
                return job
            raise


def leave_allocation() -> None:
    """A job that is submitted from inside another must not inherit that one's shape. It needs SLURM_CONF."""
    if "SLURM_JOB_ID" in os.environ:
        kept = ("SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT")
        for name in [name for name in os.environ if name.startswith("SLURM_") and not name.startswith(kept)]:
            del os.environ[name]

"""The record of a running Snakemake. From it, a later one tells whether it is dead, and stops its jobs."""

import atexit
import os
import secrets
import shutil
import socket
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any, Literal

import psutil

from goodtok.cluster.notes import STOP, SUPERVISOR, TRAINING
from goodtok.cluster.slurm import HERE, cancel, job_id, look_up, queue
from goodtok.errors import InputError
from goodtok.files import read_json, write_json
from goodtok.locks import is_locked, locks_span_hosts, try_lock

RECORDS, SNAKEMAKE_LOCKS = Path(".snakemake/supervisors"), Path(".snakemake/locks")
ABOUT, ALIVE = "about.json", "alive"
SECONDS_BETWEEN_LOOKS, SECONDS_TO_END = 3, 300
SECONDS_BETWEEN_SIGNS, SECONDS_OF_SILENCE = 30, 180


class Supervisor:
    def __init__(self, folder: Path, about: dict[str, Any]) -> None:
        self.folder, self.about = folder.absolute(), about

    @classmethod
    def begin(cls) -> "Supervisor":
        """Before Snakemake takes its lock. Removes the one that a dead Snakemake has left."""
        earlier = {record: record.state() for record in records()}
        in_use = any(state != "dead" and record.about.get("outputs") for record, state in earlier.items())
        if "dead" in earlier.values() and not in_use:
            shutil.rmtree(SNAKEMAKE_LOCKS, ignore_errors=True)
        for record, state in earlier.items():
            if state == "dead" and (record.is_copy or not record.about.get("outputs")):
                record.remove()
            elif state == "unknown" and record.about.get("outputs"):
                print(record._why_not(state), file=sys.stderr)  # Snakemake's lock will not say it.

        about = {"host": socket.gethostname(), "process": os.getpid(), "job": _own_job()}
        own = cls(RECORDS / secrets.token_hex(8), about)
        (own.folder / TRAINING).mkdir(parents=True)
        alive = (own.folder / ALIVE).open("w")
        with suppress(OSError):  # Without locks, `state` proves nothing.
            try_lock(alive)
        own.note(path=str(own.folder), inode=own.folder.stat().st_ino)
        os.environ[SUPERVISOR] = str(own.folder)
        atexit.register(own._end, alive)
        return own

    def _end(self, alive: IO[str]) -> None:
        """One that is interrupted while it stops its jobs leaves the rest to the next."""
        alive.close()
        if not (self.folder / STOP).exists():
            self.remove()

    def note(self, **facts: object) -> None:
        self.about |= facts
        write_json(self.folder / ABOUT, self.about)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def is_copy(self) -> bool:
        """It came along when the study was copied. Its jobs belong to the original."""
        return self.folder.exists() and self.about["inode"] != self.folder.stat().st_ino

    def keep_showing_life(self) -> None:
        def touch() -> None:
            while True:
                with suppress(OSError):
                    os.utime(self.folder / ALIVE)
                time.sleep(SECONDS_BETWEEN_SIGNS)

        Thread(target=touch, daemon=True).start()

    def shows_life(self) -> bool:
        """Less sure than `state`, but from any host, and without a lock or SLURM."""
        with suppress(OSError, psutil.Error):
            is_elsewhere = self.about["host"] != socket.gethostname()
            if is_elsewhere or psutil.Process(self.about["process"]).status() != psutil.STATUS_ZOMBIE:
                return time.time() - (self.folder / ALIVE).stat().st_mtime < SECONDS_OF_SILENCE
        return False

    def state(self) -> Literal["alive", "dead", "unknown"]:
        if self.is_copy or not (self.folder / ALIVE).exists():
            return "dead"
        with suppress(OSError, InputError):
            if is_locked(self.folder / ALIVE):
                return "alive"
            if self.about["host"] == socket.gethostname() or locks_span_hosts(self.folder):
                return "dead"
            if job := self.about["job"]:
                own = _own_job()
                was_requeued = own and own["id"] == job["id"] and own != job
                return "dead" if was_requeued or look_up(job["id"]).has_ended else "alive"
        return "unknown"

    def take_over(self, outputs: Collection[str], seconds_to_save: float, is_exclusive: bool) -> None:
        """From each earlier Snakemake that was to make some of these files. Others' jobs go on."""
        earlier = [
            (record, record.state())
            for record in records()
            if record.folder != self.folder and set(outputs) & set(record.about.get("outputs", ()))
        ]
        for record, state in earlier:
            if state != "dead" and is_exclusive:
                raise InputError(record._why_not(state))
        self.note(outputs=list(outputs))
        for record, state in earlier:
            if state == "dead":
                record.stop_jobs(seconds_to_save)

    def _why_not(self, state: str) -> str:
        who = f"Snakemake (process {self.about['process']} on {self.about['host']})"
        if state == "alive":
            return f"Another {who} is still making some of these results. Wait for it, or stop it."
        return (
            f"An earlier {who} was at work in this study, and this host cannot tell whether it still"
            " runs. Give this command on that host or, if you know that it is dead, delete"
            f" {self.folder / ALIVE}."
        )

    def stop_jobs(self, seconds_to_save: float) -> None:
        """Training saves first. Whatever waits in the queue never starts."""
        (self.folder / STOP).touch()
        name = self.about.get("slurm_name")
        if running := self._running():
            jobs = sum(one.startswith("job-") for one in running)
            counts = f"SLURM jobs: {jobs}, local processes: {len(running) - jobs}"
            print(f"Stopping what was left running ({counts}). Training saves first.", file=sys.stderr)
            if name:
                cancel(name, self._clusters, "--state", "PENDING")
            training = self.folder / TRAINING
            _wait(lambda: self._running() & {file.name for file in training.iterdir()}, seconds_to_save)
            if name:
                cancel(name, self._clusters)
            for process in self._processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            if not _wait(self._running, SECONDS_TO_END):
                raise InputError(
                    f"These have not ended: {', '.join(sorted(self._running()))}. Try again later or, if"
                    f" their node is down, delete {self.folder}."
                )
        self.remove()

    @property
    def _clusters(self) -> list[str]:
        return self.about.get("slurm_clusters", [HERE])

    def _running(self) -> set[str]:
        name = self.about.get("slurm_name")
        listed = queue(name, clusters=self._clusters).values() if name else ()
        jobs = {f"job-{found.number}" for found in listed if not found.has_ended}
        return jobs | {f"process-{process.pid}" for process in self._processes()}

    def _processes(self) -> list[psutil.Process]:
        """Those that it started on this host. A process's number alone may be another's by now."""
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (environment := process.info["environ"] or {}).get(SUPERVISOR) == self.about["path"]
            and environment.get("SLURM_JOB_NAME", "") != self.about.get("slurm_name")
        ]


def records() -> list[Supervisor]:
    found = []
    for file in RECORDS.glob(f"*/{ABOUT}"):
        with suppress(FileNotFoundError):  # It has just ended.
            found.append(Supervisor(file.parent, read_json(file)))
    return found


def _own_job() -> dict[str, str] | None:
    """The SLURM job whose end would be this process's too."""
    if "SLURMD_NODENAME" not in os.environ or "SLURM_JOB_ID" not in os.environ:
        return None
    cluster = os.environ.get("SLURM_CLUSTER_NAME", HERE) if "SBATCH_CLUSTERS" in os.environ else HERE
    job = job_id(os.environ["SLURM_JOB_ID"], cluster)
    return {"id": job, "restarts": os.environ.get("SLURM_RESTART_COUNT", "0")}


def _wait(remaining: Callable[[], object], seconds: float) -> bool:
    """Whether nothing remained in time."""
    deadline = time.monotonic() + seconds
    while remaining():
        if time.monotonic() > deadline:
            return False
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return True

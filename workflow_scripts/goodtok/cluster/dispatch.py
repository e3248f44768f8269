"""A record of each job that Snakemake has started and that has not succeeded, for `goodtok status`.

Snakemake opens it, and the executor and the job add to it. All three know the job's log, which names it.
A record that cannot be written must never cost a job, so nothing here raises for that.
"""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from goodtok.errors import InputError
from goodtok.files import json_digest, read_json, write_json

RECORDS, FORMAT = Path(".snakemake/dispatched"), 1
Record = dict[str, Any]

# The log of this process, once it is known to be such a job.
_own_log: str | None = None


def _file(log: str | Path) -> Path:
    return RECORDS / f"{json_digest(os.path.relpath(log))[:20]}.json"


def _read(file: Path) -> Record:
    with suppress(OSError, InputError):
        return read_json(file)
    return {}


def read(log: str | Path) -> Record:
    return _read(_file(log))


def records() -> Iterator[Record]:
    return (record for record in map(_read, RECORDS.glob("*.json")) if record.get("format") == FORMAT)


def write(log: str | Path, record: Record) -> None:
    with suppress(OSError):
        write_json(_file(log), record | {"format": FORMAT, "log": str(log)})


def note(log: str | Path, **facts: object) -> None:
    if record := read(log):
        write(log, record | facts)


def remove(log: str | Path) -> None:
    with suppress(OSError):
        _file(log).unlink()


def begin_own(log: Path) -> None:
    """A job that SLURM has requeued begins again on the same record."""
    global _own_log
    _own_log = str(log)
    host = socket.gethostname()
    process = {"host": host, "node": os.environ.get("SLURMD_NODENAME", host), "id": os.getpid()}
    note(log, process=process, started=time.time(), error=None, stopped=False)


def end_own(error: str | None = None, stopped: bool = False) -> None:
    """Of a job's several processes, the first that fails knows why. Only the leader knows of success."""
    if _own_log and not read(_own_log).get("error"):
        if error or stopped:
            note(_own_log, error=error, stopped=stopped)
        elif os.environ.get("RANK", "0") == "0":
            remove(_own_log)

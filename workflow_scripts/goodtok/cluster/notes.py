"""What a job and the Snakemake that started it tell each other. They use files, since signals get lost."""

import json
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from goodtok.errors import InputError
from goodtok.files import read_json

# In a job's environment: the folder of its Snakemake, and the file in which it says why it failed.
SUPERVISOR, NOTE = "GOODTOK_SUPERVISOR", "GOODTOK_NOTE"
# For a run that shares its SLURM job with others: how many they are in all.
SHARING = "GOODTOK_SHARING"
# Set for a job in a container, which has none of SLURM's commands: its time limit, as a time.time().
JOB_END = "GOODTOK_JOB_END"
# In that folder.
STOP, TRAINING = "stop", "training"
# A container's starter passes on a Ctrl-C that its process has just got from the terminal.
ECHO_SECONDS = 0.1

# When this process got its first Ctrl-C.
_interrupted: float | None = None


class Interrupted(InputError):
    """Nothing is wrong with the job. It has saved its work, and must be started again."""


class SickNode(InputError):
    """The job may well work on another node."""


def leave_note(error: InputError) -> None:
    """Trying again cannot mend a fault of the input or the installation."""
    if NOTE in os.environ:
        with suppress(OSError):
            note = {"again": isinstance(error, Interrupted), "message": str(error)}
            note["node"] = isinstance(error, SickNode) and os.environ.get("SLURMD_NODENAME")
            Path(os.environ[NOTE]).write_text(json.dumps(note))


def announce_training() -> None:
    """Whoever stops this job then waits for it to save."""
    if SUPERVISOR in os.environ:
        name = f"job-{os.environ['SLURM_JOB_ID']}" if NOTE in os.environ else f"process-{os.getpid()}"
        with suppress(FileNotFoundError):
            Path(os.environ[SUPERVISOR], TRAINING, name).touch()


@contextmanager
def saving_on_interrupt() -> Iterator[None]:
    """Within the block, the first Ctrl-C only asks to stop. The second ends the process at once."""

    def ask(*_: object) -> None:
        global _interrupted
        if _interrupted is None:
            _interrupted = time.monotonic()
        elif time.monotonic() - _interrupted >= ECHO_SECONDS:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)

    before = signal.getsignal(signal.SIGINT)
    if before is signal.SIG_IGN or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, ask)
    blocked = signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # Our torchrun blocks it.
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        if _interrupted is None:
            signal.signal(signal.SIGINT, before)


def asked_to_stop() -> bool:
    """Cheap enough for every step: it looks at the shared disk once a second."""
    if _interrupted is not None:
        return True
    return SUPERVISOR in os.environ and _has_stop_file(os.environ[SUPERVISOR], int(time.monotonic()))


@lru_cache(maxsize=1)
def _has_stop_file(folder: str, second: int) -> bool:
    return Path(folder, STOP).exists()


def read_note(file: Path) -> dict[str, Any]:
    return read_json(file) if file.exists() and file.stat().st_size else {}

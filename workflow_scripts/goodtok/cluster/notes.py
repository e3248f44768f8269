"""What a job and the Snakemake that started it tell each other. They use files, since signals get lost."""

import json
import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from goodtok.errors import InputError

# In a job's environment: the folder of its Snakemake, and the file in which it says why it failed.
SUPERVISOR, NOTE = "GOODTOK_SUPERVISOR", "GOODTOK_NOTE"
# Set for a run that shares its SLURM job with others.
SHARING = "GOODTOK_SHARING"
# In that folder.
STOP, TRAINING = "stop", "training"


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


def asked_to_stop() -> bool:
    """Cheap enough for every step: it looks at the shared disk once a second."""
    return SUPERVISOR in os.environ and _has_stop_file(os.environ[SUPERVISOR], int(time.monotonic()))


@lru_cache(maxsize=1)
def _has_stop_file(folder: str, second: int) -> bool:
    return Path(folder, STOP).exists()

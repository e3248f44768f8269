"""Each start of a training: how far it has come, and how long it has held its devices.

An attempt's file is written anew every few seconds, so one that was killed still counts. It lies outside
the training's state, and outlasts it. Nothing here imports torch.
"""

import os
import secrets
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Literal

from goodtok.cluster.notes import SHARING
from goodtok.files import check_format, read_json, write_json

ATTEMPTS = Path("results/attempts")
ATTEMPT_FORMAT = 1
SECONDS_BETWEEN_WRITES, SECONDS_OF_SILENCE = 10, 60

Ending = Literal["finished", "stopped", "failed"]


@dataclass
class Attempt:
    # The job's folder, and the name of its state.
    output: str
    state: str
    device: str
    # A fraction, for a run that shares its device with others.
    devices: float
    node: str = field(default_factory=lambda: os.environ.get("SLURMD_NODENAME") or socket.gethostname())
    process: int = field(default_factory=os.getpid)
    slurm_job: str | None = field(default_factory=lambda: os.environ.get("SLURM_JOB_ID"))
    started: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)
    seconds: float = 0.0
    # One that was killed has none.
    ended: Ending | None = None
    step: int | None = None
    steps: int | None = None
    loss: float | None = None
    tokens_per_second: float | None = None
    seconds_left: float | None = None

    @property
    def gpus(self) -> float:
        return 0 if ran_on_cpu(self.device) else self.devices

    @property
    def gpu_seconds(self) -> float:
        return self.gpus * self.seconds

    @property
    def is_alive(self) -> bool:
        return not self.ended and time.time() - self.updated < SECONDS_OF_SILENCE


def ran_on_cpu(device: str) -> bool:
    return device.startswith("CPU")


def name_of(output: str | Path) -> Path:
    """What a job's records are filed under, such as encoders/fi/mono."""
    place, results = Path(os.path.abspath(output)), Path("results").absolute()  # noqa: PTH100 - links stay
    return place.relative_to(results) if place.is_relative_to(results) else Path(place.name)


def attempts_of(output: str | Path) -> list[Attempt]:
    """By the job's folder. The oldest comes first."""
    return read_attempts((ATTEMPTS / name_of(output)).glob("*.json"))


def all_attempts() -> list[Attempt]:
    return read_attempts(ATTEMPTS.rglob("*.json"))


def read_attempts(files: Iterable[Path]) -> list[Attempt]:
    found, known = [], {one.name for one in fields(Attempt)}
    for file in files:
        record = read_json(file)
        check_format(record.get("format"), ATTEMPT_FORMAT, file)
        found.append(Attempt(**{key: record[key] for key in known & record.keys()}))
    return sorted(found, key=lambda attempt: attempt.started)


class Ledger:
    """Keeps this process's attempt on disk. A thread does so, since compiling or scoring may take long."""

    def __init__(self, folder: Path, output: Path, state: str, device: str, processes: int) -> None:
        self.attempt = Attempt(str(output), state, device, processes / int(os.environ.get(SHARING, 1)))
        self.file = folder / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(3)}.json"
        self._began, self._writing, self._over = time.monotonic(), threading.Lock(), threading.Event()

    def begin(self) -> None:
        self.write()
        threading.Thread(target=self._keep_writing, daemon=True).start()

    def end(self, ending: Ending) -> None:
        self._over.set()
        self.attempt.ended = ending
        self.write()

    def write(self) -> None:
        with self._writing, suppress(OSError):  # A hiccup of the disk must not end a training.
            self.attempt.seconds, self.attempt.updated = time.monotonic() - self._began, time.time()
            write_json(self.file, {"format": ATTEMPT_FORMAT, **asdict(self.attempt)})

    def gpu_seconds(self) -> float:
        """Of all this job's attempts so far."""
        self.write()
        return sum(attempt.gpu_seconds for attempt in read_attempts(self.file.parent.glob("*.json")))

    def _keep_writing(self) -> None:
        while not self._over.wait(SECONDS_BETWEEN_WRITES):
            self.write()

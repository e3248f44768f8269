"""What autotuning on one kind of GPU has found. It holds nothing of the user's data."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from filelock import FileLock
from pydantic import Field

from goodtok.config.base import Settings
from goodtok.config.recipes import Compute, Speedup
from goodtok.errors import InputError
from goodtok.files import check_format, json_digest, read_json, write_json
from goodtok.paths import SPEEDUPS
from goodtok.training.autotune.workload import Workload

RECORD_FORMAT = 1
OUT_OF_MEMORY = "ran out of memory"


class Candidate(Settings):
    """One way to take a workload's steps."""

    compile: bool = False
    speedups: tuple[Speedup, ...] = ()
    # None is the whole batch.
    tokens_per_pass: int | None = None
    tf32: bool = True
    # That share the GPU.
    runs: int = 1

    def adding(self, *names: Speedup) -> Self:
        return self.changed({"speedups": sorted({*self.speedups, *names})})

    def applied_to(self, compute: Compute, workload: Workload) -> Compute:
        size = "tokens_per_pass" if workload.pretrains else "finetuning_tokens_per_pass"
        own = {"compile": self.compile, "speedups": list(self.speedups), "tf32": self.tf32}
        return compute.changed(own | {size: self.tokens_per_pass})

    def __str__(self) -> str:
        text = " + ".join(("compile", *self.speedups) if self.compile else self.speedups) or "plain"
        if self.tokens_per_pass:
            text += f", {self.tokens_per_pass:,} tokens a pass"
        if self.runs > 1:
            text += f", {self.runs} runs at once"
        return text


class Outcome(Settings):
    candidate: Candidate
    # Why it is left out.
    fault: str = ""
    # For each of the workload's lengths. Where runs share the GPU, a step of any of them counts.
    step_seconds: list[float] = Field(default_factory=list)
    # What compiling and warming up take beyond the steps themselves.
    start_seconds: float = 0

    def seconds_for(self, steps: Sequence[float]) -> float:
        return self.start_seconds + sum(n * each for n, each in zip(steps, self.step_seconds, strict=True))


class Searched(Settings):
    workload: Workload
    outcomes: list[Outcome]


class Record(Settings):
    device: str
    torch: str
    trials: dict[str, Searched] = Field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = dict(read_json(path))
            check_format(content.pop("format", None), RECORD_FORMAT, path)
            return cls.parse(content, str(path))
        except (InputError, TypeError, ValueError) as error:
            raise InputError(f"{error}. Delete {path}, and autotuning runs again") from None

    @classmethod
    def latest(cls) -> Self | None:
        """For the submitting host, which cannot see the GPU."""
        files = list(Path(SPEEDUPS).glob("*.json"))
        return cls.read(max(files, key=lambda file: file.stat().st_mtime)) if files else None

    @property
    def path(self) -> Path:
        return Path(SPEEDUPS, re.sub(r"[^\w.]+", "-", f"{self.device} torch {self.torch}") + ".json")

    def current(self) -> Self:
        return self.read(self.path) if self.path.exists() else self

    def outcomes(self, workload: Workload) -> list[Outcome]:
        return searched.outcomes if (searched := self.trials.get(_key(workload))) else []

    def add(self, workload: Workload, outcome: Outcome) -> None:
        """To the file, which the searches of other workloads may be writing too."""
        with self.lock():
            record = self.current()
            searched = Searched(workload=workload, outcomes=[*record.outcomes(workload), outcome])
            record = record.model_copy(update={"trials": record.trials | {_key(workload): searched}})
            write_json(self.path, {"format": RECORD_FORMAT, **record.model_dump(mode="json")})

    def lock(self, workload: Workload | None = None) -> FileLock:
        name = f"{self.path.stem}-{_key(workload)}" if workload else self.path.stem
        return FileLock(self.path.parent / ".locks" / name)


def _key(workload: Workload) -> str:
    return json_digest(workload.as_dict())[:12]

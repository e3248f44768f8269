"""The files through which a SLURM job learns what to run, and says how it ended."""

import secrets
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from goodtok.files import write_json
from goodtok.wiring.slurm.sharing import SharedJob

# A new file may take a while to show on a node. A withdrawn one never does, and so nothing runs.
SCRIPT = """#!/bin/sh
task={tasks}{number}
for _ in $(seq {latency}); do [ -e "$task" ] || sleep 1; done
. "$task"
"""


class Scripts:
    def __init__(self, folder: Path, command: Callable[[Any], str], latency_seconds: int) -> None:
        self.folder, self.command, self.latency_seconds = folder, command, latency_seconds

    def file(self, job: Any, kind: str) -> Path:
        return self.folder / f"{job.jobid}-{job.attempt}.{kind}"

    def write(self, jobs: list[Any], log_folder: Callable[[Any], Path]) -> Path:
        """For one call of sbatch. Several jobs are an array's tasks, counted from 1."""
        script = self.folder / f"{secrets.token_hex(8)}.sh"
        for number, job in enumerate(jobs, 1):
            Path(f"{script}.{number}").write_text(f"{self._task(job, log_folder)}\n")
        task = "$SLURM_ARRAY_TASK_ID" if len(jobs) > 1 else "1"
        tasks = shlex.quote(f"{script}.")
        script.write_text(SCRIPT.format(tasks=tasks, number=task, latency=self.latency_seconds))
        return script

    def withdraw(self, script: Path) -> None:
        for file in self.folder.glob(f"{script.name}*"):
            file.unlink()

    def _task(self, job: Any, log_folder: Callable[[Any], Path]) -> str:
        if not isinstance(job, SharedJob):
            # After a requeue, Snakemake may already be reading the result.
            return f"[ ! -e {shlex.quote(str(self.file(job, 'done')))} ] || exit 0\n{self.command(job)}"
        members = [
            {"command": self.command(one), "log": str(log_folder(one))}
            | {kind: str(self.file(one, kind)) for kind in ("done", "note")}
            for one in job.members
        ]
        write_json(file := self.file(job.members[0], "together"), members)
        return shlex.join([sys.executable, "-m", "goodtok", "together", str(file)])

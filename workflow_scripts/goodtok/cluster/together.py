"""Several jobs of the workflow inside one SLURM job, at the same time and on one GPU."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from goodtok.cluster.gpus import is_exclusive
from goodtok.cluster.mps import PIPES, shared_gpu
from goodtok.cluster.notes import SHARING, read_note
from goodtok.cluster.slurm import own_job
from goodtok.files import read_json

# Its `command`, the file that marks it as `done`, the file of its `note`, and the folder for its `log`.
Member = dict[str, Any]


def run_together(description: Path) -> bool:
    # After a requeue, Snakemake may already be reading a finished member's result.
    members = [member for member in read_json(description) if not Path(member["done"]).exists()]
    _forget_notes(members)
    with shared_gpu(len(members)) as environment:
        under_mps = PIPES in os.environ | environment
        takes_turns = len(members) == 1 or (is_exclusive() and not under_mps)
        failed = members if takes_turns else _failed_of(members, environment)
    # Under MPS, one client's fatal fault hits all. And one that lacked room has blamed the node or its size.
    alone = [one for one in failed if takes_turns or ((under_mps or _note(one)) and not _is_interrupted(one))]
    _forget_notes(alone)
    for number, member in enumerate(alone):
        if not _failed_of([member], {}):
            failed = [one for one in failed if one is not member]
        elif _is_interrupted(member) or _note(member).get("node"):
            for waiting in alone[number + 1 :]:  # They would end alike.
                shutil.copyfile(member["note"], waiting["note"])
            break
    return not failed


def _failed_of(members: list[Member], environment: dict[str, str]) -> list[Member]:
    own, processes = os.environ | environment | {SHARING: str(len(members))}, []
    for member in members:
        Path(member["log"]).mkdir(parents=True, exist_ok=True)
        with Path(member["log"], f"{own_job()}.log").open("a") as log:
            processes.append(subprocess.Popen(member["command"], shell=True, env=own, stdout=log, stderr=log))
    return [member for member, process in zip(members, processes, strict=True) if process.wait()]


def _forget_notes(members: list[Member]) -> None:
    """If this job is killed before their turn, Snakemake would take an earlier failure for the cause."""
    for member in members:
        Path(member["note"]).unlink(missing_ok=True)


def _note(member: Member) -> dict[str, Any]:
    return read_note(Path(member["note"]))


def _is_interrupted(member: Member) -> bool:
    return bool(_note(member).get("again"))

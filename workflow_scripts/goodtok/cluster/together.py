"""Several jobs of the workflow inside one SLURM job, at the same time and on one GPU."""

import os
import subprocess
from pathlib import Path

from goodtok.cluster.mps import shared_gpu
from goodtok.cluster.notes import SHARING
from goodtok.files import read_json


def run_together(description: Path) -> bool:
    """Each member has its `command`, the file that marks it as `done`, and the folder for its `log`."""
    # After a requeue, Snakemake may already be reading a finished member's result.
    members = [member for member in read_json(description) if not Path(member["done"]).exists()]
    with shared_gpu(len(members)) as environment:
        processes = []
        for member in members:
            Path(member["log"]).mkdir(parents=True, exist_ok=True)
            with Path(member["log"], f"{os.environ['SLURM_JOB_ID']}.log").open("a") as log:
                own = os.environ | environment | {SHARING: "1"}
                processes.append(
                    subprocess.Popen(member["command"], shell=True, env=own, stdout=log, stderr=log)
                )
        failures = sum(process.wait() != 0 for process in processes)
    return not failures

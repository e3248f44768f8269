"""Snakemake itself as a SLURM job, for sites that forbid long processes on their login nodes."""

import logging
import os
import shlex
from contextlib import chdir
from pathlib import Path

from snakemake import cli

from goodtok.cluster.allocation import parse_duration
from goodtok.cluster.requests import Need, request
from goodtok.cluster.slurm import (
    address,
    cluster_of,
    default_partition,
    known_partitions,
    leave_allocation,
    sbatch_options,
    submit,
)
from goodtok.errors import InputError
from goodtok.installation import snakemake_command
from goodtok.study.checks import check_study
from goodtok.study.config import config_files, load_config
from goodtok.study.grid import Grid

# Snakemake, and the two local jobs that the profile allows it.
WORKFLOW = Need(memory_mb=8000, minutes=None, cores=2)
LONGEST_MINUTES, SHORT_MINUTES = 30 * 24 * 60, 24 * 60
# SLURM may send the signal up to a minute earlier.
SECONDS_TO_REQUEUE = 30
# Near its time limit the job requeues itself, and the next Snakemake takes over from this one.
# Without -m, a command in the background would ignore SIGINT.
# Snakemake goes on after SIGTERM, and a SLURM without cgroups loses sight of it once this shell is gone.
SCRIPT = """#!/bin/bash
set -m
trap 'scontrol requeue "$SLURM_JOB_ID"' USR1
trap 'kill -INT $!' INT
trap 'kill -KILL -- -$!' TERM
{command} &
until wait $!; do kill -0 $! 2> /dev/null || exit 1; done
"""


def submit_workflow(arguments: list[str]) -> str:
    command = snakemake_command(arguments)
    _, given = cli.parse_args(command[3:])
    if given.executor != "slurm":
        raise InputError("--submit is for a study that runs on SLURM: add --profile slurm")
    folder = Path(given.directory or "").absolute()
    files = [Path(file).absolute() for file in given.configfile or ()]
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        config = load_config(config_files(files), cli.parse_config(given.config))
        check_study(Grid(config))
    cluster = config.cluster
    wanted = request(cluster, WORKFLOW, 1) | {"cores": WORKFLOW.cores}
    named = {"qos": given.slurm_qos, "reservation": given.slurm_reservation}
    wanted |= {name: value for name, value in named.items() if isinstance(value, str)}
    defaults = {name: value.raw for name, value in (given.default_resources or {}).items()}
    if place := cluster_of(defaults).strip("'\""):
        # The job inherits this, and so knows that other hosts must name its cluster to find it.
        os.environ["SBATCH_CLUSTERS"] = place
    known = known_partitions(place)
    partition = str(cluster.workflow_partition or wanted.get("slurm_partition") or default_partition(known))
    limits = [parse_duration(known[name]["MaxTime"]) for name in partition.split(",") if name in known]
    minutes = cluster.workflow_minutes or min([*(limit // 60 for limit in limits), LONGEST_MINUTES])
    wanted |= {"slurm_partition": partition, "runtime": int(minutes)}
    if minutes < SHORT_MINUTES:
        logging.getLogger(__name__).warning(
            "Snakemake's job has %d minutes, and its jobs are cancelled and submitted anew each time they are"
            " over. A job that waits and runs for longer, without checkpoints, would never finish. Set"
            " cluster.workflow_partition to your longest partition.",
            minutes,
        )
    log = folder / "logs/snakemake.log"
    options = [f"--signal=B:USR1@{SECONDS_TO_REQUEUE}", *sbatch_options(wanted)]
    leave_allocation()
    job = submit("goodtok", SCRIPT.format(command=shlex.join(command)), log, options, place)
    stop = shlex.join(["scancel", "--batch", "--signal=INT", *address(job)])
    return f"Snakemake is SLURM job {job}, and writes to {log}. To stop it and its jobs: {stop}"

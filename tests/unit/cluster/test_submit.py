"""Snakemake's own job. test_slurm.py runs it."""

import shlex
import signal
import subprocess

import psutil
import pytest
from support import wait_for, write
from support.slurm import Commands, says

from goodtok.commands.submit import SCRIPT, submit_workflow


def test_a_snakemake_that_ignores_sigterm_ends_with_its_job(tmp_path):
    stubborn = ["bash", "-c", "trap '' TERM; touch started; exec sleep 60"]
    script = write(tmp_path / "job.sh", SCRIPT.format(command=shlex.join(stubborn)))
    job = subprocess.Popen(["bash", script], cwd=tmp_path)
    wait_for((tmp_path / "started").exists)
    [snakemake] = psutil.Process(job.pid).children()
    job.send_signal(signal.SIGTERM)
    assert job.wait(timeout=30) != 0 and not snakemake.is_running()


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--default-resources", "clusters='far'"]])
def test_snakemake_goes_to_the_cluster_of_its_jobs(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SBATCH_CLUSTERS", "" if options else "far")
    commands = Commands(tmp_path, monkeypatch)
    partition = says("PartitionName=theirs Default=YES MaxTime=2-00:00:00")
    commands.answer("scontrol", f'[ "$1" = --clusters=far ] && {partition}')
    commands.answer("sbatch", says("Welcome to cluster 2; mind the quota", "12;far"))
    assert submit_workflow(["--profile", "slurm", *options]).endswith("--signal=INT --clusters=far 12")
    assert "--partition=theirs --clusters=far" in commands.calls("sbatch")[0]

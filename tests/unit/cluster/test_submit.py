"""The script of Snakemake's own job. test_slurm.py submits it."""

import shlex
import signal
import subprocess

import psutil
from support import wait_for, write

from goodtok.commands.submit import SCRIPT


def test_a_snakemake_that_ignores_sigterm_ends_with_its_job(tmp_path):
    stubborn = ["bash", "-c", "trap '' TERM; touch started; exec sleep 60"]
    script = write(tmp_path / "job.sh", SCRIPT.format(command=shlex.join(stubborn)))
    job = subprocess.Popen(["bash", script], cwd=tmp_path)
    wait_for((tmp_path / "started").exists)
    [snakemake] = psutil.Process(job.pid).children()
    job.send_signal(signal.SIGTERM)
    assert job.wait(timeout=30) != 0 and not snakemake.is_running()

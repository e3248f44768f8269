"""Telling a dead Snakemake from a live one, and stopping only its jobs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from support import wait_for, write

from goodtok import locks
from goodtok.cluster import supervisor
from goodtok.cluster.notes import SUPERVISOR
from goodtok.cluster.supervisor import SNAKEMAKE_LOCKS, Supervisor
from goodtok.errors import InputError

# It starts one job that saves when asked, and one that never ends.
SNAKEMAKE = """
import subprocess, sys, time
from goodtok.cluster.supervisor import Supervisor
Supervisor.begin().take_over(["results/a"], 0, True)
subprocess.Popen([sys.executable, "-c", '''
import time
from goodtok.cluster.notes import announce_training, asked_to_stop
announce_training()
open("started", "w")
while not asked_to_stop():
    time.sleep(0.05)
time.sleep(0.5)
open("saved", "w")
'''])
subprocess.Popen(["sleep", "600"]).wait()
"""


@pytest.fixture
def earlier(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    monkeypatch.setenv(SUPERVISOR, "")
    monkeypatch.setattr(supervisor, "SECONDS_BETWEEN_LOOKS", 0.1)
    process = psutil.Popen([sys.executable, "-c", SNAKEMAKE])
    wait_for(lambda: Path("started").exists() and len(process.children()) == 2, process)
    write(SNAKEMAKE_LOCKS / "0.output.lock", "results/a")
    jobs = process.children()

    def kill():
        process.kill()
        process.wait()

    def living():
        return [job for job in jobs if job.is_running() and job.status() != psutil.STATUS_ZOMBIE]

    yield SimpleNamespace(kill=kill, living=living)
    for one in (*living(), *[process] * (process.poll() is None)):
        one.kill()


def test_a_live_one_keeps_its_lock_and_its_jobs(earlier):
    with pytest.raises(InputError, match="still making"):
        Supervisor.begin().take_over(["results/a"], 60, True)
    assert SNAKEMAKE_LOCKS.exists() and len(earlier.living()) == 2


def test_a_dead_ones_jobs_save_and_end_once_they_are_in_the_way(earlier):
    earlier.kill()
    with subprocess.Popen(["sleep", "600"], env=os.environ | {SUPERVISOR: "another study"}) as bystander:
        try:
            Supervisor.begin().take_over([], 60, True)
            assert not SNAKEMAKE_LOCKS.exists() and len(earlier.living()) == 2
            Supervisor.begin().take_over(["results/a"], 60, True)
            assert Path("saved").exists() and not earlier.living() and bystander.poll() is None
        finally:
            bystander.kill()


def test_a_copy_of_the_study_leaves_the_originals_jobs_alone(earlier, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path.cwd(), tmp_path / "copy"))
    Supervisor.begin().take_over(["results/a"], 60, True)
    assert not SNAKEMAKE_LOCKS.exists() and len(earlier.living()) == 2


def test_a_study_under_another_path_is_no_copy(earlier, tmp_path, monkeypatch):
    monkeypatch.chdir(Path.cwd().rename(tmp_path / "mounted elsewhere"))
    with pytest.raises(InputError, match="still making"):
        Supervisor.begin().take_over(["results/a"], 60, True)


def test_a_free_lock_proves_nothing_about_another_host(earlier, monkeypatch):
    earlier.kill()
    monkeypatch.setattr(supervisor.socket, "gethostname", lambda: "login2")
    monkeypatch.setattr(supervisor, "locks_span_hosts", lambda _: False)
    with pytest.raises(InputError, match="cannot tell") as refusal:
        Supervisor.begin().take_over(["results/a"], 60, True)
    assert SNAKEMAKE_LOCKS.exists() and len(earlier.living()) == 2
    Path(str(refusal.value).partition(" delete ")[2].rstrip(".")).unlink()
    Supervisor.begin().take_over(["results/a"], 60, True)
    assert not earlier.living()


@pytest.mark.parametrize(
    ("kind", "options", "spans"),
    [
        ("nfs4", "rw,local_lock=none", True),
        ("nfs", "rw,nolock", False),
        ("lustre", "rw,flock", True),
        ("lustre", "rw,localflock", False),
        ("gpfs", "rw", False),
    ],
)
def test_where_locks_span_hosts(monkeypatch, kind, options, spans):
    rows = [("/", "nfs4", "rw"), ("/scratch", "autofs", "rw"), ("/scratch", kind, options)]
    mounts = [SimpleNamespace(mountpoint=place, fstype=name, opts=flags) for place, name, flags in rows]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert locks.locks_span_hosts(Path("/scratch/study")) == spans

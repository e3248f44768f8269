"""What has become of a started job, and the hours that training has taken."""

import logging
import os
import socket
import time
from pathlib import Path

import pytest
from snakemake_interface_logger_plugins.common import LogEvent
from support import write

from goodtok.cluster import dispatch
from goodtok.cluster.supervisor import ALIVE, RECORDS, Supervisor
from goodtok.study.activity import Activities
from goodtok.study.spent import spent
from goodtok.training.attempts import Attempt
from goodtok.training.state import State
from goodtok.wiring.dispatches import Dispatches

BEGUN = {"process": {"host": "gpu7.example", "node": "gpu7", "id": 1}}


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    """A live Snakemake on another host. No program is at hand."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = write(RECORDS / "run" / ALIVE, "").parent
    run = Supervisor(folder, {})
    run.note(host="login2", process=1, inode=folder.stat().st_ino)
    return run


def squeue(*lines):
    answer = "".join(f"echo '{line}'\n" for line in lines)
    write(Path("squeue"), f"#!/bin/sh\necho asked >> questions\n{answer}").chmod(0o755)


def started(name, **facts):
    dispatch.write(name, {"outputs": [name], "run": "run", "is_submitted": True, **facts})


def states(writing=()):
    return {one.record["log"]: one.state for one in Activities(writing)}


def fall_silent(run):
    os.utime(run.folder / ALIVE, (0, time.time() - 200))


def test_slurm_is_asked_once_about_arrays_shared_jobs_and_all(run):
    squeue("7_1|RUNNING|None|gpu7|8|s", "7_2|PENDING|Priority||7|s", "9|RUNNING|None|gpu7|9|s")
    started("task 1", slurm_id="7_1", **BEGUN)
    started("task 2, requeued", slurm_id="7_2", **BEGUN)
    started("member", slurm_id="9", **BEGUN)
    started("failed member", slurm_id="9", error="the loss is nan", **BEGUN)
    started("gone", slurm_id="3", **BEGUN)
    started("held back")
    expected = {"task 1": "running", "task 2, requeued": "queued", "member": "running"}
    expected["failed member"] = "failed"
    assert states() == expected | {"gone": "queued", "held back": "queued"}
    assert Path("questions").read_text() == "asked\n"
    fall_silent(run)
    assert states() == expected | {"gone": "waiting", "held back": "waiting"}


def test_a_job_that_slurm_killed_shows_that_and_its_last_line():
    squeue("5|OUT_OF_MEMORY|OutOfMemory|gpu7|5|s")
    started("a.log", slurm_id="5", **BEGUN)
    write(Path("a.log"), "2026-01-02 03:04:05 training\n2026-01-02 03:04:06 resuming after step 9\n")
    (found,) = Activities(())
    assert found.reason == "SLURM job 5 is OUT_OF_MEMORY. Its last line was: resuming after step 9"


def test_without_slurm_signs_of_life_decide(run, caplog):
    started("begun", slurm_id="1", **BEGUN)
    started("submitted", slurm_id="2")
    started("local", is_submitted=False, process={"host": "login2", "node": "login2", "id": 1})
    # Another process has its number by now.
    started("died here", slurm_id="3", process={"host": socket.gethostname(), "node": "", "id": os.getpid()})
    assert states() == {"begun": "running", "submitted": "queued", "local": "running", "died here": "queued"}
    assert "squeue failed" in caplog.text
    fall_silent(run)
    assert set(states().values()) == {"waiting"} and states({("gpu7", 1)})["begun"] == "running"


def test_a_stopped_job_has_not_failed_and_a_copy_runs_nothing(run):
    squeue("1|RUNNING|None|gpu7|1|s")
    started("running in the original", slurm_id="1", **BEGUN)
    started("stopped", stopped=True, ending="", **BEGUN)
    run.note(inode=0)
    assert set(states().values()) == {"waiting"}


def test_gpu_hours_count_lost_attempts_shares_and_results_from_elsewhere():
    def result(seed, hours, **facts):
        state = State(Path(), "finetune", {"seed": seed}, {})
        return state.folder.name, state.identity | {"seconds": hours * 3600, "device": "H100", **facts}

    def attempt(state, devices, hours, ended):
        return Attempt("", state, "H100", devices, updated=0, seconds=hours * 3600, ended=ended)

    (retried, first), (shared, second), (resumed, third) = result(1, 3), result(2, 2), result(3, 5)
    attempts = [
        *(attempt(retried, 2, 1, ended) for ended in (None, "failed", "stopped", "finished")),
        attempt(shared, 1 / 4, 2, "finished"),
        attempt(resumed, 1, 1, "finished"),
        attempt("replaced", 1, 10, "finished"),
    ]
    older, packed = result(4, 50, processes=2)[1], result(5, 1, gpu_seconds=1000 * 3600)[1]
    on_cpu = result(6, 7, device="CPU (x86_64, 2 threads)")[1]
    total = spent(attempts, [first, second, third, older, older, packed, on_cpu])
    assert total == (8 + 0.5 + 5 + 10 + 100 + 1000, 4, 7, 2)
    assert "1,123.5 GPU hours, 4.0 of them in attempts that failed or were killed" in total.sentences()


@pytest.mark.parametrize(("rank", "is_kept"), [("0", False), ("1", True)])
def test_only_the_leader_of_several_processes_closes_the_record(monkeypatch, rank, is_kept):
    monkeypatch.setenv("RANK", rank)
    monkeypatch.setattr(dispatch, "_own_log", None)
    started("a.log")
    dispatch.begin_own(Path("a.log"))
    dispatch.end_own()
    assert bool(dispatch.read("a.log")) is is_kept


def test_a_labs_rule_that_runs_goodtok_without_a_log_gets_no_record(run):
    facts = {"event": LogEvent.JOB_INFO, "output": ["o"], "log": [], "jobid": 1, "local": True}
    assert Dispatches(run).filter(logging.makeLogRecord(facts | {"shellcmd": "goodtok --log p predict"}))
    assert not list(dispatch.records())

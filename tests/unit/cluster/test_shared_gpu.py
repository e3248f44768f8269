"""Several processes on one GPU: MPS, and a card that admits only one. The driver is a stand-in."""

import json
import os
from pathlib import Path

import pytest
import torch
from support import write
from support.cuda import ASSERT, BUSY, ECC

from goodtok.cluster import mps
from goodtok.cluster.gpus import is_exclusive, leaving_gpu_free
from goodtok.cluster.together import run_together
from goodtok.training import launch
from goodtok.training.autotune import resolve

UNDER_MPS = '[ -n "$CUDA_MPS_PIPE_DIRECTORY" ]'


def program(name, script):
    write(Path("bin", name), f"#!/bin/sh\n{script}").chmod(0o755)


@pytest.fixture(autouse=True)
def node(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.delenv(mps.PIPES, raising=False)
    monkeypatch.setattr(mps, "CONTROL", "mps-control")
    monkeypatch.setattr(mps, "FIRST_CLIENT", ["true"])
    program("nvidia-smi", "echo Default")
    is_exclusive.cache_clear()
    yield
    is_exclusive.cache_clear()


@pytest.fixture
def exclusive():
    program("nvidia-smi", 'case "$1" in *compute_mode) echo Exclusive_Process;; esac')


@pytest.fixture
def service():
    program("mps-control", 'if [ "$1" != -d ]; then cat > order; fi')


def fail(**note):
    return f"{{ echo '{json.dumps(note)}' > $NOTE; exit 1; }}"


def together(*scripts):
    """Whether all went well, who started in what order, and the notes that are left."""
    members = [
        {"command": f"NOTE={n}.note; echo {n} >> starts; {script}", "log": "logs"}
        | {"done": f"{n}.done", "note": f"{n}.note"}
        for n, script in enumerate(scripts)
    ]
    succeeded = run_together(write(Path("members.json"), json.dumps(members)))
    notes = {file.stem: json.loads(file.read_text()) for file in Path().glob("*.note")}
    return succeeded, "".join(sorted(Path("starts").read_text().split())), notes


def test_a_server_that_cannot_start_is_found_out_before_any_run(service, monkeypatch, caplog):
    monkeypatch.setattr(mps, "FIRST_CLIENT", ["sh", "-c", f"! {UNDER_MPS}"])
    assert together(*[f"! {UNDER_MPS}"] * 2) == (True, "01", {})
    assert "MPS did not start" in caplog.text and Path("order").read_text() == "quit\n"


def test_one_clients_fatal_fault_fails_neither_the_others_nor_the_node(service):
    words = "MPS server is not ready to accept new MPS client requests"
    culprit, hit = f"echo {ASSERT}; exit 1", f"if {UNDER_MPS}; then exit 1; fi; touch saved"
    late = f"if {UNDER_MPS}; then {fail(node='n1', message=words)}; fi"
    assert together(culprit, hit, late, "true") == (False, "0011223", {})
    assert Path("saved").exists()


def test_no_earlier_failure_is_on_record_while_a_run_waits_for_its_turn(service):
    write(Path("2.note"), '{"again": true}')
    hit = f"if {UNDER_MPS}; then {fail(node='n1', message=BUSY)}; fi; ! ls | grep note"
    assert together(hit, hit, "true") == (True, "00112", {})


def test_runs_that_are_out_of_time_do_not_start_again(service):
    assert together(*[fail(again=True)] * 2) == (False, "01", {key: {"again": True} for key in "01"})


def test_a_gpu_that_fails_a_run_alone_too_is_sick_for_all(service):
    note = {"node": "n1", "message": ECC}
    assert together(fail(**note), "exit 1") == (False, "001", dict.fromkeys("01", note))


def test_runs_take_turns_on_an_exclusive_card_without_mps(exclusive):
    run = f"mkdir context || {fail(node='n1', message=BUSY)}; sleep 0.1; rmdir context"
    assert together(run, run, run) == (True, "012", {})


def test_a_job_leaves_an_exclusive_card_free_for_its_candidates(exclusive, monkeypatch):
    card = {"is_available": True, "device_count": 1, "get_device_name": "A40"}
    for name, answer in (card | {"get_device_capability": (8, 6), "get_arch_list": ["sm_80"]}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: pytest.fail("this process took the only context"))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with launch.equipped(1, 1, cpu_allowed=False):
        assert resolve.has_candidates() and resolve.own_record().device == "A40"
    assert leaving_gpu_free(os.getpid) != os.getpid()

"""Sharing out a workstation's GPUs, and refusing one that torch cannot use. The driver is a stand-in."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from support import wait_for, write

from goodtok import slots
from goodtok.cluster.gpus import VISIBLE, own_cards, visible_cards
from goodtok.cluster.notes import SickNode
from goodtok.errors import InputError
from goodtok.training.requirements import require_gpus

JOB = """
import os, sys
from goodtok.cluster.gpus import own_cards
with own_cards(int(sys.argv[1])):
    print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
    os.execvp("cat", ["cat"])
"""


@pytest.fixture(autouse=True)
def three_cards(tmp_path, monkeypatch):
    rows = "".join(
        f"GPU-{name}, Tesla V100, 535.104.05, {used}\n" for name, used in zip("abc", (900, 0, 0), strict=True)
    )
    write(tmp_path / "bin/nvidia-smi", f"#!/bin/sh\nprintf '{rows}'").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv(VISIBLE, raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


def test_each_job_gets_free_cards_and_a_kill_frees_them(monkeypatch):
    def start(count):
        command = [sys.executable, "-c", JOB, str(count)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with start(2) as first:
        assert first.stdout.readline() == "GPU-b,GPU-c\n"
        with start(1) as second:
            assert second.stdout.readline() == "GPU-a\n"
            monkeypatch.setenv(VISIBLE, "0,2")
            with start(1) as third:
                first.kill()
                assert third.stdout.readline() == "2\n"


def test_no_slot_is_held_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(slots, "SECONDS_BETWEEN_TRIES", 0.01)
    held, done = [], []

    def work(_):
        with slots.claimed(tmp_path.name, ["a", "b"]) as (name,):
            held.append(name)
            wait_for(lambda: len(held) > 1 or done)
            done.append(sorted(held))
            held.remove(name)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len(done) == 6 and done[0] == ["a", "b"] and all(len(set(names)) == len(names) for names in done)


@pytest.mark.parametrize(("given", "cards"), [("2, 0", ["2", "0"]), ("", []), ("-1", []), ("1,-1,0", ["1"])])
def test_the_users_choice_of_cards_holds(monkeypatch, given, cards):
    monkeypatch.setenv(VISIBLE, given)
    assert visible_cards() == cards
    with own_cards(1):
        assert os.environ[VISIBLE] in (cards or [given])
    assert os.environ[VISIBLE] == given


def test_more_cards_than_there_are_is_an_error():
    with pytest.raises(InputError, match="only 3 GPU"), own_cards(4):
        pass


@pytest.mark.parametrize("cuda", ["13.0", None])
def test_an_idle_gpu_is_never_passed_over_quietly(monkeypatch, caplog, cuda):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(InputError, match=r"V100 with driver 535.*TORCH_BUILD=cu126"):
        require_gpus(0)
    require_gpus(0, cpu_allowed=True)
    assert "Training on the CPU" in caplog.text
    monkeypatch.setenv(VISIBLE, "")
    require_gpus(0)


def test_a_fitting_build_that_cannot_start_blames_the_node(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", "12.6")
    with pytest.raises(SickNode, match="CUDA does not start"):
        require_gpus(1)


def test_a_build_without_code_for_the_card_is_named(monkeypatch):
    def first_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch, "ones", first_kernel)
    for name, answer in {
        "is_available": True,
        "get_device_capability": (7, 0),
        "get_device_name": "V100",
    }.items():
        monkeypatch.setattr(torch.cuda, name, lambda answer=answer: answer)
    with pytest.raises(InputError, match=r"no code for the V100.*TORCH_BUILD=cu126"):
        require_gpus(1)


def test_a_driver_too_old_for_every_build_is_named(tmp_path):
    write(tmp_path / "bin/nvidia-smi", "#!/bin/sh\necho 'GPU-a, Tesla K80, 470.82.01, 0'")
    with pytest.raises(InputError, match="Every build needs driver 525"):
        require_gpus(1)


def test_a_run_whose_mps_server_is_down_does_not_take_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", "12.6")
    monkeypatch.setenv("CUDA_MPS_PIPE_DIRECTORY", "pipes")
    with pytest.raises(SickNode, match="CUDA does not start"):
        require_gpus(0, cpu_allowed=True)

"""Autotuning: what it leaves out, what it chooses, and what it remembers."""

import os
from pathlib import Path

import pytest
from support import TINY, goodtok, planted, write

from goodtok.config.recipes import Compute, Finetuning, Pretraining
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.models import attention
from goodtok.preflight.autotune import try_speedups
from goodtok.training import launch
from goodtok.training.autotune import resolve, workload
from goodtok.training.autotune.agreement import disagreement
from goodtok.training.autotune.isolation import in_isolation
from goodtok.training.autotune.record import OUT_OF_MEMORY, Candidate, Outcome, Record
from goodtok.training.autotune.search import Search
from goodtok.training.autotune.workload import Workload

AUTO = {"speedups": "auto", "tokens_per_pass": "auto", "compile": True}
RECIPE = {"trains": "everything", "phases": [{"steps": 6, "length": 32}], "batch": 8, "learning_rate": 1e-3}
PRETRAINING = Workload.of_pretraining(Pretraining.parse(RECIPE | {"batch": 1024}), TINY, 200, 1)
TAGGING = Workload.of_finetuning(Finetuning(learning_rate=1e-3, batch=8, length=32, epochs=1), TINY, 16)


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(resolve, "has_candidates", lambda: True)
    monkeypatch.setattr(resolve, "FEWEST_STEPS", 1)
    monkeypatch.setattr(workload, "ENTRIES_STEP", 300)


def timed(seconds):
    """A measurement that gives each candidate these seconds, or this fault."""

    def measure(candidate):
        found = seconds(candidate)
        own = {"fault": found} if isinstance(found, str) else {"step_seconds": [found]}
        return Outcome(candidate=candidate, start_seconds=100 * candidate.compile, **own)

    return measure


@pytest.mark.slow
def test_candidates_that_are_wrong_crash_or_hang_cost_no_training(
    as_on_a_gpu, tokenizer, tokens, monkeypatch
):
    def isolated(_, work, candidate, seconds):
        hangs = candidate.compile and not candidate.speedups
        return in_isolation(planted.examine, work, candidate, 1 if hangs else seconds)

    def pretrain(name, compute):
        data = ["--architecture", TINY.as_dict(), "--tokens", tokens, "--tokenizer", "tokenizer"]
        places = ["--output", name, "--states", f"{name}-states"]
        goodtok("pretrain", "--recipe", RECIPE, *data, *places, "--compute", compute)
        return read_json(Path(name, "provenance.json")), Path(name, "model.safetensors").read_bytes()

    tokenizer.save(Path("tokenizer"))
    monkeypatch.setattr(resolve, "in_isolation", isolated)
    provenance, weights = pretrain("tuned", AUTO)
    (searched,) = Record.latest().trials.values()
    plain, hung, crashed, wrong, sound = (outcome.fault for outcome in searched.outcomes)
    assert (plain, hung, crashed, sound) == ("", "did not finish in 1 seconds", "crashed its process", "")
    assert wrong.endswith("off its own loss under dropout in attention")
    assert provenance["speedups"] == ["prefetch"] and provenance["steps"] == 6
    assert weights == pretrain("plain", {})[1]

    monkeypatch.setattr(resolve, "in_isolation", None)
    assert pretrain("again", AUTO)[0]["speedups"] == ["prefetch"]
    (finding,) = try_speedups([searched.workload], Compute.parse(AUTO))
    assert "the fastest is prefetch" in str(finding) and "at 2.00 times" in str(finding)
    assert str(finding).count("Left out") == 3


@pytest.mark.parametrize("adapter", [None, 4])
def test_fine_tuning_agrees_unless_its_gradient_forgets_the_mask(tmp_path, monkeypatch, adapter):
    work = TAGGING.changed({"entries": 300, "adapter": adapter})
    assert disagreement(work, Compute(), tmp_path / "right") == ""
    monkeypatch.setattr(attention, "dropout", planted.forgetful_dropout)
    assert "under dropout in attention" in disagreement(work, Compute(), tmp_path / "wrong")


def test_a_choice_that_fails_on_the_real_data_gives_way_to_the_plain_path(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(resolve, "resolved", lambda *_: Compute(compile=True, speedups=["cuda_graphs"]))
    with pytest.raises(InputError), launch.tuned(None, Compute.parse(AUTO), 0):
        raise InputError("no fault of a speed-up")
    with pytest.raises(launch.SpeedupFailed), launch.tuned(None, Compute.parse(AUTO), 0):
        raise RuntimeError
    with pytest.raises(RuntimeError), launch.tuned(None, Compute.parse(AUTO), 0) as compute:
        assert (compute.compile, compute.speedups) == (False, [])
        raise RuntimeError


@pytest.mark.parametrize(("room", "size"), [(20_000, 16_384), (3000, 2048), (10**6, 32_768)])
def test_a_pass_is_as_large_as_the_memory_and_the_batch_allow(room, size):
    measure = timed(lambda c: OUT_OF_MEMORY if c.tokens_per_pass > room else 1 / c.tokens_per_pass)
    assert Search(PRETRAINING, Compute.parse(AUTO), [], measure).best.candidate.tokens_per_pass == size
    fixed = Search(PRETRAINING, Compute.parse(AUTO | {"tokens_per_pass": 1024}), [], measure)
    assert {outcome.candidate.tokens_per_pass for outcome in fixed.seen} == {1024}


def test_only_a_long_job_pays_for_compiling_and_only_if_the_config_allows():
    search = Search(PRETRAINING, Compute.parse(AUTO), [], timed(lambda c: 0.5 if c.compile else 1))
    assert [search.choice([steps]).candidate.compile for steps in (100, 1000)] == [False, True]
    forbidden = Search(PRETRAINING, Compute.parse(AUTO | {"compile": False}), search.seen)
    assert not forbidden.choice([1000]).candidate.compile


def test_runs_share_a_gpu_for_as_long_as_that_pays():
    search = Search(TAGGING, Compute.parse(AUTO), [], timed(lambda c: 1 / min(c.runs, 4.2)))
    assert [search.shared(most).candidate.runs for most in (1, 3, 8)] == [1, 2, 4]
    assert search.choice([1000]).candidate.runs == 1


@pytest.mark.slow
def test_shared_runs_are_timed_together_under_mps(tmp_path, monkeypatch):
    script = f"""#!/bin/sh
if [ "$1" = -d ]; then touch "$CUDA_MPS_PIPE_DIRECTORY/started"; else cat > {tmp_path}/order; fi"""
    write(tmp_path / "bin/nvidia-cuda-mps-control", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    outcome = in_isolation(planted.answer, TAGGING, Candidate(runs=2), 600)
    assert (outcome.fault, outcome.step_seconds) == ("", [0.5])
    assert (tmp_path / "order").read_text() == "quit\n"


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 2}', '{"format": 1, "device": "Abacus"}'])
def test_a_record_keeps_each_workload_and_names_its_damage(damage):
    record = Record(device="Abacus 80GB", torch="2.13.0+cu130")
    outcomes = [Outcome(candidate=Candidate(runs=runs), step_seconds=[1]) for runs in (1, 2)]
    for work, outcome in zip((PRETRAINING, TAGGING), outcomes, strict=True):
        record.add(work, outcome)
    assert [Record.latest().outcomes(work) for work in (PRETRAINING, TAGGING)] == [[one] for one in outcomes]
    write(record.path, damage)
    with pytest.raises(InputError, match=r"Delete results/speedups/Abacus-80GB-torch-2\.13"):
        Record.latest()

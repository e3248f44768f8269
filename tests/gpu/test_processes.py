"""Whatever starts processes on the GPU. These tests leave it free, since it may admit only one."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from gpu.jobs import PRETRAINING, REHEARSES, SHAPE, follows, needs, provenance
from support import goodtok_command, run_program, words_of, write

from goodtok.cluster.gpus import is_exclusive, visible_cards
from goodtok.cluster.mps import CONTROL, PIPES, shared_gpu
from goodtok.cluster.notes import NOTE
from goodtok.config.recipes import Compute, Finetuning, Pretraining
from goodtok.preflight.machine import training_step
from goodtok.training.autotune.isolation import in_isolation
from goodtok.training.autotune.record import Candidate, Record
from goodtok.training.autotune.timing import examine
from goodtok.training.autotune.workload import Workload
from goodtok.training.pacing import Pace

RECIPE = Pretraining.parse(PRETRAINING)
MODELLING = Workload.of_pretraining(RECIPE, SHAPE, 1, 1).changed({"entries": 1001})
TAGGING = Workload.of_finetuning(
    Finetuning(learning_rate=1e-3, batch=8, length=32, epochs=1, mixed_precision=True), SHAPE, 16
).changed({"entries": 1001})
COMPILED = Candidate(compile=True, tokens_per_pass=128)
SHORT_JOBS_TOO = f"""
from goodtok.cli import main
from goodtok.training.autotune import resolve, workload
resolve.FEWEST_STEPS, workload.ENTRIES_STEP = 1, 1000
{"resolve.has_candidates = lambda: True" if REHEARSES else ""}
main()
"""
OUT_OF_RANGE = """
import torch
from goodtok.training import device, launch
with launch.equipped(1, 0, True):
    place = device.choose_device()
    torch.nn.Embedding(2, 2).to(place)(torch.tensor([2], device=place)).sum().item()
"""


@pytest.fixture(autouse=True)
def a_rehearsal_generates_no_code(monkeypatch):
    if REHEARSES:
        monkeypatch.setenv("TORCH_COMPILE_DISABLE", "1")


def run(*arguments):
    return run_program(*goodtok_command(*arguments))


def has_own_mps():
    return shutil.which(CONTROL) and PIPES not in os.environ


@pytest.mark.parametrize(
    ("workload", "candidate"),
    [
        (TAGGING, Candidate(speedups=("compile_finetuning", "cuda_graphs"))),
        (TAGGING, Candidate(speedups=("varlen_attention",))),
        (MODELLING, COMPILED.adding("cuda_graphs", "pad_vocabulary")),
        (TAGGING.changed({"mixed_precision": False, "adapter": 4}), Candidate()),
        (MODELLING, COMPILED),
        (TAGGING, Candidate(runs=2)),
    ],
    ids=str,
)
def test_autotuning_finds_no_fault_in_a_candidate(gpu, workload, candidate):
    needs("MPS for its exclusive card", candidate.runs == 1 or not is_exclusive() or has_own_mps())
    outcome = in_isolation(examine, workload, candidate, 3600)
    assert outcome.fault == "" and outcome.step_seconds[0] > 0


def test_a_job_is_autotuned_and_takes_what_was_found(gpu, job):
    output = run_program(
        sys.executable, "-c", SHORT_JOBS_TOO, *words_of(job("masked", "run", {"speedups": "auto"}))
    )
    (searched,) = Record.latest().trials.values()
    assert [outcome.fault for outcome in searched.outcomes] == [""] * 3
    assert f"training with {' + '.join(provenance(Path('run'))['speedups']) or 'plain'}" in output


def test_two_gpus_follow_one(gpu, job):
    needs("a second GPU", REHEARSES or len(visible_cards()) > 1)
    run(*job("causal", "one"))
    run(*job("causal", "two", {"pretraining_gpus": 2, "compile": True, "tokens_per_pass": 64}))
    assert follows(Path("two"), Path("one")) and provenance(Path("two"))["processes"] == 2
    assert REHEARSES or provenance(Path("two"))["speedups"] == ["compile"]


def test_a_job_trains_where_the_c_compiler_fails(gpu, job, monkeypatch):
    monkeypatch.delenv("TORCH_COMPILE_DISABLE", raising=False)
    caches = dict.fromkeys(("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"), str(Path("cache").absolute()))
    for name, value in (caches | {"CC": "false", "CXX": "false"}).items():
        monkeypatch.setenv(name, value)
    assert "torch.compile failed" in run(*job("masked", "run", {"speedups": ["cuda_graphs"]}))
    assert (provenance(Path("run"))["speedups"], provenance(Path("run"))["steps"]) == ([], 8)


def test_check_trains_a_compiled_step(gpu):
    finding = training_step(Compute(compile=True), int(not REHEARSES), False, not REHEARSES)
    assert finding.result == "ok", finding.text


def test_a_trial_measures_its_pace(gpu):
    pace = Pace(cores=1, jobs=1)
    assert pace.on_gpu != REHEARSES and pace.step_seconds(SHAPE, RECIPE, 500) > 0


def test_a_real_assert_does_not_blame_the_node(gpu):
    needs("a GPU whose MPS serves nobody else", PIPES not in os.environ)
    output = run_program(sys.executable, "-c", OUT_OF_RANGE, succeeds=False)
    assert ("IndexError" if REHEARSES else "device-side assert triggered") in output
    assert "SickNode" not in output


def test_mps_serves_its_first_client(gpu):
    needs(CONTROL, has_own_mps())
    with shared_gpu(2) as environment:
        servers = run_program(CONTROL, input="get_server_list\n", env=os.environ | environment)
    assert PIPES in environment and servers.split()[0].isdigit()


def test_runs_that_share_the_gpu_outlive_anothers_fault(gpu, job, monkeypatch):
    needs("a GPU whose MPS serves nobody else", PIPES not in os.environ)
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    commands = {name: goodtok_command(*job("pos", name, epochs=4)) for name in "ab"}
    members = [
        {"command": f"{NOTE}={name}.note {shlex.join(command)} && touch {name}.done", "log": name + "-log"}
        | {"done": f"{name}.done", "note": f"{name}.note"}
        for name, command in (commands | {"c": [sys.executable, "-c", OUT_OF_RANGE]}).items()
    ]
    run_program(
        *goodtok_command("together", write(Path("members.json"), json.dumps(members))), succeeds=False
    )
    assert sorted(file.name for file in Path().glob("?.*")) == ["a.done", "b.done"]
    assert follows(Path("a"), Path("b"))

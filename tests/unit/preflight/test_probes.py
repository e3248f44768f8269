"""What the jobs of `check` ask of SLURM. test_slurm.py runs them."""

import math
import shlex
from types import SimpleNamespace

import pytest
from support import study
from support.slurm import TIMED_OUT, Commands, fails, says

from goodtok.cluster import slurm
from goodtok.cluster.requests import Need
from goodtok.config.recipes import Compute
from goodtok.config.schema import Cluster
from goodtok.preflight import host, probes
from goodtok.preflight.partitions import Destination
from goodtok.preflight.probes import Probe
from goodtok.preflight.sections import check_cluster
from goodtok.study.stages import STAGES


@pytest.mark.parametrize(
    ("workloads", "asked"),
    [
        ([], {"--mem=8000", "--time=20", "--cpus-per-task=1"}),
        ([SimpleNamespace(as_dict=dict)], {"--mem=20000", "--time=90", "--cpus-per-task=3"}),
    ],
)
def test_only_autotuning_asks_for_a_large_job(tmp_path, monkeypatch, workloads, asked):
    (folder := tmp_path / "100%").mkdir()
    monkeypatch.chdir(folder)
    commands = []
    monkeypatch.setattr(slurm, "slurm", lambda *command: commands.append(shlex.split(command[-1])) or "7")
    resources = {"pretrain_model": {"mem_mb": 16000, "runtime": 90, "cores": 4, "gpu": 1}}
    gpus = Destination("gpu", Cluster(), {"pretrain_model": Need(16000, None, gpus=1)}, resources)
    probe = Probe(gpus, Compute(training_threads=3), "python", workloads)
    probe.held.close()
    log = f"--output={tmp_path}/100%%/logs/check/{probe.folder.name}/job.log"
    assert probe.job == "7" and {*asked, log, "--gpus=1", "--requeue"} <= set(commands[0])


@pytest.fixture
def commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Commands(tmp_path, monkeypatch)


def small_probe():
    resources = {"tokenize_corpus": {"mem_mb": 8000, "runtime": 60}}
    probe = Probe(
        Destination("cpu", Cluster(), {"tokenize_corpus": Need(1, 1)}, resources), Compute(), "python"
    )
    probe.held.close()
    return probe


def test_a_sites_banner_is_no_part_of_the_job_id(commands):
    commands.answer("sbatch", says("Project 4711 has 300 node hours left; see the wiki", "12"))
    assert small_probe().job == "12"


def test_a_job_is_found_after_its_sbatch_timed_out(commands):
    commands.answer(
        "sbatch", f'for last; do :; done; echo "12|PENDING|None||12|$last" > row; {fails(TIMED_OUT)}'
    )
    commands.answer("squeue", "echo '11|RUNNING|None|n1|11|/tmp/another'; cat row")
    assert small_probe().job == "12" and len(commands.calls("sbatch")) == 1


def test_slurm_is_asked_for_that_job_alone_and_ever_less_often(commands, monkeypatch):
    pauses = []
    monkeypatch.setattr(probes, "_appears", lambda file, seconds: pauses.append(seconds))
    commands.answer("sbatch", says("12"))
    gone = fails("slurm_load_jobs error: Invalid job id specified")
    commands.answer("squeue", *[says("12|PENDING|Priority||12|")] * 7, gone)
    (finding,) = small_probe().findings(math.inf)
    assert pauses == [2, 4, 8, 16, 32, 60, 60] and "gone from the queue" in finding.text
    assert all("--jobs=12" in call and "--me" not in call for call in commands.calls("squeue"))


@pytest.mark.slow
def test_check_asks_the_cluster_that_the_jobs_go_to(commands, monkeypatch):
    monkeypatch.setattr(host, "findings", lambda downloads: [])
    answers = {
        "scontrol": says("PartitionName=theirs Default=YES MaxTime=UNLIMITED State=UP"),
        "sbatch": says("12;far"),
        "squeue": says("CLUSTER: far", "12|PENDING|AssocGrpBillingMinutes||12|"),
        "scancel": "true",
    }
    for name, answer in answers.items():
        commands.answer(name, answer)
    resources = {stage.rule: {"mem_mb": 8000, "runtime": 60, "clusters": "far"} for stage in STAGES}
    grid = study(languages=["fi"], models=["mbert"], tasks=["pos"])
    accepted, job = check_cluster(grid, {"python": "python", "resources": resources})["GPU jobs"]
    assert "on theirs" in accepted.text and "Your allocation is spent" in job.text
    assert all(commands.calls(name) for name in answers)
    assert all("--clusters=far" in call for name in answers for call in commands.calls(name))

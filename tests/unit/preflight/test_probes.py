"""What the jobs of `check` ask of SLURM. test_slurm.py runs them."""

import shlex
from types import SimpleNamespace

import pytest

from goodtok.cluster import slurm
from goodtok.cluster.requests import Need
from goodtok.config.recipes import Compute
from goodtok.config.schema import Cluster
from goodtok.preflight.partitions import Destination
from goodtok.preflight.probes import Probe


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

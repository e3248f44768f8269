"""What jobs ask for, `plan` and `clean`, without a cluster."""

import json
import math
import re
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from ruamel.yaml import YAML
from support import ROOT, goodtok, study, write

from goodtok.cluster import allocation
from goodtok.cluster.allocation import parse_duration
from goodtok.cluster.requests import Need, request
from goodtok.cluster.slurm import sbatch_options
from goodtok.config.schema import Cluster
from goodtok.errors import InputError
from goodtok.training.state import State


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_time_left():
    texts = ("0:07", "59:00", "3:00:01", "4-23:00:00", "UNLIMITED")
    assert list(map(parse_duration, texts)) == [7, 3540, 10801, 428400, math.inf]
    with pytest.raises(InputError, match="INVALID"):
        parse_duration("INVALID")


def test_a_retry_asks_for_more_up_to_the_limits():
    cluster = Cluster(
        account="0123", gpu_partition="gpu", gpu_type="a100", max_memory_mb=5000, cpu_minutes=100
    )
    asked = [request(cluster, Need(2000, 30), attempt) for attempt in (1, 2, 3)]
    assert [(row["mem_mb"], row["runtime"]) for row in asked] == [(2000, 30), (4000, 60), (5000, 100)]
    assert list(asked[0].values())[2:] == [0, 1, "0123", None, None]
    assert list(request(cluster, Need(1, None, 4), 1).values())[1:] == [240, 4, 1, "0123", "gpu", "a100"]
    assert request(Cluster(gpu="none"), Need(1, None, 4), 1) == {
        "mem_mb": 1,
        "runtime": 240,
        "gpu": 0,
        "nodes": 1,
    }
    by_gres = cluster.changed({"gpu_option": "gres"})
    for gpus, wanted in ((2, ["--partition=gpu", "--gres=gpu:a100:2"]), (0, [])):
        assert sbatch_options(request(by_gres, Need(1, None, gpus), 1))[4:] == wanted
    with pytest.raises(InputError, match="gpu_constraint"):
        study(cluster={"gpu_type": "a100-80gb"})


def test_a_busy_controller_is_asked_again(tmp_path, monkeypatch):
    script = "#!/bin/sh\n[ -e asked ] && echo 1:00:00 && exit\n: > asked\necho timed out >&2\nexit 1\n"
    write(tmp_path / "bin/squeue", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.setattr(allocation, "PAUSES", (0,))
    assert allocation.Allocation.current(300).seconds_left() == pytest.approx(3300, abs=100)


def test_a_config_survives_being_frozen_for_cluster_jobs():
    for example in ROOT.glob("examples/*/config.yaml"):
        config = study(example).config
        assert config.parse(json.loads(json.dumps(config.as_dict()))) == config


def test_conda_environments_agree_with_the_constraints():
    constraints = set((ROOT / "constraints.txt").read_text().splitlines())
    environments = {file.stem: YAML(typ="safe").load(file) for file in ROOT.glob("envs/*.yaml")}
    pins = {name: set(environment["dependencies"][-1]["pip"]) for name, environment in environments.items()}
    assert pins["general"] | pins["training"] <= constraints
    assert [name for name in pins if any(pin.startswith("torch==") for pin in pins[name])] == ["training"]


def train(recipe, run, finishes=True):
    def work(result):
        write(
            result / "provenance.json",
            json.dumps({"recipe": recipe, "steps": 9, "seconds": 5400, "finished": "2021-01-01"}),
        )
        write(result / "weights.bin", bytes(5000))
        if not finishes:
            raise InterruptedError

    state, output = (
        State(Path("results/states"), "finetune", recipe, {}),
        Path(f"results/runs/{run}/pos/seed1"),
    )
    shutil.rmtree(output, ignore_errors=True)
    try:
        state.produce(work, output)
    except InterruptedError:
        assert not finishes
    return state.folder


def test_clean_removes_only_states_that_were_replaced():
    replaced, abandoned = train("a", "tr/mono"), train("b", "tr/mono", finishes=False)
    shared, _ = train("c", "tr/mono"), train("c", "fi/mono")
    running, current = train("d", "tr/mono", finishes=False), train("e", "tr/mono")
    paused, older_release = train("f", "ko/mono", finishes=False), train("g", "id/mono")
    precious, mistyped = train("h", "ar/mono"), train("i", "ar/mono", finishes=False)
    (older_release / "requests.json").unlink()
    shutil.rmtree("results/runs/id")

    listing = goodtok("clean")
    assert set(re.findall(r"results/states/\S+", listing)) == set(map(str, (replaced, abandoned, running)))
    assert "3 stale states hold 15." in listing and "9 steps in 1.5 h" in listing and replaced.exists()
    with FileLock(running / "lock"):
        assert "in use, kept" in goodtok("clean", "--delete")
    assert set(Path("results/states").iterdir()) == {
        shared,
        running,
        current,
        paused,
        older_release,
        precious,
        mistyped,
    }

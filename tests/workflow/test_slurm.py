"""The workflow on a real SLURM, which .ci/slurm starts."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import DEMO_CONFIG, ROOT, snakemake, snakemake_command, wait_for, write

from goodtok.files import read_json

pytestmark = pytest.mark.skipif("GOODTOK_TEST_SLURM" not in os.environ, reason="needs SLURM: see .ci/slurm")

CLUSTER = {"cpu_partition": "cpu", "gpu_partition": "gpu", "gpu_type": "standin", "gpu": "optional"}
ENCODER = "results/encoders/demo/mono"
# Loaded by every Python of the test. While the file `slow` exists, a training step takes a second.
SLOW_STEPS = """
import os, sys, time
if "pretrain" in sys.orig_argv:
    replace = os.replace
    def slow_replace(source, target):
        replace(source, target)
        if str(target).endswith("checkpoint.pt") and os.path.exists("slow"):
            with open("steps", "a") as file:
                print(os.getpid(), file=file)
            time.sleep(1)
    os.replace = slow_replace
"""


def config(folder, **cluster):
    own = {
        "models": ["mono"],
        "tasks": ["pos"],
        "compute": {"corpus_threads": 2, "checkpoint_seconds": 0},
        "cluster": CLUSTER | cluster,
        "recipes": {"pretraining": {"scratch": {"phases": [{"steps": 300, "length": 32, "warmup": 5}]}}},
    }
    return ["--configfile", DEMO_CONFIG, write(folder / "own.yaml", json.dumps(own))]


def on_slurm(folder):
    polling = ["--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1]
    return ["--profile", "slurm", *polling, "--slurm-logdir", folder / "logs/slurm"]


def slurm_jobs(folder):
    """This study's, oldest first."""
    lines = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True).splitlines()
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if str(folder) in line]
    return sorted(jobs, key=lambda job: int(job["JobId"]))


def asked(job):
    rule = re.match(r"rule_(.*?)_wildcards", job["Comment"])[1]
    return (
        rule,
        job["Partition"],
        job["CPUs/Task"],
        job["MinMemoryNode"],
        job["TimeLimit"],
        job.get("TresPerJob"),
    )


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    snakemake(folder, "results/scores.csv", *config(folder))
    return folder


def test_a_study_asks_for_what_it_needs_and_equals_a_local_run(local, tmp_path):
    folder = tmp_path / "a study"
    arguments = [*on_slurm(folder), *config(folder, gpu_minutes=90), "--config", "contact=$HOME & co"]
    snakemake(folder, "results/scores.csv", *arguments)
    gpu = "gres:gpu:standin:1"
    assert sorted(map(asked, slurm_jobs(folder))) == [
        ("extract_dump", "cpu", "2", "4000M", "04:00:00", None),
        ("finetune_model", "gpu", "1", "12000M", "01:30:00", gpu),
        ("make_tokenizer", "cpu", "1", "16000M", "04:00:00", None),
        ("pretrain_model", "gpu", "1", "16000M", "01:30:00", gpu),
        ("segment_corpus", "cpu", "2", "2500M", "04:00:00", None),
        ("tokenize_corpus", "cpu", "2", "8000M", "01:00:00", None),
        ("train_segmenter", "cpu", "1", "8000M", "01:00:00", None),
    ]
    for file in ("results/scores.csv", f"{ENCODER}/model.safetensors"):
        assert (folder / file).read_bytes() == (local / file).read_bytes()
    assert "Nothing to be done" in snakemake(folder, "results/scores.csv", "--dry-run", *config(folder))

    shutil.rmtree(folder / "results/runs")
    snakemake(folder, "results/scores.csv", "--forcerun", "score_run", *arguments)
    assert asked(slurm_jobs(folder)[-1]) == ("finetune_model", "cpu", "1", "2000M", "00:10:00", None)


def test_pretraining_survives_all_that_a_cluster_does_to_it(local, tmp_path, monkeypatch):
    folder = shutil.copytree(local, tmp_path / "study")
    for name in ("states", "encoders"):
        shutil.rmtree(folder / "results" / name)
    write(tmp_path / "site/sitecustomize.py", SLOW_STEPS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")
    steps, slow = write(folder / "steps", ""), write(folder / "slow", "")
    arguments = [ENCODER, *config(folder, gpu_minutes=1, reserve_seconds=25), *on_slurm(folder)]
    workflow = subprocess.Popen(snakemake_command(folder, *arguments), cwd=ROOT)

    def trainers():
        return list(dict.fromkeys(map(int, steps.read_text().split())))

    def next_trainer():
        before = len(trainers())
        return wait_for(lambda: trainers()[before:], workflow)[0]

    try:
        # It requeues itself before the time limit, and does not see a later edit of the config.
        next_trainer()
        edit = write(folder / "goodtok.yaml", "recipes: {pretraining: {scratch: {seed: 7}}}")
        next_trainer()
        (job,) = slurm_jobs(folder)
        assert int(job["Restarts"]) >= 1
        assert len(list(folder.glob("results/states/*"))) == 1
        edit.unlink()
        # It is pre-empted.
        subprocess.run(["scontrol", "requeue", job["JobId"]], check=True)
        # Its process is killed, as for too much memory. Only this makes a second submission.
        trainer = next_trainer()
        assert len(slurm_jobs(folder)) == 1
        os.kill(trainer, signal.SIGKILL)
        # It hangs until the time limit.
        os.kill(next_trainer(), signal.SIGSTOP)
        next_trainer()
        jobs = slurm_jobs(folder)
        assert [(job["JobState"], job["MinMemoryNode"]) for job in jobs[:2]] == [
            ("FAILED", "16000M"),
            ("TIMEOUT", "32000M"),
        ]

        # Snakemake is killed, and submits the job again while it still runs.
        workflow.kill()
        workflow.wait()
        snakemake(folder, "--unlock", *config(folder))
        workflow = subprocess.Popen(snakemake_command(folder, *arguments), cwd=ROOT)
        wait_for(lambda: [job["JobState"] for job in slurm_jobs(folder)[3:]] == ["RUNNING"], workflow)
        assert slurm_jobs(folder)[2]["JobState"] in ("RUNNING", "PENDING", "COMPLETING")
        next_trainer()
        slow.unlink()
        assert workflow.wait(600) == 0
        wait_for(
            lambda: all(job["JobState"] in ("COMPLETED", "FAILED", "TIMEOUT") for job in slurm_jobs(folder))
        )
    finally:
        workflow.kill()
        subprocess.run(["scancel", *(job["JobId"] for job in slurm_jobs(folder))], capture_output=True)

    order = steps.read_text().split()
    assert order == sorted(order, key=order.index), "two processes wrote checkpoints in turns"
    assert len(order) < read_json(folder / ENCODER / "provenance.json")["steps"]
    for name in ("model.safetensors", "curve.jsonl"):
        assert Path(folder, ENCODER, name).read_bytes() == Path(local, ENCODER, name).read_bytes()

"""The workflow on a real SLURM, which .ci/slurm starts."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile

import pytest
from support import DEMO_CONFIG, ROOT, goodtok, goodtok_command, snakemake, snakemake_command, wait_for, write
from support.slurm import TIMED_OUT, Commands, Driven, Job, fails

from goodtok.cluster.slurm import find
from goodtok.files import read_json
from goodtok.wiring.slurm import submitter

pytestmark = pytest.mark.skipif("GOODTOK_TEST_SLURM" not in os.environ, reason="needs SLURM: see .ci/slurm")

CLUSTER = {"cpu_partition": "cpu", "gpu_partition": "gpu", "gpu_type": "standin", "gpu": "optional"}
ENCODER = "results/encoders/demo/mono"
# Loaded by every Python of the test. While the file `slow` exists, a training step takes a second.
SLOW_STEPS = """
import os, sys, time
if {"pretrain", "finetune"} & set(sys.orig_argv):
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
    polling = ["--slurm-init-seconds-before-status-checks", 1]
    return ["--profile", "slurm", *polling, "--slurm-logdir", folder / "logs/slurm"]


class Queue(dict):
    """This study's jobs by id, as they were last seen. SLURM forgets each two minutes after its end."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self):
        """Oldest first."""
        lines = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True).splitlines()
        jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if str(self.folder) in line]
        self.update({int(job["JobId"]): job for job in jobs})
        return [self[number] for number in sorted(self)]

    def watch(self, command):
        """Runs the command, and gives its exit status and its output."""
        with TemporaryFile("w+") as log:
            process = subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=log)
            while (self(), process.poll())[1] is None:
                time.sleep(1)
            log.seek(0)
            return process.returncode, log.read()


@pytest.fixture
def queue(tmp_path):
    jobs = Queue(tmp_path)
    yield jobs
    subprocess.run(["scancel", *(job["JobId"] for job in jobs())], capture_output=True)


def preempt(mode):
    """A job of a higher partition takes the whole node for a moment."""
    subprocess.run(["scontrol", "update", "PartitionName=gpu", f"PreemptMode={mode}"], check=True)
    subprocess.run(["srun", "--partition=urgent", "--cpus-per-task=16", "true"], check=True)


def asked(job):
    rule = re.match(r"rule_(.*?)_wildcards", job["Comment"])[1]
    return (
        rule,
        job["Partition"],
        job["CPUs/Task"],
        job["MinMemoryNode"],
        job["TimeLimit"],
        job.get("TresPerJob") or job.get("TresPerNode"),
    )


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    snakemake(folder, "results/scores.csv", *config(folder))
    return folder


def test_a_study_asks_for_what_it_needs_and_equals_a_local_run(local, tmp_path, queue):
    folder = tmp_path / "a study"
    arguments = [*on_slurm(folder), *config(folder, gpu_minutes=90), "--config", "contact=$HOME & co"]
    status, log = queue.watch(
        snakemake_command(folder, "results/scores.csv", *arguments, "compute={corpus_pieces: 2}")
    )
    assert status == 0, log
    gpu = "gres:gpu:standin:1"
    assert sorted(map(asked, queue())) == [
        ("extract_dump", "cpu", "1", "2000M", "01:00:00", None),
        *[("extract_piece", "cpu", "2", "4000M", "04:00:00", None)] * 2,
        ("finetune_model", "gpu", "1", "12000M", "01:30:00", gpu),
        ("make_tokenizer", "cpu", "1", "16000M", "04:00:00", None),
        ("pretrain_model", "gpu", "1", "16000M", "01:30:00", gpu),
        ("segment_corpus", "cpu", "1", "2000M", "01:00:00", None),
        *[("segment_piece", "cpu", "2", "2500M", "04:00:00", None)] * 2,
        ("tokenize_corpus", "cpu", "2", "8000M", "01:00:00", None),
        ("train_segmenter", "cpu", "1", "8000M", "01:00:00", None),
    ]
    for file in ("results/scores.csv", f"{ENCODER}/model.safetensors"):
        assert (folder / file).read_bytes() == (local / file).read_bytes()
    assert "Nothing to be done" in snakemake(folder, "results/scores.csv", "--dry-run", *config(folder))

    before = queue().copy()
    log = snakemake(folder, "results/scores.csv", "--forcerun", "pretrain_model", *arguments)
    assert "(Rule: finetune_model)" in log and len(queue()) == len(before)


def test_the_demo_gives_the_same_scores_through_array_jobs(planted_demo, tmp_path, queue):
    folder = shutil.copytree(planted_demo, tmp_path / "my study")
    for made in (folder / "results/runs", *folder.glob("results/states/finetune-*")):
        shutil.rmtree(made)
    (scores := folder / "results/scores.csv").unlink()
    arrays = ["--slurm-array-jobs", "all", "--slurm-array-limit", 3]
    status, log = queue.watch(snakemake_command(folder, "results/scores.csv", *on_slurm(folder), *arrays))
    assert status == 0, log
    assert scores.read_bytes() == (planted_demo / "results/scores.csv").read_bytes()
    assert [job["ArrayTaskId"] for job in queue()].count("3") == 2 and "Error" not in log


def test_each_task_of_an_array_has_a_fate_of_its_own(tmp_path, queue, monkeypatch):
    """The array comes of an sbatch that timed out. Its last task has the array's own number."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(submitter, "SECONDS_TO_GATHER", 0)
    sbatch, commands = shutil.which("sbatch"), Commands(tmp_path, monkeypatch)
    commands.answer("sbatch", f'{sbatch} "$@" > /dev/null; {fails(TIMED_OUT)}')
    at_limit = "from goodtok.cluster.allocation import Allocation; Allocation.current(1).requeue()"
    requeue = f'[ "$SLURM_RESTART_COUNT" ] || {shlex.join([sys.executable, "-c", at_limit])}'
    scripts = ("true", "echo broken; false", "sleep 600", requeue)
    executor = Driven(latency=60, array_jobs="all")
    executor.start(*(Job(number, f"echo {number} >> ran; {one}") for number, one in enumerate(scripts, 1)))
    wait_for(lambda: executor.look() and len(executor.succeeded) + len(executor.failed) == 3)

    assert sorted(executor.succeeded) == [1, 4] and sorted(Path("ran").read_text().split()) == list("12344")
    sleeper = executor.look()[3]
    assert Path(executor.slurm_logdir, "rule_fit", sleeper.replace("_3", "_2.log")).read_text() == "broken\n"
    assert find([sleeper])[sleeper][:3] == ("RUNNING", "None", os.uname().nodename.partition(".")[0])
    executor.cancel_jobs([])
    assert find([sleeper])[sleeper].state == "CANCELLED" and len(commands.calls("sbatch")) == 1


@pytest.fixture
def untrained(local, tmp_path):
    folder = shutil.copytree(local, tmp_path / "study")
    for name in ("states", "encoders"):
        shutil.rmtree(folder / "results" / name)
    return folder


@pytest.fixture
def slow_steps(tmp_path, monkeypatch):
    write(tmp_path / "site/sitecustomize.py", SLOW_STEPS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")


def test_a_causal_model_is_trained_and_scored_in_the_queue(tmp_path, queue):
    folder = tmp_path / "a study"
    own = {
        "catalog": {"tokenizers": {"mono": {"train": {"size": 300, "family": "byte-bpe"}}}},
        "recipes": {
            "pretraining": {"scratch": {"objective": "causal", "phases": [{"steps": 5, "length": 32}]}}
        },
    }
    arguments = [*on_slurm(folder), *config(folder), write(folder / "causal.yaml", json.dumps(own))]
    status, log = queue.watch(snakemake_command(folder, "results/bits/demo/mono.json", *arguments))
    assert status == 0, log
    jobs = {rule: rest for rule, *rest in map(asked, queue())}
    assert (
        jobs["divide_documents"] == ["cpu", "1", "2000M", "04:00:00", None] and "segment_corpus" not in jobs
    )
    assert jobs["score_bits"] == ["gpu", "1", "16000M", "01:00:00", "gres:gpu:standin:1"]
    assert 0 < read_json(folder / "results/bits/demo/mono.json")["texts"]["demo"]["bits_per_byte"] < 8


def test_runs_that_share_a_job_give_what_they_give_alone(local, tmp_path, queue, slow_steps):
    alone, folder = (shutil.copytree(local, tmp_path / name) for name in ("alone", "study"))
    seeds = ["--config", "seeds=[1, 2, 3]"]
    snakemake(alone, "results/scores.csv", *config(alone), *seeds)
    steps, slow = write(folder / "steps", ""), write(folder / "slow", "")
    arguments = [
        "results/scores.csv",
        *on_slurm(folder),
        *config(folder),
        *seeds,
        "compute={runs_per_job: 4}",
    ]
    workflow = subprocess.Popen(snakemake_command(folder, *arguments), cwd=ROOT)

    def trainers(count):
        return wait_for(
            lambda: queue() and list(dict.fromkeys(steps.read_text().split()))[count - 1 :], workflow
        )

    try:
        trainers(2)
        preempt("CANCEL")
        os.kill(int(trainers(4)[0]), signal.SIGKILL)
        slow.unlink()
        wait_for(lambda: queue() and workflow.poll() is not None)
    finally:
        workflow.kill()

    # Seed 1 was finished. The two new ones share a job twice, and the one that failed is tried again alone.
    assert workflow.returncode == 0
    assert [(job["JobState"], job["CPUs/Task"]) for job in queue()[:2]] == [
        ("PREEMPTED", "2"),
        ("FAILED", "2"),
    ]
    assert [job["CPUs/Task"] for job in queue()[2:]] == ["1"]
    files = [
        *alone.glob("results/runs/*/*/*/*/predictions/*.jsonl"),
        *alone.glob("results/runs/*/*/*/*/curve.jsonl"),
    ]
    assert len(files) == 9 and len(list(folder.glob("logs/finetune_model/**/seed*.log"))) == 3
    for file in files:
        assert (folder / file.relative_to(alone)).read_bytes() == file.read_bytes()


def test_pretraining_survives_all_that_a_cluster_does_to_it(local, untrained, queue, slow_steps):
    folder = untrained
    steps, slow = write(folder / "steps", ""), write(folder / "slow", "")
    arguments = [
        ENCODER,
        *config(folder, gpu_minutes=1, reserve_seconds=25),
        *on_slurm(folder),
        "--retries",
        2,
    ]
    command = goodtok_command("run", *arguments)
    workflow = subprocess.Popen(command, cwd=folder)

    def trainers():
        return list(dict.fromkeys(map(int, steps.read_text().split())))

    def next_trainer():
        before = len(trainers())
        return wait_for(lambda: queue() and trainers()[before:], workflow)[0]

    try:
        # It requeues itself before the time limit, and does not see a later edit of the config.
        next_trainer()
        edit = write(folder / "goodtok.yaml", "recipes: {pretraining: {scratch: {seed: 7}}}")
        next_trainer()
        assert len(list(folder.glob("results/states/*"))) == 1
        edit.unlink()
        preempt("REQUEUE")
        next_trainer()
        (job,) = queue()
        assert int(job["Restarts"]) >= 2
        preempt("CANCEL")
        # Its process is killed, as for too much memory. Only this and a hang use a retry.
        os.kill(next_trainer(), signal.SIGKILL)
        os.kill(next_trainer(), signal.SIGSTOP)
        next_trainer()
        assert [(job["JobState"], job["MinMemoryNode"]) for job in queue()[:3]] == [
            ("PREEMPTED", "16000M"),
            ("FAILED", "16000M"),
            ("TIMEOUT", "32000M"),
        ]

        workflow.kill()
        workflow.wait()
        workflow = subprocess.Popen(command, cwd=folder)
        wait_for(lambda: queue()[4:], workflow)
        assert queue()[3]["JobState"] in ("FAILED", "CANCELLED")
        next_trainer()
        slow.unlink()
        assert workflow.wait(600) == 0
    finally:
        workflow.kill()

    order = steps.read_text().split()
    assert order == sorted(order, key=order.index), "two processes wrote checkpoints in turns"
    assert len(order) < read_json(folder / ENCODER / "provenance.json")["steps"]
    for name in ("model.safetensors", "curve.jsonl"):
        assert Path(folder, ENCODER, name).read_bytes() == Path(local, ENCODER, name).read_bytes()


def test_a_submitted_snakemake_tries_a_hopeless_job_once(untrained, queue):
    cluster = {"gpu": "required", "gpu_option": "gres", "workflow_minutes": 30}
    arguments = [ENCODER, *config(untrained, **cluster), *on_slurm(untrained)]
    subprocess.run(goodtok_command("run", "--submit", *arguments), cwd=untrained, check=True)
    wait_for(lambda: queue()[0]["JobState"] == "FAILED")
    workflow, training = queue()
    assert workflow["TimeLimit"] == "00:30:00" and training["TresPerNode"] == "gres:gpu:standin:1"
    assert re.search(r"needs 1 GPU.*would not help", (untrained / "logs/snakemake.log").read_text())


@pytest.mark.parametrize(
    ("cluster", "faults"),
    [
        ({}, []),
        ({"cpu_partition": "cpus", "gpu_minutes": 301}, ["did you mean 'cpu'", "gpu_minutes to 300"]),
        ({"cpu_partition": "gpu", "cpu_minutes": 30, "gpu": "required"}, ["needs 1 GPU.*gpu_partition"]),
    ],
)
def test_check_names_what_the_cluster_would_refuse(tmp_path, queue, cluster, faults):
    snakemake(tmp_path, "check", *on_slurm(tmp_path), *config(tmp_path, **cluster), succeeds=not faults)
    page = (tmp_path / "results/check.md").read_text()
    failed = re.findall(r"FAILED.*", page)
    assert len(failed) == len(faults) and all(map(re.search, faults, failed)), page
    assert page.count("may requeue itself") == len(queue()) == (0 if len(faults) == 2 else 2)
    assert {job["JobState"] for job in queue()} <= {"CANCELLED", "COMPLETING", "COMPLETED"}


def test_the_study_of_init_with_larger_sizes_plans_and_passes_the_check(tmp_path, queue, paragraphs, folders):
    treebank = DEMO_CONFIG.with_name("data")
    goodtok("init", tmp_path, "--text", paragraphs, "--treebank", treebank, "-t", folders[0])
    sizes = {"layers": 12, "width": 768, "heads": 12, "feed_forward": 1536, "positions": 512}
    recipe = {"batch": 256, "phases": [{"steps": 100_000, "length": 512, "warmup": 2000}]}
    larger = {"recipes": {"architectures": {"small": sizes}, "pretraining": {"small": recipe}}}
    files = ["--configfile", write(tmp_path / "larger.yaml", json.dumps(larger))]
    snakemake(tmp_path, "plan", "check", *on_slurm(tmp_path), *files)
    assert "FAILED" not in (page := (tmp_path / "results/check.md").read_text()) and queue(), page
    assert re.search(r"Pretraining\W+6\b", (tmp_path / "results/plan.md").read_text())


def test_a_full_queue_and_a_vanished_job_end_no_study(untrained, tmp_path, queue, monkeypatch):
    """sbatch refuses twice, and then names a job that it never queued."""
    script = f"""#!/bin/sh
echo >> {tmp_path}/tries
case $(wc -l < {tmp_path}/tries) in
  1 | 2) echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1 ;;
  3) cat > /dev/null; echo 999999 ;;
  *) exec {shutil.which("sbatch")} "$@" ;;
esac"""
    write(tmp_path / "bin/sbatch", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    target, patience = "results/tokenizers/demo/mono", ["--retries", 1, "--latency-wait", 1]
    log = snakemake(untrained, target, "--force", *patience, *config(untrained), *on_slurm(untrained))
    assert "999999 failed. It is gone from the queue" in log and len(queue()) == 1

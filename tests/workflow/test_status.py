"""`goodtok status` beside real runs, and a training's log after it is published again."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import chdir, contextmanager, suppress

import psutil
import pytest
from support import ROOT, build, goodtok, snakemake_command, study, tiny_study, wait_for, write

from goodtok.cluster import dispatch
from goodtok.cluster.supervisor import ALIVE, RECORDS, Supervisor
from goodtok.files import read_json, write_json
from goodtok.study.config import merge
from goodtok.study.costs import Estimate

RUN = "results/runs/xx/monomodel-monotok/sa/seed{}/predictions"
LOG = "logs/finetune_model/xx/monomodel-monotok/sa/seed1.log"
PARAGRAPHS = "results/corpora/yy/paragraphs.txt"
ENDLESS = {"recipes": {"finetuning": {"default": {"epochs": 100_000, "patience": 0}}}}
# A second language, whose dump is cut short.
BROKEN = {
    "languages": ["xx", "yy"],
    "catalog": {
        "languages": {
            "yy": merge(tiny_study.CONFIG["catalog"]["languages"]["xx"], {"corpus": {"dump": "yy.xml"}})
        }
    },
}


def status(folder):
    return json.loads(goodtok("status", "--json", "--directory", folder))


def jobs(folder, *states):
    return {job["output"]: job for job in status(folder)["jobs"] if job["state"] in states}


def page(folder):
    return " ".join(goodtok("status", "--directory", folder).split())


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "a study")


@contextmanager
def troubled_run(folder, edit, *arguments):
    tiny_study.configure(folder, merge(merge(ENDLESS, BROKEN), edit))
    write(folder / "yy.xml", (folder / "data" / tiny_study.FILES[0]).read_bytes()[:3000])
    workflow = psutil.Popen(snakemake_command(folder, PARAGRAPHS, *arguments), cwd=ROOT)
    try:
        wait_for(lambda: time.sleep(3) or has_trained_and_failed(status(folder)["jobs"]), workflow)
        yield workflow
    finally:
        kill(workflow)


def has_trained_and_failed(found):
    return any("loss" in job for job in found) and any(job["state"] == "failed" for job in found)


def kill(workflow):
    with suppress(psutil.NoSuchProcess):
        for process in (family := [workflow, *workflow.children(recursive=True)]):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        workflow.wait()
        wait_for(lambda: not any(map(is_alive, family)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_before_any_run_all_waits_for_the_hours_of_the_plan(tmp_path, monkeypatch):
    folder = tiny_study.start(tmp_path / "study")
    write(tmp_path / "bin/sbatch", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    found = status(folder)
    assert {job["state"] for job in found["jobs"]} == {"waiting"} and RUN.format(1) in jobs(folder, "waiting")
    with chdir(folder):
        planned = (
            sum(cost.work.gpu_seconds for cost in Estimate(study(folder / "goodtok.yaml")).costs()) / 3600
        )
    assert found["gpu_hours"] == {"used": 0, "lost": 0, "left": pytest.approx(planned)} and planned
    assert {file.name for file in folder.iterdir()} == {"data", "goodtok.yaml"}


def test_a_finished_study_and_the_reason_why_it_becomes_stale(folder):
    assert jobs(folder, "stale", "running", "queued", "failed").keys() == set()
    assert jobs(folder, "finished")[RUN.format(1)]["stage"] == "Fine-tuning"
    assert "left" not in page(folder) and status(folder)["cpu_training_hours"]["used"] > 0
    tiny_study.configure(folder, {"recipes": {"finetuning": {"default": {"batch": 8}}}})
    assert {job["reason"] for job in jobs(folder, "stale").values()} == {"the fine-tuning recipe changed"}
    assert "Fine-tuning - 1 - - - -" in page(folder) and "the fine-tuning recipe changed" in page(folder)


def test_a_local_run_that_trains_fails_is_killed_and_is_mended(folder):
    with troubled_run(folder, {}, RUN.format(1), "--keep-going") as workflow:
        (running,), (failed,) = jobs(folder, "running").values(), jobs(folder, "failed").values()
        assert running["output"] == RUN.format(1) and 0 < running["step"] < running["steps"]
        assert running["seconds_left"] > 0 and running["tokens_per_second"] > 0
        assert failed["output"] == PARAGRAPHS and "yy.xml" in failed["reason"]
        assert f"goodtok: {failed['reason']}" in (folder / failed["log"]).read_text()
        assert f"Snakemake is at work, as process {workflow.pid} " in page(folder)
    assert not jobs(folder, "running", "queued") and RUN.format(1) in jobs(folder, "waiting")
    assert jobs(folder, "failed").keys() == {PARAGRAPHS} and "No Snakemake is at work" in page(folder)
    shutil.copy(folder / "data" / tiny_study.FILES[0], folder / "yy.xml")
    assert not jobs(folder, "failed") and PARAGRAPHS in jobs(folder, "waiting")


def test_the_provenance_page_and_status_count_a_killed_attempt(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (file,) = folder.glob("results/attempts/runs/**/*.json")
    on_gpu = read_json(file) | {"device": "NVIDIA H100", "updated": 0}
    write_json(file.with_name("killed.json"), on_gpu | {"seconds": 1800, "ended": None})
    write_json(file, on_gpu | {"seconds": 7200})
    build("provenance", study(folder / "goodtok.yaml"))
    sentence = "Training has taken 2.5 GPU hours, 0.50 of them in attempts that failed or were killed."
    assert sentence in (folder / "provenance.md").read_text() and sentence in page(folder)


def test_a_trainings_log_survives_a_republish(folder):
    before, copy = (folder / LOG).read_text(), (folder / LOG).with_name(".seed1.log")
    assert copy.read_text() == before
    copy.unlink()  # As in a study of an older release.
    tiny_study.build(folder, RUN.format(1), "--forcerun", "finetune_model")
    after = (folder / LOG).read_text()
    assert "loss" in before and after.startswith(before) and "already trained" in after[len(before) :]


@pytest.mark.skipif("GOODTOK_TEST_SLURM" not in os.environ, reason="needs SLURM: see .ci/slurm")
def test_on_slurm_one_job_runs_one_is_queued_and_one_has_failed(folder):
    edit = {
        "seeds": [1, 2],
        "cluster": {"cpu_partition": "urgent", "gpu_partition": "gpu", "gpu": "optional"},
    }
    # The node has memory for one training. The extraction must not queue behind the other.
    options = ["--profile", "slurm", "--set-resources", "finetune_model:mem_mb=100000"]
    with troubled_run(folder, edit, RUN.format(1), RUN.format(2), *options) as workflow:
        found = [[*jobs(folder, state).values()] for state in ("running", "queued", "failed")]
        (running,), (queued,), (failed,) = found
        ids = [running["slurm_job"], queued["slurm_job"]]
        try:
            print(goodtok("status", "--directory", folder))
            answer = subprocess.check_output(["squeue", "--noheader", "--format=%i %T %N"], text=True)
            assert {f"{ids[0]} RUNNING {running['node']}", f"{ids[1]} PENDING "} <= {*answer.splitlines()}
            assert {running["output"], queued["output"]} == {RUN.format(1), RUN.format(2)}
            assert failed["output"] == PARAGRAPHS and "yy.xml" in failed["reason"]
            assert f"goodtok: {failed['reason']}" in (folder / failed["log"]).read_text()
            # The jobs outlive their Snakemake.
            workflow.send_signal(signal.SIGKILL)
            workflow.wait()
            assert jobs(folder, "running", "queued").keys() == {RUN.format(1), RUN.format(2)}
        finally:
            subprocess.run(["scancel", *ids], check=True)
    wait_for(lambda: not jobs(folder, "running", "queued"))
    assert jobs(folder, "failed").keys() == {PARAGRAPHS}


def test_downloads_chunks_and_tables_of_the_papers_grid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chunks = [f"results/corpora/fi/pieces/{number}-of-3.txt" for number in (1, 2, 3)]
    run = Supervisor(write(RECORDS / "run" / ALIVE, "").parent, {})
    run.note(host="login2", process=1, inode=run.folder.stat().st_ino, outputs=chunks)
    write(tmp_path / chunks[0], "")
    failures = {
        "resources/vocab/bert-base-multilingual-cased": "failed",
        "results/tables/table2.csv": "failed",
        # These are no longer asked for.
        "resources/another.zip": None,
        "results/encoders/fi/removed": None,
    }
    for output in (chunks[1], *failures):
        error = "no space left" if output in failures else None
        dispatch.write(output, {"outputs": [output], "run": "run", "is_submitted": False, "error": error})
    found = status(tmp_path)["jobs"]
    states = {job["output"]: job["state"] for job in found}
    assert [states[chunk] for chunk in chunks] == ["finished", "running", "waiting"]
    assert {output: states.get(output) for output in failures} == failures
    assert sum(job["stage"] == "Fine-tuning" and job["state"] == "waiting" for job in found) == 762

"""Snakemake's own options work, or are refused by name."""

import os
import shutil
import subprocess

import pytest
from filelock import FileLock
from support import (
    ROOT,
    goodtok_command,
    planned_jobs,
    read_csv,
    run_program,
    snakemake,
    snakemake_command,
    tiny_study,
    wait_for,
    write,
)

from goodtok.files import read_json

RUN = "results/runs/xx/monomodel-monotok/sa/seed1"


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "study", symlinks=True)


def test_touch_hides_neither_a_changed_recipe_nor_a_changed_input(copy):
    before = tiny_study.results(copy)
    tiny_study.configure(copy, {"recipes": {"finetuning": {"default": {"learning_rate": 1e-9}}}})
    treebank = copy / "data/demo-ud-dev.conllu"
    write(treebank, treebank.read_text().partition("\n\n")[2])
    snakemake(copy, "scores", "--touch")
    snakemake(copy, "scores")
    after = tiny_study.results(copy)
    assert read_json(copy / RUN / "provenance.json")["settings"]["recipe"]["learning_rate"] == 1e-9
    for name in (f"{RUN}/curve.jsonl", "results/tokenizer_metrics.csv"):
        assert after[name] != before[name]
    metrics = read_json(copy / RUN / "metrics.json")
    for row in read_csv(copy / "results/scores.csv"):
        assert float(row["value"]) == pytest.approx(metrics[row["split"]][row["metric"]], abs=0.01)
    # This table was not asked for, so only the dates and checksums of its inputs say that it is stale.
    snakemake(copy, "table3", "--touch")
    assert planned_jobs(copy, "table3") == {"write_table": 1, "table3": 1}


def test_touch_hides_neither_a_new_seed_nor_edited_code_and_shell_text_reruns_nothing(
    copy, tmp_path, monkeypatch
):
    checkout = tmp_path / "checkout"
    for name in ("rules", "envs", "workflow_scripts"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, checkout)
    monkeypatch.setenv("PYTHONPATH", str(checkout / "workflow_scripts"))
    arguments = ["scores", "--snakefile", checkout / "Snakefile"]
    for file in checkout.glob("rules/*.smk"):
        write(file, file.read_text().replace(" --log ", "  --log "))
    assert planned_jobs(copy, *arguments) == {}
    metrics = checkout / "workflow_scripts/goodtok/tasks/metrics.py"
    write(metrics, metrics.read_text() + "EDITED = True\n")
    tiny_study.configure(copy, {"seeds": [1, 2]})
    snakemake(copy, *arguments, "--touch")
    jobs = planned_jobs(copy, *arguments)
    assert (jobs["finetune_model"], jobs["score_run"], "pretrain_model" in jobs) == (1, 2, False)


def test_touch_spares_a_study_that_only_has_new_dates(copy):
    for file in [*copy.glob("results/corpora/xx/paragraphs.txt"), *copy.glob("results/tokens/*/*/.snake*")]:
        os.utime(file)
    os.utime(copy / RUN / "metrics.json")
    assert "pretrain_model" in snakemake(copy, *tiny_study.TARGETS, "--touch")
    assert planned_jobs(copy, *tiny_study.TARGETS) == {}


def test_other_runs_leave_the_lock_of_a_live_one_and_plan_needs_no_cores(copy):
    (state,) = copy.glob("results/states/finetune-*")
    locks = copy / ".snakemake/locks"
    with FileLock(state / "lock"):  # The live run waits for this.
        command = snakemake_command(copy, f"{RUN}/predictions", "--force")
        live = subprocess.Popen(command, cwd=ROOT)
        wait_for(lambda: not (copy / RUN / "predictions").exists(), live)
        held = {file: file.read_text() for file in locks.iterdir()}
        run_program(*goodtok_command("run", "plan", "snapshot"), cwd=copy)
        snakemake(copy, "results/tokenizer_metrics/xx/trained.json", "--force")
        assert held and {file: file.read_text() for file in locks.iterdir()} == held
        assert "cannot be locked" in snakemake(copy, "scores", succeeds=False)
    assert live.wait() == 0 and (copy / "results/plan.md").exists() and not any(locks.iterdir())
    write(locks / "0.output.lock", "results/scores.csv\n")
    snakemake(copy, "--unlock")
    assert not any(locks.glob("*"))


def test_real_work_needs_cores(tiny):
    assert "add --cores N" in run_program(*goodtok_command("run", "plan", "scores"), cwd=tiny, succeeds=False)


def test_a_container_without_an_image_is_refused_by_name(tiny):
    output = snakemake(tiny, "scores", "--sdm", "apptainer", succeeds=False)
    assert "--sdm apptainer needs cluster.image" in output and "Traceback" not in output


def test_the_linter_finds_nothing(tmp_path):
    assert "your workflow is in a good condition" in snakemake(tmp_path, "--lint")

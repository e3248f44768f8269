"""Each row of the table of reruns in docs/running.md, on the finished demo."""

import json
import os
import re
import shutil

import pytest
from support import DEMO_CONFIG, DEMO_DATA, ROOT, planned_jobs, snakemake, study, write

DEMO = ["--configfile", DEMO_CONFIG]
GATHERING = ("write_table", "write_page", "draw_figure", "export_csv", "all")
RUN = "results/runs/demo/mono/pos/seed1"


@pytest.fixture
def copy(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "moved", symlinks=True)


def edited(tmp_path, edit):
    return [*DEMO, write(tmp_path / "edit.yaml", edit if isinstance(edit, str) else json.dumps(edit))]


def stages(jobs):
    return {rule: count for rule, count in jobs.items() if rule not in GATHERING}


def test_a_moved_folder_a_partition_and_threads_rerun_nothing(copy, tmp_path):
    edit = {
        "compute": {"training_threads": 2, "pretraining_gpus": 2},
        "cluster": {"gpu_partition": "x"},
        "mirror": ".",
        "contact": "me",
    }
    assert planned_jobs(copy, *edited(tmp_path, edit)) == {}


@pytest.mark.parametrize(
    ("edit", "figures"),
    [("figures: {font_size: 9}", 12), ("catalog: {models: {adapter-task: {colour: '#123456'}}}", 3)],
)
def test_a_style_redraws_the_figures_that_have_it(demo, tmp_path, edit, figures):
    assert planned_jobs(demo, *edited(tmp_path, edit)) == {"draw_figure": figures, "all": 1}


@pytest.mark.parametrize(
    ("edit", "runs"),
    [("recipes: {finetuning: {tasks: {udp: {learning_rate: 0.1}}}}", 2), ("seeds: [1, 2]", 17)],
)
def test_a_learning_rate_or_a_new_seed_trains_only_its_runs(demo, tmp_path, edit, runs):
    assert stages(planned_jobs(demo, *edited(tmp_path, edit))) == {"finetune_model": runs, "score_run": runs}


def test_a_new_language_leaves_the_others_alone(demo, tmp_path):
    row = study(DEMO_CONFIG).catalog.languages["demo"].as_dict()
    output = snakemake(
        demo,
        "--dry-run",
        *edited(tmp_path, {"languages": ["demo", "new"], "catalog": {"languages": {"new": row}}}),
    )
    assert output.count("rule finetune_model:") == 17 and "language=demo" not in output


def test_a_changed_tokenizer_reruns_the_models_that_have_it(demo, tmp_path):
    jobs = planned_jobs(demo, *edited(tmp_path, "catalog: {tokenizers: {monotok: {train: {size: 250}}}}"))
    assert stages(jobs) == {
        **dict.fromkeys(("make_tokenizer", "measure_tokenizer", "tokenize_corpus"), 1),
        **dict.fromkeys(("pretrain_model", "finetune_model", "score_run"), 3),
    }


def test_a_deleted_intermediate_is_made_only_when_needed_and_costs_no_training(copy):
    for folder in ("corpora", "tokens", "encoders"):
        shutil.rmtree(copy / "results" / folder)
    assert planned_jobs(copy, "scores", "table3", *DEMO) == {}
    assert "already trained" in pretraining_log(copy, "results/encoders/demo/mono", *DEMO)


def pretraining_log(folder, *arguments):
    log = folder / "logs/pretrain_model/demo/mono.log"
    log.unlink()
    snakemake(folder, *arguments)
    return log.read_text()


def test_a_dump_costs_training_only_if_its_text_changed(copy, tmp_path):
    # Snakemake itself compares the content of files up to 1 MB, and only the times of real dumps.
    dump = write(
        tmp_path / "dump.xml", (DEMO_DATA / "demowiki-pages-articles.xml").read_text() + " " * 1_100_000
    )
    config = edited(tmp_path, {"catalog": {"corpora": {"demowiki": {"dump": str(dump)}}}})
    states, scores = set(copy.glob("results/states/*")), (copy / RUN / "metrics.json").read_text()
    assert "already trained" in pretraining_log(copy, f"{RUN}/metrics.json", *config)
    assert "already trained" in (copy / "logs/finetune_model/demo/mono/pos/seed1.log").read_text()
    os.utime(dump)
    assert planned_jobs(copy, f"{RUN}/metrics.json", *config) == {}
    assert (
        set(copy.glob("results/states/*")) == states and (copy / RUN / "metrics.json").read_text() == scores
    )
    write(dump, dump.read_text().replace(" the ", " a "))
    assert "step 50" in pretraining_log(copy, "results/encoders/demo/mono", *config)


@pytest.fixture
def workflow(tmp_path, monkeypatch):
    """A copy of the checkout to edit, and the arguments that run it."""
    folder = tmp_path / "checkout"
    for name in ("rules", "workflow_scripts"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)
    monkeypatch.setenv("PYTHONPATH", str(folder / "workflow_scripts"))
    return folder, ["--snakefile", folder / "Snakefile", *DEMO]


def test_a_comment_in_a_rule_or_training_code_reruns_nothing_and_a_metric_only_scoring(demo, workflow):
    folder, arguments = workflow
    for file in folder.glob("rules/*.smk"):
        write(file, re.sub(r"( +)shell:\n", r"\1# A comment.\n\g<0>\1    # Another.\n", file.read_text()))
    loop, metrics = (
        folder / "workflow_scripts/goodtok" / name for name in ("training/loop.py", "tasks/metrics.py")
    )
    write(loop, loop.read_text() + "EDITED = True\n")
    assert planned_jobs(demo, *arguments) == {}
    write(metrics, metrics.read_text().replace("100 * sum", "100.0 * sum"))
    assert stages(planned_jobs(demo, *arguments)) == {"score_run": 17}

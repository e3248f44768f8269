"""A user's input counts by its content, and never by its date or its place."""

import shutil
import subprocess

import pytest
from support import ROOT, goodtok, planned_jobs, read_csv, study, tiny_study, write
from support.tiny_study import TARGETS, build, configure, replace, trained

from goodtok.errors import InputError
from goodtok.study.costs import Estimate
from goodtok.study.freshness import Freshness
from goodtok.study.jobs import Jobs
from goodtok.study.stages import PRETRAINING

CONFIGS = ["--configfile", ROOT / "config.yaml", "--configfile", "goodtok.yaml"]


@pytest.fixture
def folder(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(copy := shutil.copytree(tiny, tmp_path / "study", symlinks=True))
    return copy


def stale_stages(folder):
    return {
        job.label for job in Estimate(study(folder / "goodtok.yaml")).costs() if job.stale and not job.done
    }


def pretraining_status(folder, model):
    jobs = Jobs(study(folder / "goodtok.yaml"))
    return Freshness(jobs).result_status(jobs.of(PRETRAINING, "xx", model))


def test_a_study_that_moved_with_its_inputs_has_nothing_to_do(folder):
    for file in folder.glob("data/*"):
        replace(file, file.read_bytes(), -1000)
    assert planned_jobs(folder, *TARGETS) == {} and not stale_stages(folder)


def test_a_copy_with_new_dates_takes_no_training_step(tiny, tmp_path):
    subprocess.run(["cp", "-r", tiny, tmp_path / "copy"], check=True)
    build(tmp_path / "copy")
    assert trained(tmp_path / "copy") == trained(tiny)


@pytest.mark.parametrize(("age", "records"), [(1000, True), (0, False)])
def test_a_replaced_task_file_is_noticed_whatever_its_date(folder, age, records):
    file = folder / "data/reviews.csv"
    replace(file, "".join(file.read_text().splitlines(keepends=True)[:80]), age)
    if not records:
        shutil.rmtree(folder / ".snakemake")
    # The corpus is searched for the new dev and test examples.
    assert stale_stages(folder) >= {"Datasets", "Corpora", "Fine-tuning"}
    assert pretraining_status(folder, "monomodel-monotok")[:2] == ("stale", "reviews.csv changed")
    before = trained(folder)
    build(folder, "scores")
    assert [name.split("-")[0] for name in trained(folder).keys() - before.keys()] == ["finetune"]


def test_a_replaced_file_is_noticed_where_snakemake_ignores_the_settings(folder):
    file = folder / "data/reviews.csv"
    replace(file, "".join(file.read_text().splitlines(keepends=True)[:80]), 1000)
    configure(folder, {"catalog": {"languages": {"xx": {"as_in_paper": True}}}})
    jobs = planned_jobs(folder, "results/datasets/xx/sa", "--rerun-triggers", "mtime")
    assert jobs == {"convert_dataset": 1}


def test_an_edit_is_noticed_without_snakemakes_records(folder):
    shutil.rmtree(folder / ".snakemake")
    configure(folder, {"recipes": {"finetuning": {"default": {"epochs": 1}}}})
    jobs = planned_jobs(folder, *TARGETS)
    assert "finetune_model" in jobs and not {"pretrain_model", "convert_dataset"} & jobs.keys()


def test_a_file_that_the_mirror_replaced_is_noticed(tmp_path):
    sources = {"mine": {"folder": "sa"}}
    row = {"sa": {"source": "mine", "train": "reviews.csv"}}
    tiny_study.start(
        tmp_path, {"mirror": "m", "catalog": {"sources": sources, "languages": {"xx": {"datasets": row}}}}
    )
    file = write(tmp_path / "m/sa/reviews.csv", (tmp_path / "data/reviews.csv").read_text())
    build(tmp_path, "results/datasets/xx/sa")
    assert planned_jobs(tmp_path, "results/datasets/xx/sa") == {}
    replace(file, file.read_text().replace("The", "A"), 1000)
    assert planned_jobs(tmp_path, "results/datasets/xx/sa") == {"convert_dataset": 1}


def test_a_missing_input_is_named_with_its_key(folder):
    configure(folder, {"catalog": {"languages": {"xx": {"corpus": {"dump": "data/gone.xml"}}}}})
    message = (
        f"catalog.languages.xx.corpus (catalog.corpora.xx-corpus.dump): {folder}/data/gone.xml does not exist"
    )
    assert message in build(folder, "table3", succeeds=False)
    for command in (["plan"], ["snapshot", "--output", "results/snapshot"]):
        with pytest.raises(InputError) as error:
            goodtok(*command, *CONFIGS)
        assert str(error.value) == message


def test_a_changed_size_leaves_none_of_the_old_tokenizer_in_a_snapshot(folder):
    configure(
        folder, {"catalog": {"tokenizers": {"trained": {"train": {"size": 150}}}}, "figures": {"dpi": 50}}
    )
    assert stale_stages(folder) == {"Tokenizers", "Token shards", "Pretraining", "Fine-tuning"}
    goodtok("snapshot", *CONFIGS, "--output", snapshot := folder / "results/snapshot")
    assert not read_csv(snapshot / "tokenizer_metrics.csv") and not read_csv(snapshot / "scores.csv")
    (bar,) = read_csv(snapshot / "figures/fig1b.csv")
    assert not bar["fertility"] and "stale" in bar["origin"]
    assert "| stale |" in (snapshot / "tables/table6.md").read_text()
    states = {row["output"]: row["state"] for row in read_csv(snapshot / "stages.csv")}
    assert (states["results/tokenizers/xx/monotok"], states["results/datasets/xx/sa"]) == (
        "stale",
        "finished",
    )


def test_a_model_on_equal_text_stays_finished_without_its_shards(folder):
    configure(folder, {"vary": {"equal": "text"}})
    build(folder, "pretrain")
    shutil.rmtree(folder / "results/tokens")
    assert pretraining_status(folder, "monomodel-monotok-text").state == "finished"


def test_a_spec_may_be_longer_than_an_argument(tmp_path):
    tiny_study.start(tmp_path, {"notice": "long " * 40_000})
    build(tmp_path, "table1")
    assert (tmp_path / "results/tables/table1.md").read_text().count("long") == 40_000

import json
import os
import shutil
from pathlib import Path

import pytest
from support import ROOT, goodtok, read_csv, study, write
from support.simulation import simulate_study

from goodtok import paths
from goodtok.files import read_json, write_json
from goodtok.study.freshness import Freshness
from goodtok.study.jobs import Jobs
from goodtok.study.stages import FINETUNING, PRETRAINING
from goodtok.study.stamps import complete_stamp

SELECTION = {
    "figures": {"dpi": 50},
    "languages": ["tr", "ko"],
    "tasks": ["pos"],
    "models": ["mono", "mbert", "mbertmodel-monotok", "mbertmodel-mberttok", "adapter-task"],
}
SNAPSHOT = Path("results/snapshot")


@pytest.fixture
def finished(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_study(study(**SELECTION), tmp_path)


def snapshot(**edit):
    goodtok(
        "snapshot", "--configfile", ROOT / "config.yaml", "--config", SELECTION | edit, "--output", SNAPSHOT
    )
    return read_csv(SNAPSHOT / "runs.csv")


def last_column(table):
    lines = (SNAPSHOT / f"tables/{table}.md").read_text().split("\n\n")[0].splitlines()[2:]
    return [line.rstrip(" |").split("| ")[-1] for line in lines]


def test_before_any_run_everything_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {row["state"] for row in snapshot()} == {"unfinished"}
    assert set(last_column("table3")) == {"…"} and not read_csv(SNAPSHOT / "scores.csv")
    assert len(list(SNAPSHOT.glob("figures/*.pdf"))) == 14 and len(list(SNAPSHOT.glob("tables/*.tex"))) == 14


def test_a_mean_never_covers_other_languages_for_one_model(finished):
    shutil.rmtree("results/runs/ko/mono")
    shutil.rmtree("results/runs/ko/mbert/pos/seed3")
    snapshot()
    *_, korean_mono, korean_mbert, mean_mono, mean_mbert = last_column("table2")
    assert korean_mono == mean_mono == "…" and korean_mbert.endswith(r"\*") and mean_mbert.endswith(r"\*")
    assert [row["languages"] for row in read_csv(SNAPSHOT / "figures/fig2.csv")] == ["tr"] * 3
    assert "snapshot" in read_csv(SNAPSHOT / "claims.csv")[0]["origin"]


def test_stale_runs_are_marked_and_left_out(finished):
    write(Path("results/datasets/ko/pos/test.jsonl"), "other examples")
    rows = snapshot(recipes={"pretraining": {"embeddings": {"batch": 8}}})
    states = {(row["language"], row["model"], row["task"]): (row["state"], row["reason"]) for row in rows}
    assert states["tr", "mono", "pos"] == ("finished", "")
    assert states["ko", "mono", "pos"] == ("stale", "the task data changed")
    assert states["tr", "mbertmodel-monotok", "pretraining"] == ("stale", "the pretraining recipe changed")
    assert states["tr", "mbertmodel-monotok", "pos"] == ("stale", "mbertmodel-monotok is stale")
    assert last_column("table2")[2:] == ["stale", "stale", "…", "…"]
    scored = {(row["language"], row["model"]) for row in read_csv(SNAPSHOT / "scores.csv")}
    assert scored == {("tr", "mono"), ("tr", "mbert"), ("tr", "adapter-task")}


def status(model, **edit):
    jobs = Jobs(study(**SELECTION, **edit))
    return Freshness(jobs).result_status(jobs.of(FINETUNING, "tr", model, "pos", "1"))


@pytest.mark.parametrize(
    ("model", "section", "edit", "reason"),
    [
        ("mono", "datasets", {"tr-imst": {"remark": "x"}}, ""),
        ("mono", "models", {"mono": {"label": "x", "colour": "#000000"}}, ""),
        ("mono", "datasets", {"tr-imst": {"drop_overlap": True}}, "the task data changed in the config"),
        ("mono", "checkpoints", {"berturk": {"hub": "me/other"}}, "the model changed in the config"),
        ("adapter-task", "models", {"adapter-task": {"tuning": None}}, "the fine-tuning recipe changed"),
        (
            "adapter-task",
            "models",
            {"adapter-task": {"language_adapter": "wiki"}},
            "the language adapter changed in the config",
        ),
        ("mbertmodel-monotok", "corpora", {"trwiki": {"footnotes": False}}, "mbertmodel-monotok is stale"),
        (
            "mbertmodel-monotok",
            "models",
            {"mbertmodel-monotok": {"parent": "mono"}},
            "mbertmodel-monotok is stale",
        ),
    ],
)
def test_an_edit_makes_a_run_stale_if_it_changes_it(finished, model, section, edit, reason):
    assert status(model, catalog={section: edit})[:2] == ("stale" if reason else "finished", reason)


def test_newer_files_make_a_run_stale_and_deleted_ones_do_not(finished):
    record = Path("results/encoders/tr/mbertmodel-monotok/provenance.json")
    write(record, json.dumps(read_json(record) | {"finished": "2022-01-01T00:00:00+00:00"}))
    assert status("mbertmodel-monotok").reason == "mbertmodel-monotok was pretrained anew"
    write(Path("results/tokenizers/tr/mono/vocab.txt"), "other entries")
    assert status("mono").reason == "the tokenizer changed"
    write(Path("results/runs/tr/mbert/pos/seed1/predictions/dev.jsonl"), "of a newer run")
    assert status("mbert").state == "unscored"
    for folder in ("encoders", "tokenizers", "datasets"):
        shutil.rmtree(f"results/{folder}")
    assert status("mbertmodel-monotok").state == "finished"


@pytest.mark.parametrize(("release", "reason"), [(None, ""), ("0.2.0", "the corpus changed")])
def test_only_an_older_releases_model_outlasts_other_shards(finished, release, reason):
    jobs = Jobs(study(**SELECTION, catalog={"languages": {"tr": {"made_with": "0.1.0"}}}))
    job = jobs.of(PRETRAINING, "tr", "mbertmodel-monotok")
    write_json(paths.stamp_file(job.output), complete_stamp(job) | {"release": release})
    write(job.named_paths()["tokens"] / "index.json", "of shards that were built again")
    assert Freshness(jobs).status(job)[:2] == ("stale" if reason else "finished", reason)


def test_predictions_that_were_linked_again_are_unscored_whatever_their_date(finished):
    file = Path("results/runs/tr/mbert/pos/seed1/predictions/dev.jsonl")
    file.unlink()
    os.utime(write(file, "of an earlier run"), (0, 0))
    assert status("mbert").state == "unscored"

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock
from simulation import simulate_study
from support import DEMO_CONFIG, ROOT, goodtok, read_csv, snakemake, snakemake_command, study, wait_for, write

from goodtok.analysis.status import Scanner
from goodtok.files import json_digest, read_json
from goodtok.study.grid import Cell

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
    assert len(list(SNAPSHOT.glob("figures/*.pdf"))) == 13 and len(list(SNAPSHOT.glob("tables/*.tex"))) == 14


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
    return Scanner(study(**SELECTION, **edit)).run(Cell("tr", model, "pos"), 1)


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


def test_it_works_beside_a_live_run(demo, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "study", symlinks=True)
    run = "results/runs/demo/mono/pos/seed1"
    identity = {key: read_json(copy / run / "provenance.json")[key] for key in ("kind", "settings", "inputs")}
    log = copy / "logs/finetune_model/demo/mono/pos/seed1.log"
    command = snakemake_command(
        copy, f"{run}/metrics.json", "--forcerun", f"{run}/predictions", "--configfile", DEMO_CONFIG
    )
    # The live run waits at this lock, with its outputs removed.
    with FileLock(copy / f"results/states/finetune-{json_digest(identity)[:20]}/lock"):
        live = subprocess.Popen(command, cwd=ROOT)
        wait_for(lambda: log.exists() and "waiting" in log.read_text(), live)
        assert "finetune_model" not in snakemake(copy, "snapshot", "--configfile", DEMO_CONFIG)
    assert live.wait() == 0
    others = [row for row in read_csv(copy / SNAPSHOT / "runs.csv") if row["state"] != "finished"]
    assert [(row["model"], row["task"], row["state"]) for row in others] == [("mono", "pos", "unfinished")]
    whole, partial = (
        [list(row.values())[:-1] for row in read_csv(folder / "scores.csv")]
        for folder in (demo / "results", copy / SNAPSHOT)
    )
    assert partial == [row for row in whole if row[1:3] != ["mono", "pos"]]
    assert "rule snapshot" in snakemake(copy, "snapshot", "--dry-run", "--configfile", DEMO_CONFIG)

"""A study of the last release goes on without a repeated training step, until its user asks."""

import json
import os
import re
import shutil
import signal
import subprocess

import torch
from support import (
    DEMO_DATA,
    goodtok,
    goodtok_command,
    read_csv,
    snakemake,
    snakemake_command,
    tiny_study,
    wait_for,
    write,
)
from support.tiny_study import TARGETS, build, configure, trained

REDO = "goodtok upgrade --redo"
# Beside the masked model, a causal one, whose documents and tokenizer this release would make otherwise.
EDIT = {
    "models": ["monomodel-monotok", "gpt"],
    "compute": {"checkpoint_seconds": 0},
    "catalog": {
        "models": {"gpt": {"architecture": "tiny", "tokenizer": "bytes", "pretraining": "next"}},
        "tokenizers": {"bytes": {"train": {"size": 300, "family": "byte-bpe"}}},
    },
    "recipes": {
        "pretraining": {
            "next": {"objective": "causal", "trains": "everything", "batch": 2, "learning_rate": 0.01}
            | {"phases": [{"steps": 2, "length": 32}]}
        },
        "finetuning": {"default": {"epochs": 60}},
    },
}


def test_finished_models_and_half_a_run_go_on_until_they_are_redone(release, tmp_path, monkeypatch):
    folder = tiny_study.start(tmp_path / "study", EDIT)
    released = {"cwd": release, "env": os.environ | {"PYTHONPATH": str(release / "workflow_scripts")}}
    subprocess.run(snakemake_command(folder, "pretrain"), check=True, **released)
    old = subprocess.Popen(snakemake_command(folder, *TARGETS), start_new_session=True, **released)
    (checkpoint,) = wait_for(lambda: list(folder.glob("results/states/finetune-*/checkpoint.pt")), old)
    os.killpg(old.pid, signal.SIGKILL)
    old.wait()
    step, pretrained = torch.load(checkpoint)["step"], trained(folder)
    # To save disk. Made anew, these would differ.
    for name in ("corpora", "tokens", "tokenizers/xx/bytes.causal"):
        shutil.rmtree(folder / "results" / name)

    build(folder, "--unlock")
    build(folder, *TARGETS, "tokenizers", "--rerun-incomplete")
    log = (folder / "logs/finetune_model/xx/monomodel-monotok/sa/seed1.log").read_text()
    assert re.findall(r"resuming after step (\d+)", log) == [str(step)]
    assert trained(folder).items() > pretrained.items() and len(list(folder.glob("results/states/*"))) == 3
    assert REDO in (folder / "results/tables/table3.md").read_text()

    monkeypatch.chdir(folder)
    goodtok("pack", "--output", tmp_path / "pack.zip")
    goodtok("unpack", tmp_path / "pack.zip", "--into", tmp_path / "unpacked")
    assert REDO in goodtok("upgrade", "--directory", tmp_path / "unpacked")

    goodtok(*REDO.split()[1:])
    configure(folder, EDIT | {"recipes": EDIT["recipes"] | {"finetuning": {}}})
    build(folder)
    assert len(trained(folder)) == 6 and REDO not in (folder / "results/tables/table3.md").read_text()


def test_a_study_that_the_old_init_wrote_gets_todays_verdict_without_training(
    release, checkpoint, paragraphs, tmp_path
):
    folder = tmp_path / "study"
    released = {"cwd": release, "env": os.environ | {"PYTHONPATH": str(release / "workflow_scripts")}}
    subprocess.run(
        goodtok_command("init", folder, "--text", paragraphs, "--treebank", DEMO_DATA), check=True, **released
    )
    brief = {"budget": 0.01, "seeds": [1], "recipes": {"finetuning": {"default": {"epochs": 1}}}}
    brief["catalog"] = {"checkpoints": {"mbert": {"hub": None, "local": str(checkpoint)}}}
    options = ["--configfile", write(tmp_path / "brief.yaml", json.dumps(brief))]
    subprocess.run(snakemake_command(folder, "verdict", *options), check=True, **released)
    before, (old,) = trained(folder), read_csv(folder / "results/verdict.csv")
    snakemake(folder, "verdict", *options)
    (new,) = read_csv(folder / "results/verdict.csv")
    assert len(before) == 4 and trained(folder) == before
    assert new["difference"] == old["difference"] and "percent_unseen" in new

"""Small random models of four families go through `adapt`, as a user runs it."""

import json
import os
import re
import signal
import subprocess

import pytest
from support import goodtok, goodtok_command, planned_jobs, read_csv, run_program, snakemake, wait_for, write
from support.mixtures import documents, three_sources
from support.small_models import save_small_model
from transformers import AutoTokenizer, pipeline

CHAT = [{"role": "user", "content": "ka mi"}]


def begun(family, root, *options, **edits):
    """The command, whose config is written. Its steps depend on the machine, so they are set by hand."""
    files, model = three_sources(root, 300), save_small_model(family, root / "a model")
    keep = ("--keep", files["latin"]) if family != "gpt_neox" else ()
    command = goodtok_command("adapt", model, files["thai"], *keep, *options, "--minutes", 5, "--cores", 1)
    goodtok(*command[3:], "--directory", root / "study", "--no-run")
    config = (root / "study/goodtok.yaml").read_text()
    for key, value in ({"phases": "[{steps: 30, length: 64}]", "learning_rate": 0.01} | edits).items():
        config = re.sub(rf"(?m)^( *{key}): .*", rf"\1: {value}", config)
    write(root / "study/goodtok.yaml", config)
    return [*command, "--directory", root / "study"]


def assert_ships(root):
    folder, text = root / "study/results/model", documents("thai", 1, seed=5)[0]
    old, new = (AutoTokenizer.from_pretrained(place) for place in (root / "a model", folder))
    assert len(new.encode(text)) < len(old.encode(text)) / 2 and new.chat_template == old.chat_template
    generator = pipeline("text-generation", folder)
    assert generator(CHAT, max_new_tokens=3)[0]["generated_text"][-1]["role"] == "assistant"
    assert new.decode(generator.model.generation_config.eos_token_id) == "<|im_end|>"
    rows = {row["measure"]: row for row in read_csv(root / "study/results/verdict.csv")}
    assert float(rows["bits_per_byte on thai"]["high"]) < 0
    records = [
        json.loads((root / f"study/results/encoders/text/{name}/provenance.json").read_text())
        for name in ("adapted", "control")
    ]
    assert records[0]["operations"] == pytest.approx(records[1]["operations"], rel=0.03)
    card = (folder / "README.md").read_text()
    assert "Adapting is better" in card and "Characters a second" in card and "In a chat" in card


@pytest.mark.parametrize(
    ("family", "edits"),
    [
        ("qwen2", {"trains": "lora", "new_embeddings": "distillation"}),
        ("gemma3_text", {"trains": "lora"}),
        ("gpt_neox", {"trains": "everything"}),
    ],
)
def test_a_family_is_adapted_and_ships(family, edits, tmp_path):
    assert "Adapting is better" in run_program(*begun(family, tmp_path, "--add", 150, **edits))
    assert_ships(tmp_path)


def test_a_killed_adaptation_resumes_and_its_pack_has_the_verdict(tmp_path, monkeypatch):
    saving = "{training_threads: 1, corpus_threads: 1, compile: false, checkpoint_seconds: 0}"
    command = begun("llama", tmp_path, trains="lora", compute=saving, phases="[{steps: 90, length: 64}]")
    run = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)
    wait_for(lambda: list(tmp_path.glob("study/results/states/*/checkpoint.pt")), run)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert "Going on with the adaptation" in run_program(*command)
    assert any(
        "resuming after" in log.read_text() for log in tmp_path.glob("study/logs/pretrain_model/*/*.log")
    )
    assert_ships(tmp_path)
    monkeypatch.chdir(folder := tmp_path / "study")
    assert not planned_jobs(folder, "model")
    goodtok("export", "results/model", "--output", "model.gguf")
    goodtok("pack", "--output", pack := tmp_path / "pack.zip")
    goodtok("unpack", pack, "--into", copy := tmp_path / "copy")
    snakemake(copy, "verdict")
    assert (copy / "results/verdict.md").read_text() == (folder / "results/verdict.md").read_text()
    snakemake(folder, "plan", "snapshot")
    assert "Generation" in (folder / "results/plan.md").read_text()

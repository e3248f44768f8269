"""A trial as a user runs it, and all that an ordinary study can then do."""

import json
import random
import re
import subprocess

import pytest
from support import ROOT, goodtok, goodtok_command, planned_jobs, read_csv, snakemake, write
from transformers import AutoModelForCausalLM, AutoTokenizer

from goodtok import scores


@pytest.fixture(scope="module")
def trial(paragraphs, folders, tmp_path_factory):
    """Its steps depend on the machine, so they are set by hand, with one size and one seed fewer."""
    root, words, draw = tmp_path_factory.mktemp("trial"), paragraphs.read_text().split(), random.Random(0)
    lines = (" ".join(word[::-1] for word in draw.choices(words, k=12)) for _ in range(2500))
    text, folder = write(root / "text.txt", "\n".join(lines)), root / "a trial"
    command = goodtok_command(
        "trial", text, "-t", f"Foreign={folders[2]}", "--train", 600, "--directory", folder
    )
    written = subprocess.run(
        [*command, "--cores", "2", "--no-run"], capture_output=True, text=True, check=True
    )
    assert "Too little text for 15 minutes" in written.stderr
    config = (folder / "goodtok.yaml").read_text().replace("[1, 2, 3]", "[1, 2]")
    config = re.sub(r"(?m)^models: .*", "models: [t1, t2]", config)
    write(
        folder / "goodtok.yaml",
        re.sub(r"phases: .*", "phases: [{steps: 150, length: 89, warmup: 3}]", config),
    )
    return folder, subprocess.run(
        [*command, "--cores", "2"], capture_output=True, text=True, check=True
    ).stdout


def test_the_fitting_tokenizer_wins_after_equal_text(trial):
    folder, printed = trial
    (row,) = read_csv(folder / "results/verdict.csv")
    assert row["winner"] == "Own BPE (600)" and "Own BPE (600) wins for a 1B model" in printed
    first, second = (
        json.loads((folder / f"results/encoders/text/{name}/provenance.json").read_text())
        for name in ("t1-s1", "t2-s1")
    )
    for record in (first, second):
        read = record["tokens"] / record["corpus_tokens"] * record["corpus_bytes"]
        assert read == pytest.approx(150 * 8 * 89, rel=0.01) and len(record["tries"]) == 3


def test_the_studys_score_is_that_of_the_command(trial, tmp_path):
    results = trial[0] / "results"
    goodtok("export", results / "encoders/text/t2-s1", "--output", tmp_path / "model")
    card = (tmp_path / "model/README.md").read_text()
    assert "text-generation" in card and re.search(r"learning\\?_rate \| 0\.0\d+ \|", card)
    assert len(AutoTokenizer.from_pretrained(tmp_path / "model")) == 600
    assert AutoModelForCausalLM.from_pretrained(tmp_path / "model").config.vocab_size == 600
    heldout = results / "documents/text/heldout.jsonl"
    found = json.loads(goodtok("bits", "--model", tmp_path / "model", heldout, "--cut-bytes", 62))
    table = scores(trial[0]).set_index("model")
    assert table.value["t2-s1"] == pytest.approx(found["bits_per_byte"], abs=1e-4) and len(table) == 4


def test_a_pack_rebuilds_every_artifact_and_an_edit_reruns_only_its_part(trial, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := trial[0])
    goodtok("pack", "--output", tmp_path / "trial.zip")
    goodtok("unpack", tmp_path / "trial.zip", "--into", tmp_path / "copy")
    snakemake(tmp_path / "copy")
    for file in ("verdict.csv", "verdict.md"):
        assert (tmp_path / "copy/results" / file).read_text() == (folder / "results" / file).read_text()
    assert not (tmp_path / "copy/results/states").exists()
    assert {row["quantity"] for row in read_csv(tmp_path / "copy/results/figures/curves.csv")} == {
        "bits_per_byte"
    }

    files = ("--configfile", ROOT / "config.yaml", "--configfile", "goodtok.yaml")
    assert re.search(r"Bits per byte *\| *4 *\| *4 ", goodtok("plan", *files))
    shorter = {"catalog": {"languages": {"text": {"cut_bytes": 40}}}}
    goodtok("snapshot", *files, "--config", shorter, "--output", tmp_path / "snapshot")
    assert "have not finished" in (tmp_path / "snapshot/verdict.md").read_text()
    planned = planned_jobs(
        folder, "verdict", "--configfile", write(tmp_path / "cut.json", json.dumps(shorter))
    )
    assert planned == {"score_bits": 4, "count_tokens": 2, "write_page": 1, "verdict": 1}
    # Neither the study nor its copy, which has no text, needs more than the page for another target.
    for study in (folder, tmp_path / "copy"):
        assert planned_jobs(study, "verdict", "--config", "target=7B") == {"write_page": 1, "verdict": 1}

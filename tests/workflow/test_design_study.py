"""A design with its trial as a user runs it, and all that an ordinary study can then do."""

import re
import shutil

import pytest
from support import goodtok, goodtok_command, planned_jobs, read_csv, run_program, snakemake, write
from support.mixtures import documents, three_sources
from transformers import AutoTokenizer

from goodtok import scores

SHARES = {"latin": 0.75, "thai": 0.25}


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    """Its steps depend on the machine, so they are set by hand, with one size and one seed fewer."""
    root = tmp_path_factory.mktemp("design")
    files, folder = three_sources(root, 500), root / "a design"
    sources = (files["latin"], files["thai"], "--weight", "thai=25%")
    command = goodtok_command("design", *sources, "--size", 600, "--cores", 2, "--directory", folder)
    run_program(*command, "--no-run")
    config = (folder / "goodtok.yaml").read_text().replace("[1, 2, 3]", "[1, 2]")
    config = re.sub(r"(?m)^models: .*", "models: [t1, t2]", config)
    write(
        folder / "goodtok.yaml",
        re.sub(r"phases: .*", "phases: [{steps: 60, length: 120, warmup: 2}]", config),
    )
    return folder, run_program(*command)


def test_the_finalists_are_judged_on_each_source_and_by_the_shares(design):
    folder, printed = design
    assert "The choice is the" in printed and "design.html" in printed
    assert len(AutoTokenizer.from_pretrained(folder / "results/tokenizer")) == 600
    rows = {row["measure"]: row for row in read_csv(folder / "results/verdict.csv")}
    for side in ("first_score", "second_score"):
        mixed = sum(share * float(rows[f"bits_per_byte on {label}"][side]) for label, share in SHARES.items())
        assert float(rows["bits_per_byte"][side]) == pytest.approx(mixed, abs=1e-4)
    for page in ("verdict.md", "design.md"):
        assert "| thai | Finalist 1 |" in (folder / "results" / page).read_text()
    assert set(scores(folder)["split"]) == {"heldout", "heldout-latin", "heldout-thai"}


def test_a_pack_rebuilds_the_report_and_the_tokenizer_without_the_text(design, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := design[0])
    goodtok("pack", "--output", pack := tmp_path / "pack.zip")
    goodtok("unpack", pack, "--into", copy := tmp_path / "copy")
    snakemake(copy, "design", "bits")
    for file in ("design.csv", "tokenizer/tokenizer.json", "tokenizer/README.md"):
        assert (copy / "results" / file).read_bytes() == (folder / "results" / file).read_bytes()
    assert "Sample sentences" in (folder / "results/design.md").read_text()
    assert not any(
        text[:30] in (copy / "results/design.html").read_text() for text in documents("latin", 500)
    )
    assert {row["text"] for row in read_csv(copy / "results/tables/bits.csv")} == {
        "text",
        "text/latin",
        "text/thai",
    }


def test_an_edit_reruns_only_its_part(design, tmp_path):
    folder = shutil.copytree(design[0], tmp_path / "copy", symlinks=True)
    config = (folder / "goodtok.yaml").read_text()
    template = '''  chat_template: "<|im_start|>{{ messages[0].content }}<|im_end|>"'''
    write(folder / "goodtok.yaml", config.replace("\ndesign:", f"\ndesign:\n{template}"))
    assert planned_jobs(folder, "design").keys() == {"write_page", "ship_tokenizer", "design"}
    write(folder / "goodtok.yaml", config.replace("thai: 0.25", "thai: 0.5"))
    assert {"screen_tokenizers", "pretrain_model", "ship_tokenizer"} < planned_jobs(folder, "design").keys()


def test_a_design_without_models_is_a_study_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = write(tmp_path / "small.txt", "\n".join(documents("latin", 60)))
    assert "too little text for a trial" in run_program(
        *goodtok_command("design", text, "--directory", "study")
    )
    snakemake(tmp_path / "study", "all", "plan", "snapshot")
    assert "Candidates" in (tmp_path / "study/results/plan.md").read_text()
    monkeypatch.chdir("study")
    assert '"finished"' in goodtok("status", "--json")

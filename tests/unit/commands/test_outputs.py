"""goodtok replaces only what goodtok wrote."""

import json
import os
import shutil
import stat
import threading
from pathlib import Path

import pytest
from support import DEMO_DATA, ROOT, goodtok, write

from goodtok.artifacts.owned import LISTING
from goodtok.errors import InputError

NO_FIGURES = {"languages": ["xx"], "models": ["mbert"], "catalog": {"languages": {"xx": {"name": "X"}}}}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, tokenizer):
    monkeypatch.chdir(tmp_path)
    for name, source in {
        "r.csv": "reviews.csv",
        "t.conllu": "demo-ud-dev.conllu",
        "d.xml": "demowiki-pages-articles.xml",
    }.items():
        shutil.copy(DEMO_DATA / source, name)
    tokenizer.save(Path("tok"))
    write(Path("text.txt"), "the cat\n")
    write(Path("g.jsonl"), '{"id": "1", "text": "a", "label": "x"}\n')
    Path("link").symlink_to("r.csv")
    os.link("t.conllu", "twin")


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def snapshot(output):
    goodtok("snapshot", "--configfile", ROOT / "config.yaml", "--config", NO_FIGURES, "--output", output)


@pytest.mark.parametrize(
    "command",
    [
        "convert --task sa r.csv --output r.csv",
        "convert --task sa r.csv --output link",
        "convert --task sa . --members *.csv --output r.csv",
        "measure --tokenizer tok t.conllu --output twin",
        "measure --tokenizer tok t.conllu --output tok/vocab.txt",
        "measure --tokenizer tok/vocab.txt t.conllu --output tok/tokenizer_config.json",
        "compare text.txt -t tok --output text.txt",
        "compare text.txt -t mine=tok --output tok/tokenizer_config.json",
        "score --task sa g.jsonl g.jsonl --output g.jsonl",
        "extract d.xml --output d.xml",
        "prune-tokenizer text.txt --tokenizer tok --output tok",
        "prune-tokenizer text.txt --tokenizer tok/vocab.txt --output tok/../tok",
    ],
)
def test_an_input_is_never_the_output(command):
    before = contents()
    with pytest.raises(InputError, match="is also an input"):
        goodtok(*command.split())
    assert contents() == before


def test_an_output_may_lie_beside_its_inputs_and_be_written_again():
    for _ in range(2):
        goodtok("measure", "--tokenizer", "tok", "t.conllu", "--output", "tok/metrics.json")
        goodtok("convert", "--task", "sa", ".", "--members", "*.csv", "--output", "all.jsonl")
    assert json.loads(Path("tok/metrics.json").read_text())["sentences"] == 24


def test_a_link_and_a_pipe_are_written_through():
    command, received = ["score", "--task", "sa", "g.jsonl", "g.jsonl", "--output"], []
    Path("latest").symlink_to("runs/score.json")
    goodtok(*command, "latest")
    assert Path("latest").is_symlink() and "accuracy" in Path("runs/score.json").read_text()
    os.mkfifo("pipe")
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    goodtok(*command, "pipe")
    assert Path("pipe").is_fifo()
    reader.join()
    assert received == [Path("latest").read_text()]


@pytest.mark.parametrize("other", ["reviews.csv", "reviews.pdf"])
def test_a_figure_spares_files_of_the_same_name(other):
    command = ["compare", "text.txt", "-t", "tok", "--figure", "reviews.png"]
    write(Path(other), "mine")
    with pytest.raises(InputError, match=other):
        goodtok(*command)
    assert Path(other).read_text() == "mine"
    Path(other).unlink()
    for _ in range(2):
        goodtok(*command)


def test_a_snapshot_leaves_other_files_alone():
    write(Path("results/states/a/checkpoint.pt"), "days of training")
    write(Path("tables/mine.tex"), "mine")
    before = contents()
    for _ in range(2):
        snapshot(".")
    assert before.items() < contents().items()
    write(Path("tables/table1.tex"), "edited for the paper")
    before = contents()
    with pytest.raises(InputError, match=r"table1\.tex was not written by this command, or has been edited"):
        snapshot(".")
    assert contents() == before


def test_a_snapshot_replaces_an_earlier_one_also_without_a_listing():
    snapshot("s")
    Path("s", LISTING).unlink()
    for name in ("tables/table1.md", "figures/fig2.png", "notes.md"):
        write(Path("s", name), "earlier")
    snapshot("s")
    assert [file for file, data in contents().items() if data == b"earlier"] == [Path("s/notes.md")]


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_weights_follow_the_umask(checkpoint, tokens, umask, mode):
    recipe = {
        "trains": "everything",
        "batch": 2,
        "learning_rate": 0.1,
        "phases": [{"steps": 1, "length": 16}],
    }
    before = os.umask(umask)
    try:
        inputs = ["--tokens", tokens, "--tokenizer", checkpoint, "--start", checkpoint]
        goodtok("pretrain", "--recipe", recipe, *inputs, "--output", "model")
    finally:
        os.umask(before)
    assert {stat.S_IMODE(file.stat().st_mode) for file in Path("model").iterdir()} == {mode}

"""`goodtok design` by counts, with its jobs run in this process."""

import os
import shlex
from pathlib import Path

import pytest
import tokenizers
from support import HOSTILE, goodtok, read_csv, spec_of, study, write
from support.mixtures import SCRIPTS, documents, three_sources, write_source
from support.pace import Pace
from transformers import AutoTokenizer

from goodtok.errors import InputError
from goodtok.screening.gates import ANY_TEXT
from goodtok.study.jobs import Jobs

CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def design(folder, *arguments):
    goodtok("design", *arguments, "--directory", folder, "--minutes", 0, "--no-run")
    os.chdir(folder)
    grid = study(Path("goodtok.yaml"))
    Path("results/stamps").mkdir(parents=True)
    for job in reversed(Jobs(grid).selected()):
        goodtok(*shlex.split(job.command_line()))
    for name in ("design", "tokenizer"):
        goodtok("artifact", name, "--spec", spec_of(name, grid).as_dict(), "--output", f"results/{name}")
    return tokenizers.Tokenizer.from_file("results/tokenizer/tokenizer.json")


def tokens(tokenizer, script):
    return sum(map(len, tokenizer.encode_batch(documents(script, 100, seed=7))))


def report():
    return Path("results/design.md").read_text()


def test_what_ships_is_what_was_asked_for(tmp_path, folders):
    files = three_sources(tmp_path, 300)
    sources = [f"{HOSTILE[1:]}={files['latin']}", files["thai"]]
    special = ("--special", "<s>", "--special", "</s>", "--special", "<|tool|>")
    rivals = ("-t", f"Bytes={folders[2]}", "-t", f"Pieces={folders[0]}")
    fusing = ("--pattern", r" ?\p{L}+|[^\s\p{L}]+[\r\n]*|\s+")
    plain = design(tmp_path / "study", *sources, "--size", 777, *special, *rivals, *fusing)
    auto = AutoTokenizer.from_pretrained("results/tokenizer")
    assert len(auto) == auto.vocab_size == plain.get_vocab_size() == 777
    assert (auto.bos_token, auto.eos_token, auto.pad_token) == ("<s>", "</s>", "<|pad|>")
    assert set(auto.all_special_tokens) == {
        "<s>",
        "</s>",
        "<|tool|>",
        "<|pad|>",
        "<|im_start|>",
        "<|im_end|>",
    }
    texts = [*ANY_TEXT, *documents("thai", 5, seed=1), "a<|tool|> b ."]
    assert auto(texts)["input_ids"] == [one.ids for one in plain.encode_batch(texts)]
    assert auto.batch_decode(auto(texts)["input_ids"]) == texts
    assert set(auto(texts, padding=True)) == {"input_ids", "attention_mask"}
    chat = auto.apply_chat_template(CHAT[:1], tokenize=False, add_generation_prompt=True)
    assert chat == "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    assert "# A tokenizer of 777 entries" in Path("results/tokenizer/README.md").read_text()

    rows = read_csv(Path("results/design.csv"))
    totals = {row["candidate"]: row for row in rows if not row["source"]}
    assert {"BPE of 777", "Parity-aware BPE of 777", "Unigram of 777"} < totals.keys()
    assert totals["Your pattern 1"]["failed_gates"] == "line breaks"
    assert "lossless" in totals["Pieces"]["failed_gates"]
    (chosen,) = (row for row in totals.values() if row["chosen"])
    rival = totals[chosen["best_rival"]]
    saving = 1 - float(chosen["operations_per_byte"]) / float(rival["operations_per_byte"])
    assert float(chosen["saving_low"]) < float(chosen["saving"]) == pytest.approx(saving, abs=1e-5)
    assert sum(bool(row["saving"]) for row in rows) == 3
    assert "No model was trained, so the counts decide" in report()
    page = Path("results/design.html").read_text()
    assert "<b>50%" not in page and "data:image/png" in page and 'class="cuts"' in page


@pytest.mark.slow
def test_it_beats_a_stock_bpe_and_follows_the_weights(tmp_path):
    files, found = three_sources(tmp_path, 300), {}
    for heavy in ("latin", "thai"):
        found[heavy] = design(tmp_path / heavy, *files.values(), "--size", 800, "--weight", f"{heavy}=0.7")
    assert "to fill its share of 70%" in report()
    assert tokens(found["thai"], "thai") < tokens(found["latin"], "thai")
    assert tokens(found["latin"], "latin") < tokens(found["thai"], "latin")
    stock = tokenizers.ByteLevelBPETokenizer()
    text = [one for script in SCRIPTS for one in documents(script, 300)]
    stock.train_from_iterator(text, vocab_size=800, show_progress=False)
    for heavy, own in found.items():
        assert tokens(own, heavy) < tokens(stock, heavy)


@pytest.mark.parametrize("name", ["small.txt", "small.md"])
def test_one_small_file_gets_a_small_tokenizer(tmp_path, name):
    plain = design(tmp_path / "study", write(tmp_path / name, "\n".join(documents("latin", 60))))
    assert 300 < plain.get_vocab_size() < 2000
    assert "The text is too small for" in report() and "The amount of text limits its size" in report()
    assert ("No document has a line break" in report()) == name.endswith(".txt")


def test_a_size_that_the_text_cannot_fill_is_refused(tmp_path):
    text = write(tmp_path / "small.txt", "\n".join(documents("latin", 60)))
    with pytest.raises(InputError, match="too small for 32,000 entries: it fills only"):
        design(tmp_path / "study", text, "--size", 32_000)


def test_a_users_template_brings_its_tokens(tmp_path):
    template = "\ufeff{% for m in messages %}<|turn|>{{ m.content }}{{ eos_token }}\r\n{% endfor %}\r\n"
    text = write(tmp_path / "small.txt", "\n".join(documents("latin", 60)))
    design(tmp_path / "study", text, "--size", 400, "--chat-template", write(tmp_path / "t.jinja", template))
    auto = AutoTokenizer.from_pretrained("results/tokenizer")
    assert (
        auto.apply_chat_template(CHAT, tokenize=False)
        == "<|turn|>Hi<|endoftext|>\n<|turn|>Yes<|endoftext|>\n"
    )
    assert set(auto.all_special_tokens) == {"<|turn|>", "<|endoftext|>", "<|pad|>"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pattern", "(a"], "is no regular expression"),
        (["--special", "a"], "at least two characters"),
        (["--chat-template", "broken.jinja"], "fails in line 2"),
        (["--chat-template", "text.txt"], "does not write the content"),
        (["--chat-template", "none.jinja"], "does not exist"),
        (["--size", 300, *(f"--special=<{n}>" for n in range(50))], "special tokens alone need 310"),
        (["--target", "huge"], "such as 300M or 7B"),
        (["Thai=none.txt"], "none.txt does not exist"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, arguments, message):
    write(tmp_path / "broken.jinja", "\n{% for %}")
    with pytest.raises(InputError, match=message):
        goodtok("design", write(tmp_path / "text.txt", "a b c"), *arguments, "--directory", "study")
    assert not Path("study").exists()


def test_the_finalists_and_a_rival_get_a_trial(tmp_path, folders, monkeypatch):
    monkeypatch.setattr("goodtok.starters.trial.writing.Pace", Pace)
    files = three_sources(tmp_path, 300)
    command = ("design", *files.values(), "-t", f"Old={folders[2]}", "--directory", "study", "--no-run")
    assert "the finalists get a trial" in goodtok(*command)
    grid = study(tmp_path / "study/goodtok.yaml")
    assert spec_of("design", grid).places.items() >= {"Finalist 1": 1, "Finalist 2": 2}.items()
    assert grid.config.counted_only == ["t3"]
    assert "Going on with the design" in goodtok(*command)
    with pytest.raises(InputError, match="holds another study"):
        goodtok(*command, "--size", 500)


def test_a_trial_scores_only_excerpts_of_long_documents(tmp_path, monkeypatch):
    monkeypatch.setattr("goodtok.starters.trial.writing.Pace", Pace)
    long = write_source(tmp_path / "long.jsonl", documents("latin", 100, words=3000))
    goodtok(
        "design",
        long,
        three_sources(tmp_path, 300)["thai"],
        "--size",
        500,
        "--directory",
        "study",
        "--no-run",
    )
    assert study(tmp_path / "study/goodtok.yaml").corpus("text").scored_bytes == 100_000

"""`goodtok compare`, and the reader of plain text that it shares with corpora."""

import gzip
import json
import lzma
import random

import conllu
import numpy as np
import pytest
import tokenization_scorer
from scipy import stats
from support import DEMO_DATA, HOSTILE, goodtok, read_csv, write
from transformers import AutoTokenizer

from goodtok.errors import InputError
from goodtok.formats import text as text_reader
from goodtok.formats.text import read_documents
from goodtok.stats.resampling import ratio_of_sums

TREEBANK = DEMO_DATA / "demo-ud-train.conllu"
REAL = [
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "FacebookAI/roberta-base",
    "google-bert/bert-base-cased",
]


def compared(folders, tmp_path, *arguments):
    goodtok(
        "compare",
        *(f"--tokenizer={folder}" for folder in folders),
        *arguments,
        "--output",
        tmp_path / "out.json",
    )
    return list(json.loads((tmp_path / "out.json").read_text()).values())


def assert_agrees(found, plain, treebank):
    sentences = [
        [t["form"] for t in s if "-" not in str(t["id"])] for s in conllu.parse(treebank.read_text())
    ]
    words = [plain.tokenize(f" {word}") for sentence in sentences for word in sentence]
    lines = [sentence.metadata["text"] for sentence in conllu.parse(treebank.read_text())]
    ids = [plain(line, add_special_tokens=False).input_ids for line in lines]
    wanted = {
        "fertility": np.mean(list(map(len, words))),
        "fertility_as_written": sum(map(len, ids)) / len(words),
        "continued": np.mean([len(word) > 1 for word in words]),
        "unknown": np.mean([plain.unk_token in word for word in words]),
        "bytes_per_token": len("".join(lines).encode()) / sum(map(len, ids)),
        "vocabulary_use": len(set().union(*ids)) / len(plain),
        "renyi_efficiency": tokenization_scorer.score(
            "\n".join(" ".join(map(str, row)) for row in ids), power=2.5
        ),
    }
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)
    longest = max(
        len(plain.tokenize(f" {word}")) for word in {w for s in sentences for w in s if w.isalpha()}
    )
    assert len(found["worst_words"][0]["pieces"]) == longest


def test_metrics_agree_with_independent_implementations(folders, tmp_path):
    for found, folder in zip(compared(folders, tmp_path, TREEBANK), folders, strict=True):
        assert_agrees(found, AutoTokenizer.from_pretrained(folder), TREEBANK)


def test_real_tokenizers_agree_too(hub, mirror, tmp_path):
    treebank, folders = mirror / "ud/UD_English-LinES/en_lines-ud-dev.conllu", list(map(hub, REAL))
    for found, name in zip(compared(folders, tmp_path, treebank), REAL, strict=True):
        assert_agrees(found, AutoTokenizer.from_pretrained(name), treebank)


@pytest.mark.parametrize("sentences", [200, 9000])
def test_an_interval_is_scipys(sentences):
    random = np.random.default_rng(0)
    words = random.integers(1, 40, sentences)
    pieces = words + random.poisson(words / 2)
    wanted = stats.bootstrap(
        (pieces, words),
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=1,
    ).confidence_interval
    assert ratio_of_sums(pieces, words)[1:] == pytest.approx(wanted, abs=0.08 * (wanted.high - wanted.low))
    assert ratio_of_sums(pieces[:29], words[:29]).low is None


def test_plain_text_has_its_punctuation_split_off(folders, tmp_path):
    assert compared(folders[:1], tmp_path, write(tmp_path / "a.txt", "The town, हिन्दी.\n"))[0]["words"] == 5


def test_the_length_ratio_needs_a_line_for_each_line(folders, tmp_path):
    text, twice = write(tmp_path / "a.txt", "the town\na river\n"), "the town the town\na river a river\n"
    found = compared(folders, tmp_path, text, "--parallel", write(tmp_path / "b.txt", twice))
    assert [row["length_ratio"] for row in found] == [0.5] * 4
    with pytest.raises(InputError, match="4 parallel lines for the text's 2"):
        compared(folders, tmp_path, text, "--parallel", write(tmp_path / "b.txt", twice * 2))


def test_it_prints_and_draws_and_labels_stay_text(folders, tmp_path):
    label = HOSTILE.removeprefix("=")
    printed = goodtok("compare", TREEBANK, "-t", f"+{label}={folders[0]}", "--figure", tmp_path / "drawn.pdf")
    assert "Fertility" in printed and "<b>" not in printed
    assert read_csv(tmp_path / "drawn.csv")[0]["tokenizer"] == f"'+{label}"
    assert (tmp_path / "drawn.png").stat().st_size > 10_000


@pytest.mark.parametrize("seed", range(30))
def test_text_is_the_same_however_it_was_saved(tmp_path, seed):
    draw = random.Random(seed)
    documents = [" ".join(draw.choices(["città", '"a', "b;c", "no", "{", "€"], k=4)) for _ in range(9)]
    name, lines = "text.txt", documents
    if draw.random() < 0.5:
        key = draw.choice(["text", "Text", "content"])
        name, lines = "text.JSONL", [json.dumps({"id": 1, key: d}, ensure_ascii=seed % 2) for d in documents]
    end, encoding = draw.choice(["\n", "\r\n", "\r"]), draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    data = "".join(line + end * draw.randint(1, 3) for line in lines).encode(encoding)
    suffix, pack = draw.choice([("", bytes), (".gz", gzip.compress), (".xz", lzma.compress)])
    file = write(tmp_path / f"{name}{suffix}", pack(data))
    assert list(read_documents(file, encoding.removesuffix("-sig"))) == documents


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"\xef\xbb\xbf \r\n\n", "holds no text"),
        ("a.txt", b"... ---\n", "holds no words"),
        ("a.txt", "ok\ncittà\n".encode("cp1252"), r"a.txt:2: not UTF-8"),
        ("a.txt", "ok\n".encode("utf-16-le"), r"a.txt:1: not UTF-8"),
        ("a.txt", b"ok\n" + b"x" * 200, "a.txt:2: longer than the limit"),
        ("a.txt.gz", gzip.compress(b"ok\n" * 99, mtime=0)[:-9], "truncated"),
        ("a.jsonl", b'{"text": "a"}\n{"body": "b"}\n', "a.jsonl:2: .*body"),
        ("a.jsonl", b'{"text": ""}\n', "holds no text"),
        ("a.txt", b"1\ta" + b"\t_" * 8, "looks like a treebank"),
    ],
)
def test_unusable_text_is_an_error_and_no_score(folders, tmp_path, monkeypatch, name, data, message):
    monkeypatch.setattr(text_reader, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match=message):
        compared(folders[:1], tmp_path, write(tmp_path / name, data))

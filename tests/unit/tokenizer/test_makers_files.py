"""The real tokenizers of Llama, Mistral and Qwen, from their makers' wheels, on ten languages and on code."""

import base64
import importlib
import json
import os
import runpy
import sys
import textwrap
import unicodedata
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest
import sentencepiece
import tiktoken
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from support import write
from transformers import AutoTokenizer

from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.loading import load_tokenizer

TREEBANKS = (
    "English-PUD Hindi-PUD Thai-PUD Turkish-PUD Arabic-PUD"
    " Chinese-GSD Japanese-GSD Korean-GSD Russian-GSD Finnish-TDT"
)
ODD = ["", " ", "\r\n\r\n", "a\t\tb \n c  ", "IT'S 1234567", "👨‍👩‍👧 x\u00a0y\u2028z\x85", "<0x41> a//\n/b"]


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """A folder with the tokenizers and the code that the wheels hold."""
    if "GOODTOK_WHEELS" not in os.environ:
        pytest.skip("needs the wheels of llama-models, mistral-common and qwen-agent: set GOODTOK_WHEELS")
    folder = tmp_path_factory.mktemp("wheels")
    for package in ("llama_models", "mistral_common", "qwen_agent"):
        with zipfile.ZipFile(max(Path(os.environ["GOODTOK_WHEELS"]).glob(f"{package}-*.whl"))) as wheel:
            wanted = (name for name in wheel.namelist() if "token" in name or "tekken" in name)
            wheel.extractall(folder, [name for name in wanted if name.startswith(package)])
    return folder


def sentences(mirror, treebank):
    lines = min(mirror.glob(f"*/UD_{treebank}/*.conllu")).read_text().split("\n")
    return [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]


@pytest.fixture(scope="module")
def texts(mirror):
    prose = [line for name in TREEBANKS.split() for line in sentences(mirror, name)[:100]]
    code = Path(textwrap.__file__).read_text()
    decomposed = [unicodedata.normalize("NFD", line) for line in prose[::20]]
    return [*prose, *decomposed, code, *code.split("\n"), *ODD, *(" " * n + "x" for n in range(40))]


def assert_ids(path, texts, wanted, saved):
    """Returns it as transformers loads it, after a study has imported it."""
    ours = load_causal_tokenizer(path)
    assert ours.encode_written(texts) == wanted
    ours.save(saved)
    loaded = AutoTokenizer.from_pretrained(saved)
    assert loaded(texts, add_special_tokens=False).input_ids == wanted
    return loaded


@pytest.mark.parametrize("family", ["llama3", "llama4"])
def test_llama(wheels, texts, family, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(wheels)
    own = importlib.import_module(f"llama_models.{family}.tokenizer").Tokenizer.get_instance()
    wanted = [own.encode(text, bos=False, eos=False) for text in texts]
    loaded = assert_ids(wheels / "llama_models" / family, texts, wanted, tmp_path)
    assert (loaded.get_added_vocab(), len(loaded)) == (own.special_tokens, own.n_words)
    assert (loaded("a").input_ids, loaded.eos_token_id) == (own.encode("a", bos=True, eos=False), own.eos_id)


def test_qwen(wheels, texts, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "qwen_agent.log", Mock())
    own = runpy.run_path(wheels / "qwen_agent/utils/tokenization_qwen.py")["tokenizer"]
    loaded = assert_ids(wheels / "qwen_agent/utils", texts, list(map(own.encode, texts)), tmp_path)
    assert loaded.get_added_vocab() == own.special_tokens
    assert (loaded.bos_token_id, loaded.eos_token_id) == (None, own.eod_id)


def test_tekken(wheels, texts, tmp_path):
    """mistral-common gives tiktoken the first entries, and adds the number of special tokens to each id."""
    file = wheels / "mistral_common/data/tekken_240911.json"
    content = json.loads(file.read_bytes())
    ranks = {base64.b64decode(row["token_bytes"]): row["rank"] for row in content["vocab"][:130_072]}
    own = tiktoken.Encoding(
        "", pat_str=content["config"]["pattern"], mergeable_ranks=ranks, special_tokens={}
    )
    wanted = [[1000 + piece for piece in own.encode_ordinary(text)] for text in texts]
    loaded = assert_ids(file, texts, wanted, tmp_path)
    assert (len(loaded), loaded("[INST]<pad></s>").input_ids) == (131_072, [1, 3, 11, 2])


def test_mistrals_sentencepiece(wheels, texts, tmp_path):
    file = wheels / "mistral_common/data/mistral_instruct_tokenizer_241114.model.v7"
    wanted = sentencepiece.SentencePieceProcessor(str(file)).encode(texts)
    assert load_tokenizer(file).encode(texts) == wanted
    assert_ids(file, texts, wanted, tmp_path)


def test_mistrals_sentencepiece_with_thai_appended(wheels, mirror, texts, tmp_path):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences(mirror, "Thai-PUD")),
        model_prefix=tmp_path / "thai",
        model_type="bpe",
        vocab_size=1000,
        minloglevel=2,
        num_threads=1,
    )
    model = ModelProto.FromString((wheels / "mistral_common/data/tokenizer.model.v1").read_bytes())
    known = {piece.piece for piece in model.pieces}
    for piece in ModelProto.FromString((tmp_path / "thai.model").read_bytes()).pieces:
        if piece.piece not in known:
            model.pieces.add(piece=piece.piece, score=0)
    file = write(tmp_path / "extended.model", model.SerializeToString())
    assert_ids(file, texts, sentencepiece.SentencePieceProcessor(str(file)).encode(texts), tmp_path / "saved")

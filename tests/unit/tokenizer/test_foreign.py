"""SentencePiece's and tiktoken's files, against those libraries."""

import base64
import json
import random
import shutil
from pathlib import Path

import pytest
import sentencepiece
import tiktoken
from huggingface_hub import hf_hub_download
from support import goodtok, write
from tiktoken_ext import openai_public
from transformers import AutoTokenizer

from goodtok.errors import InputError
from goodtok.formats.text import read_documents
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.pipeline import BYTE_OF

WORDS = [
    "the",
    "river",
    "Town",
    "1234567",
    "हिन्दी",
    "ﬁn",
    "it's",
    "IT'S",
    "<s>",
    "<x>",
    "😀",
    " ",
    "\t",
    "\n",
    "...",
]
TEXTS = [" ".join(random.Random(seed).choices(WORDS, k=8)) for seed in range(100)]


def ranks_of(tokenizer):
    entries = (entry for entry in tokenizer.entries if entry not in tokenizer.added)
    return {bytes(map(BYTE_OF.get, entry)): rank for rank, entry in enumerate(entries)}


def tiktoken_file(path, ranks, end="\n"):
    return write(
        path, "".join(f"{base64.b64encode(entry).decode()} {rank}{end}" for entry, rank in ranks.items())
    )


def tiktoken_ids(name, ranks, texts, monkeypatch):
    """goodtok splits a text as if a space came before it."""
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    pattern = openai_public.ENCODING_CONSTRUCTORS[name]()["pat_str"]
    original = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return [original.encode_ordinary(f" {text}") for text in texts]


def trained_model(paragraphs, folder, **options):
    sentencepiece.SentencePieceTrainer.train(
        input=paragraphs,
        model_prefix=folder / "own",
        minloglevel=2,
        num_threads=1,
        **{"vocab_size": 200, "hard_vocab_limit": False} | options,
    )
    return folder / "own.model"


@pytest.mark.parametrize("family", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byte_fallback": True, "vocab_size": 450, "normalization_rule_name": "identity"},
        {"add_dummy_prefix": False, "remove_extra_whitespaces": False, "user_defined_symbols": ["<x>"]},
    ],
)
def test_ids_are_those_of_sentencepiece(paragraphs, tmp_path, family, options):
    file = trained_model(paragraphs, tmp_path, model_type=family, **options)
    ours, texts = load_tokenizer(file), [*TEXTS, *paragraphs.read_text().split("\n")[:50]]
    wanted = sentencepiece.SentencePieceProcessor(str(file)).encode(
        [text and ours.lead + text for text in texts]
    )
    assert ours.encode(texts) == wanted
    ours.save(tmp_path / "saved")
    assert load_tokenizer(tmp_path / "saved").encode(texts) == wanted


@pytest.mark.parametrize("name", ["r50k_base", "cl100k_base", "o200k_base"])
def test_ids_are_those_of_tiktoken_however_the_file_was_saved(families, tmp_path, monkeypatch, name):
    ranks = ranks_of(families["byte-bpe"])
    ranks |= {entry: rank for rank, entry in enumerate([b"34", b"12", b"\n ", b" \t"], len(ranks))}
    wanted = tiktoken_ids(name, ranks, TEXTS, monkeypatch)
    assert load_tokenizer(tiktoken_file(tmp_path / f"{name}.tiktoken", ranks)).encode(TEXTS) == wanted
    file = tiktoken_file(tmp_path / "llama/tokenizer.model", ranks, "\r\n\r\n")
    write(file, "\ufeff" + file.read_bytes().decode())
    with pytest.raises(InputError, match="does not say where text is cut"):
        load_tokenizer(file.parent)
    write(file.with_name("tokenizer_config.json"), json.dumps({"pattern": name}))
    goodtok("import-tokenizer", file.parent, "--output", tmp_path / "imported")
    imported = load_tokenizer(tmp_path / "imported")
    assert imported.encode(TEXTS) == [
        [number + len(imported) - len(ranks) for number in row] for row in wanted
    ]


def test_a_damaged_file_is_named(paragraphs, families, tmp_path):
    model = trained_model(paragraphs, tmp_path)
    for data in (model.read_bytes()[:1500], b"", b"<html>"):
        with pytest.raises(InputError, match="neither a whole SentencePiece model"):
            load_tokenizer(write(model, data))
    file = tiktoken_file(tmp_path / "r50k_base.tiktoken", ranks_of(families["byte-bpe"]))
    with pytest.raises(InputError, match=r"r50k_base.tiktoken:3: expected an entry"):
        load_tokenizer(write(file, file.read_text().replace(" 2\n", "\n")))


@pytest.fixture(scope="module")
def pud(mirror):
    return [next(mirror.glob(f"parallel/UD_{name}-PUD/*.conllu")) for name in ("Hindi", "Thai", "English")]


def test_real_files_give_the_original_ids_and_t5_comes_last(hub, pud, tmp_path, monkeypatch):
    texts = [line for file in pud for line in read_documents(file)]
    ranks = ranks_of(load_tokenizer(hub("openai-community/gpt2")))
    # GPT-2's is OpenAI's r50k_base, which is recognised by its content.
    gpt2 = tiktoken_file(tmp_path / "any name", ranks)
    assert load_tokenizer(gpt2).encode(texts) == tiktoken_ids("r50k_base", ranks, texts, monkeypatch)
    hub("google-t5/t5-small")
    spiece = hf_hub_download("google-t5/t5-small", "spiece.model")
    assert load_tokenizer(Path(spiece)).encode(texts) == sentencepiece.SentencePieceProcessor(spiece).encode(
        texts
    )

    output = tmp_path / "out.json"
    goodtok("compare", *pud[:2], "--parallel", pud[2], "-t", f"T5={spiece}", "-t", gpt2, "--output", output)
    t5, other = json.loads(output.read_text()).values()
    assert t5["fertility"] < other["fertility"] and (t5["rank"], other["rank"]) == (2, 1)
    assert "cannot write most" in t5["verdict"] and "87% of the characters as unknown" in t5["verdict"]
    assert "th_pud-ud-test.conllu is written without spaces" in t5["remarks"][0]


def test_a_models_folder_keeps_the_models_own_numbering(paragraphs, tmp_path):
    file = write(tmp_path / "model/sentencepiece.bpe.model", b"")
    shutil.copyfile(trained_model(paragraphs, tmp_path), file)
    write(file.with_name("config.json"), json.dumps({"model_type": "xlm-roberta"}))
    texts = paragraphs.read_text().split("\n")[:20]
    wanted = AutoTokenizer.from_pretrained(file.parent)(texts, add_special_tokens=False).input_ids
    assert load_tokenizer(file.parent).encode(texts) == wanted

"""The files of SentencePiece, tiktoken, Mistral and transformers' classes, against those libraries."""

import base64
import json
import random
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import sentencepiece
import tiktoken
from huggingface_hub import hf_hub_download
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from support import goodtok, write
from tiktoken_ext import openai_public
from transformers import AutoTokenizer

from goodtok.errors import InputError
from goodtok.formats.text import read_documents
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.encodings import known_encodings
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


def with_pieces(file, scored):
    model = ModelProto.FromString(file.read_bytes())
    for piece, score in scored.items():
        model.pieces.add(piece=piece, score=score)
    return write(file, model.SerializeToString())


def assert_like_sentencepiece(file, texts):
    """As a file, after a study's import, and in transformers."""
    own, imported = sentencepiece.SentencePieceProcessor(str(file)), file.with_name("imported")
    ours = load_tokenizer(file)
    assert ours.encode(texts) == own.encode([text and ours.lead + text for text in texts])
    goodtok("import-tokenizer", file, "--causal", "--output", imported)
    assert load_causal_tokenizer(imported).encode_written(texts) == own.encode(texts)
    assert AutoTokenizer.from_pretrained(imported)(texts, add_special_tokens=False).input_ids == own.encode(
        texts
    )


def test_appended_pieces_merge_from_the_left(paragraphs, tmp_path):
    file = trained_model(paragraphs, tmp_path, model_type="bpe")
    ours = load_tokenizer(with_pieces(file, dict.fromkeys(["学生", "大学", "生活", *"大学生活"], 0)))
    pieces, offsets = ours.encode_with_offsets("大学生活")
    assert [ours.entries[piece] for piece in pieces] == ["▁", "大学", "生活"]
    assert offsets.tolist() == [[0, 0], [0, 2], [2, 4]]
    assert ours.encode_words(["大学生活", "", "大学生"])[1].tolist() == [3, 0, 3]
    corpus, extended = write(tmp_path / "corpus.txt", "river mill " * 9), tmp_path / "extended"
    goodtok("extend-tokenizer", corpus, "--tokenizer", file, "--add", 4, "--output", extended)
    assert load_tokenizer(extended).encode(["大学生活"]) == [pieces]


@pytest.mark.parametrize("seed", range(12))
def test_appended_and_user_defined_pieces_give_sentencepieces_ids(paragraphs, tmp_path, seed):
    chance, signs = random.Random(seed), "大学生活动"
    symbols = ["<x>", "<x>y", "①", "ＡＢ", "\t", "\n", "ﬁ", "▁▁", "…", "Hi"]
    file = trained_model(
        paragraphs,
        tmp_path,
        model_type="bpe" if seed % 3 else "unigram",
        vocab_size=400,
        user_defined_symbols=chance.sample(symbols, 6 * (seed % 4 > 0)),
        normalization_rule_name=chance.choice(["identity", "nmt_nfkc", "nmt_nfkc_cf"]),
        **{
            key: chance.random() < 0.6
            for key in ("byte_fallback", "add_dummy_prefix", "remove_extra_whitespaces")
        },
    )
    words = (
        chance.choice(["", "▁"]) + "".join(chance.choices(signs, k=chance.randint(2, 3))) for _ in range(40)
    )
    with_pieces(file, {piece: -50 * chance.random() * (seed % 2) for piece in (*signs, *words)})
    parts = [
        *symbols,
        *signs * 5,
        " ",
        "  ",
        "the",
        "<0x41>",
        "😀",
        "\r\n",
        unicodedata.normalize("NFD", "ệ한"),
    ]
    assert_like_sentencepiece(file, ["".join(chance.choices(parts, k=n % 12)) for n in range(300)])


@pytest.mark.parametrize(
    "scored",
    [
        pytest.param({"大": 0, "学": 0, "大学": -999, "学大": -999}, id="no order of merges"),
        pytest.param({"大学": 0}, id="no pieces for its characters"),
    ],
)
def test_a_model_that_no_json_describes_is_measured_but_not_imported(paragraphs, tmp_path, scored):
    file = with_pieces(trained_model(paragraphs, tmp_path, model_type="bpe"), scored)
    texts = ["大学大", "学大学", "大学大学", "学大学大"]
    wanted = sentencepiece.SentencePieceProcessor(str(file)).encode(texts)
    assert load_tokenizer(file).encode(texts) == wanted
    text, output = write(tmp_path / "text.txt", "\n".join(texts)), tmp_path / "out.json"
    goodtok("compare", text, "-t", f"own={file}", "--output", output)
    assert json.loads(output.read_text())["own"]["fertility"] == sum(map(len, wanted)) / len(texts)
    for options in ([], ["--causal"]):
        with pytest.raises(InputError, match=r"own\.model can be measured and compared, but not saved"):
            goodtok("import-tokenizer", file, *options, "--output", tmp_path / "imported")
    assert not (tmp_path / "imported").exists()


def byte_level_folder(folder, files):
    entries = [
        *BYTE_OF,
        "ka",
        "to",
        "Ġka",
        "-to",
        "12",
        "123",
        "Ã©",
        "<s>",
        "</s>",
        "<unk>",
        "<pad>",
        "<mask>",
    ]
    write(
        folder / "vocab.json", json.dumps({entry: n for n, entry in enumerate([*entries, "<|endoftext|>"])})
    )
    write(folder / "merges.txt", "#version: 0.2\nk a\nt o\nĠ ka\n- to\n1 2\n12 3\nÃ ©\n")
    for name, content in files.items():
        write(folder / name, json.dumps(content))
    return folder


@pytest.mark.parametrize(
    ("config", "model"),
    [
        ({"tokenizer_class": "Qwen2Tokenizer"}, None),
        ({}, "qwen2"),
        ({"tokenizer_class": "GPT2Tokenizer"}, "qwen2"),
        ({"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}, "gpt2"),
        ({"tokenizer_class": "GPT2Tokenizer", "pad_token": "[PAD]"}, None),
        ({"tokenizer_class": "GPTNeoXTokenizerFast"}, None),
        ({}, "roberta"),
    ],
)
def test_vocab_and_merges_follow_the_folders_class(tmp_path, config, model):
    files = {"tokenizer_config.json": config, "added_tokens.json": {"covid": 269}}
    folder = byte_level_folder(
        tmp_path / "given", files | ({"config.json": {"model_type": model}} if model else {})
    )
    own, texts = AutoTokenizer.from_pretrained(folder), ["ka-to ka-to ka", "1234 cafe\u0301 covid\n\n  Ka"]
    goodtok("import-tokenizer", folder, "--causal", "--output", tmp_path / "imported")
    for path in (folder, folder / "vocab.json", tmp_path / "imported"):
        ours = load_causal_tokenizer(path)
        assert ours.encode_written(texts) == own(texts, add_special_tokens=False).input_ids
        assert ours.ids == own.get_vocab()


def test_vocab_and_merges_that_cannot_be_followed_are_refused(tmp_path):
    for named in ("CTRLTokenizer", "HomeMadeTokenizer"):
        with pytest.raises(InputError, match=named):
            load_tokenizer(
                byte_level_folder(tmp_path / named, {"tokenizer_config.json": {"tokenizer_class": named}})
            )
    merges = write(byte_level_folder(tmp_path / "plain", {}) / "merges.txt", "\ufeffk a\r\n\r\nk u\r\n")
    with pytest.raises(InputError, match=r"merges\.txt:3: expected two entries"):
        load_tokenizer(merges.parent)
    merges.unlink()
    with pytest.raises(InputError, match=r"needs a merges\.txt"):
        load_tokenizer(merges.parent)


def tekken_file(path, ranks, special):
    rows = [{"rank": rank, "token_bytes": base64.b64encode(entry).decode()} for entry, rank in ranks.items()]
    config = {"pattern": r" ?\S+|\s", "default_vocab_size": len(rows), "default_num_special_tokens": 30}
    listed = [{"rank": rank, "token_str": name} for rank, name in enumerate(special)]
    return write(path, json.dumps({"config": config, "vocab": rows, "special_tokens": listed}))


def test_a_tekken_file_in_a_folder_and_on_the_hub(families, tmp_path, server, monkeypatch):
    ranks = ranks_of(families["byte-bpe"])
    folder = tekken_file(tmp_path / "given/tekken.json", ranks, ["<unk>", "<s>", "</s>", "[THINK]"]).parent
    used = {entry: rank for entry, rank in ranks.items() if rank < len(ranks) - 30}
    own = tiktoken.Encoding("tekken", pat_str=r" ?\S+|\s", mergeable_ranks=used, special_tokens={})
    ours = load_causal_tokenizer(folder)
    assert ours.encode_written(TEXTS) == [[30 + n for n in own.encode_ordinary(text)] for text in TEXTS]
    assert (ours.bos, ours.eos, ours.entries[3:5], len(ours)) == (
        1,
        2,
        ["[THINK]", "<SPECIAL_4>"],
        len(ranks),
    )

    server.publish_model("lab/tekken", "a" * 40, folder)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    others = [byte_level_folder(tmp_path / "roberta", {"config.json": {"model_type": "roberta"}})]
    others.append(tiktoken_file(tmp_path / "qwen/qwen.tiktoken", ranks).parent)
    program = (
        "import sys; from goodtok.sources.named import tokenizer_path as find;"
        "from goodtok.tokenizer.loading import load_tokenizer as load;"
        "print(*(len(load(find(name))) for name in sys.argv[1:]), 'transformers' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, "lab/tekken", *others], text=True)
    assert printed.split() == [str(len(ranks)), "269", str(len(ranks)), "False"]


def test_a_tiktoken_file_takes_the_special_tokens_of_its_config(families, tmp_path):
    ranks = ranks_of(families["byte-bpe"])
    listed = {len(ranks) + n: {"content": name, "special": True} for n, name in ((0, "[BOS]"), (2, "[EOS]"))}
    config = {"pattern": "Qwen", "added_tokens_decoder": listed, "bos_token": "[BOS]", "eos_token": "[EOS]"}
    write(tmp_path / "tokenizer_config.json", json.dumps(config))
    ours = load_causal_tokenizer(tiktoken_file(tmp_path / "tiktoken.model", ranks).parent)
    assert [ours.bos, ours.eos] == list(listed)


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


def test_a_causal_model_takes_the_bounds_that_the_file_names(paragraphs, tmp_path):
    ours = load_causal_tokenizer(trained_model(paragraphs, tmp_path, bos_piece="[BOS]", eos_piece="[EOS]"))
    assert (ours.bos, ours.eos) == (1, 2)


@pytest.mark.parametrize("name", ["r50k_base", "p50k_base", "cl100k_base", "o200k_base"])
def test_openais_encodings_are_as_tiktoken_describes_them(monkeypatch, name):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: expected_hash)
    theirs, ours = openai_public.ENCODING_CONSTRUCTORS[name](), known_encodings()[name]
    assert (ours.pattern, ours.checksum) == (theirs["pat_str"], theirs["mergeable_ranks"])
    assert [(token, number) for number, token in ours.special.items()] == [*theirs["special_tokens"].items()]

"""A tokenizer's folder gives transformers' ids, and a tokenizer that loses text is named with the cause."""

import json
import re
import unicodedata

import pytest
import tokenizers
from support import goodtok, write
from tokenizers.normalizers import NFKC, BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer, Whitespace, WhitespaceSplit
from transformers import AutoTokenizer

from goodtok.errors import InputError
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS

WORDS = "Hello hello world café cafe Café ##s 中 ##文 文 , co ##vid covid fi - a <unk>"
ENTRIES = [*SPECIAL_TOKENS, *WORDS.split()]
TEXTS = ["Hello worlds, Café café", "中文 covid19 ﬁ a-a", "cafe\u0301 COVID19 newword"]
CASED = {"tokenizer_class": "BertTokenizer", "do_lower_case": False}
GENERIC = {"tokenizer_class": "PreTrainedTokenizerFast"}
ADDED = {"content": "covid19", "normalized": True} | dict.fromkeys(("special", "lstrip", "rstrip"), False)


def described(normalizer, splitter=None, entries=ENTRIES, added=()):
    model = tokenizers.models.WordPiece({entry: n for n, entry in enumerate(entries)}, unk_token="[UNK]")
    pipeline = tokenizers.Tokenizer(model)
    pipeline.normalizer, pipeline.pre_tokenizer = normalizer, splitter or BertPreTokenizer()
    pipeline.add_special_tokens(list(SPECIAL_TOKENS))
    pipeline.add_tokens(list(added))
    return {"tokenizer.json": json.loads(pipeline.to_str())}


@pytest.mark.parametrize(
    ("config", "files"),
    [
        (GENERIC, described(NFKC(), WhitespaceSplit())),
        (GENERIC, described(BertNormalizer(lowercase=True, strip_accents=False))),
        (CASED, described(NFKC(), WhitespaceSplit())),
        (CASED, described(BertNormalizer(lowercase=True)) | {"vocab.txt": None}),
        (CASED, described(BertNormalizer(lowercase=False), entries=ENTRIES[:5] + ENTRIES[:4:-1])),
        (CASED, described(BertNormalizer(lowercase=False), added=["covid"])),
        (CASED, {"added_tokens.json": {"newword": len(ENTRIES)}}),
        (CASED | {"do_lower_case": True, "added_tokens_decoder": {len(ENTRIES): ADDED}}, {}),
        (CASED | {"unk_token": "<unk>"}, {}),
    ],
    ids=range(9),
)
def test_a_folder_gives_the_ids_of_transformers(tmp_path, config, files):
    folder = tmp_path / "given"
    for name, content in ({"vocab.txt": "\n".join(ENTRIES), "tokenizer_config.json": config} | files).items():
        if content:
            write(folder / name, content if isinstance(content, str) else json.dumps(content))
    wanted = AutoTokenizer.from_pretrained(folder)(TEXTS, add_special_tokens=False)["input_ids"]
    goodtok("import-tokenizer", folder, "--output", tmp_path / "imported")
    assert (
        load_tokenizer(folder).encode(TEXTS) == load_tokenizer(tmp_path / "imported").encode(TEXTS) == wanted
    )


def treebank(path, *sentences):
    rows = (
        "".join(f"{n}\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n" for n, word in enumerate(s, 1)) for s in sentences
    )
    return write(path, "\n".join(rows) + "\n")


def measure(tmp_path, entries, words, *options):
    vocabulary = write(tmp_path / "vocab.txt", "\n".join([*SPECIAL_TOKENS, *entries]))
    return json.loads(
        goodtok("measure", "--tokenizer", vocabulary, treebank(tmp_path / "t.conllu", words), *options)
    )


@pytest.mark.parametrize(
    ("entries", "words", "cause"),
    [
        (["Öykü", "çay"], [unicodedata.normalize("NFD", word) for word in ("Öykü", "çay")], "NFD"),
        (["Ada", "cat"], ["Cat", "Ada"], "seems to be lowercase"),
        (["Ada"], ["Ada", "தமிழ்"], "does not cover this text, such as தமிழ்"),
        (["ह"], ["है"], "drops letters or marks"),
    ],
)
def test_the_cause_of_a_loss_is_named(tmp_path, caplog, entries, words, cause):
    warnings = measure(tmp_path, entries, words)["warnings"]
    assert re.search(cause, " ".join(warnings)) and f"vocab.txt {warnings[0]}" in caplog.text


MARKED = ["हिंदी", "है", "학교", "がっこう", "güzel", "น้ำ"]


@pytest.mark.parametrize("word", MARKED)
@pytest.mark.parametrize("config", [None, {"tokenizer_class": "BertTokenizer"}])
def test_a_vocabulary_that_is_guessed_to_be_uncased_keeps_its_marks(tmp_path, word, config):
    write(tmp_path / "given/vocab.txt", "\n".join([*SPECIAL_TOKENS, word, "cat"]))
    if config:
        write(tmp_path / "given/tokenizer_config.json", json.dumps(config))
    goodtok("import-tokenizer", tmp_path / "given", "--output", tmp_path / "imported")
    text = f"{word.upper()} Cat"
    for name in ("given", "given/vocab.txt", "imported"):
        assert load_tokenizer(tmp_path / name).encode([text]) == [[5, 6]]
    assert AutoTokenizer.from_pretrained(tmp_path / "imported").tokenize(text) == [word, "cat"]


def test_marks_are_stripped_if_no_entry_has_them_or_the_config_says_so(tmp_path):
    assert measure(tmp_path, ["cafe", "ा"], ["Café"])["unknown"] == 0
    write(tmp_path / "tokenizer_config.json", json.dumps({"do_lower_case": True}))
    found = measure(tmp_path, MARKED, MARKED)
    assert found["unknown"] == 1 and '"strip_accents": false' in found["warnings"][0]


def test_lowercasing_is_blamed_for_the_turkish_i(tmp_path):
    write(tmp_path / "tokenizer_config.json", json.dumps({"do_lower_case": True, "strip_accents": False}))
    found = measure(tmp_path, ["ışık", "izmir"], ["IŞIK", "İzmir", "ışık", "izmir"])
    assert found["unknown"] == 0.5 and "lowercased as Turkish" in found["warnings"][0]


def test_a_tokenizer_that_fits_gets_no_warning(tmp_path):
    found = measure(tmp_path, ["हिंदी", "학교"], ["हिंदी", "학교"], "--cased")
    assert (found["unknown"], found["warnings"], found["remarks"]) == (0, [], [])


def test_dropped_characters_count_as_unknown(tmp_path):
    entries, merges = (
        ["<unk>", *"abcdt", "ab", "abc", "cat", "ca"],
        [("a", "b"), ("ab", "c"), ("c", "a"), ("ca", "t")],
    )
    for name, unknown in (("without", None), ("with", "<unk>")):
        model = tokenizers.models.BPE(
            {entry: n for n, entry in enumerate(entries)}, merges, unk_token=unknown
        )
        (pipeline := tokenizers.Tokenizer(model)).pre_tokenizer = Whitespace()
        pipeline.save(str(tmp_path / f"{name}.json"))
    given = [part for name in ("without", "with") for part in ("-t", f"{name}={tmp_path}/{name}.json")]
    command = ["compare", write(tmp_path / "text.txt", "cat scatter zoo abc"), *given]
    goodtok(*command, "--output", tmp_path / "found.json")
    found = json.loads((tmp_path / "found.json").read_text())
    assert [(row["words"], row["unknown"]) for row in found.values()] == [(4, 0.5)] * 2
    assert "without has no unknown token, so it silently drops characters from 50.0%" in goodtok(*command)


def test_forms_with_a_space_are_whole_except_in_the_papers_figures(tmp_path):
    words = ["Hà Nội", "sinh viên", "đại học"]
    syllables = " ".join(words).split()
    found = measure(tmp_path, syllables, words)
    assert (found["fertility"], found["continued"], found["remarks"]) == (2, 1, [])
    compared = ["compare", tmp_path / "t.conllu", "-t", f"own={tmp_path}/vocab.txt"]
    goodtok(*compared, "--output", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["own"]["fertility"] == 2
    found = measure(tmp_path, syllables, words, "--as-in-paper")
    assert (found["fertility"], found["forms_with_spaces"]) == (1, 3)
    assert "3 of 3 forms hold a space" in found["remarks"][0]


def test_a_treebank_without_its_text_is_named(tmp_path, checkpoint, caplog):
    real, blank = treebank(tmp_path / "real.conllu", ["a"]), treebank(tmp_path / "blank.conllu", ["_"] * 5)
    for command in (
        ["measure", "--tokenizer", checkpoint, real],
        ["compare", "-t", checkpoint],
        ["convert", "--task", "pos"],
    ):
        with pytest.raises(InputError, match=r"blank\.conllu:1: this treebank is shipped without its text"):
            goodtok(*command, blank)
    goodtok("convert", "--task", "pos", treebank(tmp_path / "part.conllu", ["a"], ["b", "_"], ["_", "_"]))
    assert "part.conllu:6: 1 of 3 sentences are shipped without their text" in caplog.text

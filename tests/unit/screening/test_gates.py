"""A planted fault of each gate's kind is caught, and sound entries pass."""

import json

import pytest
import tokenizers
from support.mixtures import documents

from goodtok.screening import gates
from goodtok.screening.patterns import CHANGES, Cuts
from goodtok.screening.vocabularies import BPE, Words, train
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.families import character_pipeline
from goodtok.tokenizer.health import tally
from goodtok.tokenizer.repeats import Documents

SPECIAL = ["<|endoftext|>", "<|pad|>"]
TEXT, HELDOUT = documents("latin", 400), documents("latin", 400, seed=1)


def designed(text=TEXT, pattern=None, size=500):
    return train(BPE, Words({"a": text}, pattern or Cuts().pattern), size, SPECIAL).tokenizer(size)


def failed(tokenizer):
    return set(gates.faults_of(tokenizer, [tally(tokenizer, Documents(HELDOUT))])[0])


@pytest.fixture(scope="module")
def sound():
    return designed()


def with_entry(tokenizer, text):
    """Merged byte by byte, and before any other merge."""
    (signs, _), *_ = tokenizers.pre_tokenizers.ByteLevel(False, use_regex=False).pre_tokenize_str(text)
    merges = [[signs[:end], signs[end]] for end in range(1, len(signs))]
    entries = dict.fromkeys([*tokenizer.entries, *map("".join, merges)])
    model = {"vocab": {entry: n for n, entry in enumerate(entries)}, "merges": merges + tokenizer.merges}
    return CausalTokenizer(tokenizer.spec | {"model": tokenizer.model | model}, tokenizer.stated)


def test_each_gate_catches_its_fault(sound):
    assert failed(sound) == set()
    lowercasing = sound.spec | {"normalizer": {"type": "Lowercase"}}
    assert gates.LOSSLESS in failed(CausalTokenizer(lowercasing, sound.stated))
    assert failed(sound.with_appended(["zzq"])) == {gates.UNREACHABLE}
    assert failed(designed(documents("cyrillic", 400))) == {gates.UNUSED}
    assert failed(with_entry(sound, "\ufffd")) == {gates.JUNK}
    assert failed(with_entry(sound, "QxWzQyWxQzWy")) == {gates.MEMORISED}
    assert failed(designed(pattern=r" ?\p{L}+|[^\s\p{L}]+[\r\n]*|\s+")) == {gates.FUSED}


@pytest.mark.parametrize(
    ("gate", "entries"),
    [
        (gates.JUNK, ["cafÃ©", "â€™", "ÃÂÃÂÃÂÃÂ", "\0\0", "a\ufffd", " aaaaa", "\ue000x"]),
        (
            gates.MEMORISED,
            ["jo@ex", "https://ex", "www.ex", "55512", "10.0.0", "x" + "abc" * 9, "中国福利彩票天天中彩票"],
        ),
        (gates.FUSED, [":\n", ")\r\n", "\n#", "。\n"]),
        (None, ["\n    ", " " * 40, "-" * 64, " #" + "=" * 40, " 2024", " internationalization", "É»", "’s"]),
        (
            None,
            ["getElementById", " человеческого", "นายกรัฐมนตรี", "中华人民共和国", "://", "\0", "Ã", " não"],
        ),
    ],
)
def test_what_an_entrys_text_shows(gate, entries):
    assert {entry: gates.flaw_of(entry.encode()) for entry in entries} == dict.fromkeys(entries, gate)


def test_what_a_corpus_repeats_is_not_memorised():
    planted = ["ada.lovelace@example.org", "XkQpZrLmVtBnWsJdHgFc", "cafÃ©", "\ufffd\ufffd\ufffd"]
    text = [f"{document} {' '.join(planted)}" for document in TEXT]
    for pattern in (Cuts().pattern, r" ?\S+|\s+"):
        tokenizer = designed(text, pattern)
        spelt = [entry.decode(errors="ignore") for entry in tokenizer.spelling]
        assert len(tokenizer) == 500 and not any(fault in entry for entry in spelt for fault in planted)
        assert failed(tokenizer) <= {gates.UNUSED}


def test_each_choice_of_the_pattern_changes_what_it_names():
    def cut(text, **change):
        splitter = character_pipeline(Cuts(**change).pattern).pre_tokenizer
        return "|".join(part for part, _ in splitter.pre_tokenize_str(text))

    text = "f(x):\n    12345 ที่GPT"
    assert cut(text) == "f|(x|):|\n   | 123|45| ที่GPT"
    assert {json.dumps(change): cut(text, **change) for change in CHANGES} == {
        '{"sign_opens_word": false}': "f|(|x|):|\n   | 123|45| ที่GPT",
        '{"indentation_joins": false}': "f|(x|):|\n|   | 123|45| ที่GPT",
        '{"marks_join": false}': "f|(x|):|\n   | 123|45| ท|ี่|GPT",
        '{"unspaced_apart": true}': "f|(x|):|\n   | 123|45| ที่|GPT",
        '{"digits": 1}': "f|(x|):|\n   | |1|2|3|4|5| ที่GPT",
        '{"digits": 2}': "f|(x|):|\n   | 12|34|5| ที่GPT",
        '{"digits": 4}': "f|(x|):|\n   | 1234|5| ที่GPT",
    }

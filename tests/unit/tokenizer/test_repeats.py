"""Cutting each distinct span once gives the library's ids, or is not done."""

import json
import random

import numpy as np
import pytest
import tokenizers
from tokenizers import Regex, models, normalizers, pre_tokenizers, trainers

from goodtok.screening.patterns import CHANGES, Cuts
from goodtok.tokenizer import repeats
from goodtok.tokenizer.counting import BEFORE_SPACE
from goodtok.tokenizer.health import check_health
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.locality import parts_at_spaces
from goodtok.tokenizer.pipeline import Pipeline
from goodtok.tokenizer.repeats import Documents
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

PARTS = [
    *"ab  \n\t.'1é\u0301\u00a0\u2003\u3000\u0085\u200b´字ก่Σ😀à…",
    "the",
    " the",
    "'s",
    "\r\n",
    "   ",
    "12345",
]
LLAMA = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)


def texts(seed, count=300):
    draw = random.Random(seed)
    return ["".join(draw.choices(PARTS, k=draw.randrange(25))) for _ in range(count)]


def split(pattern):
    steps = [
        pre_tokenizers.Split(Regex(pattern), "isolated"),
        pre_tokenizers.ByteLevel(False, use_regex=False),
    ]
    return pre_tokenizers.Sequence(steps)


def trained(splitter, normalizer=None, added=()):
    plain = tokenizers.Tokenizer(models.BPE())
    plain.pre_tokenizer, plain.normalizer = splitter, normalizer
    plain.train_from_iterator(texts(0), trainers.BpeTrainer(vocab_size=400, show_progress=False))
    plain.add_tokens(list(added))
    return plain


def ids_of(tokenizer, documents):
    (_, series), ids, sizes = Documents(documents).encoded(tokenizer.as_written())
    each = np.split(ids, sizes.cumsum()[:-1])
    spans = np.split(series.running, series.bounds[1:-1])
    return [[int(piece) for span in own for piece in each[span]] for own in spans]


CASES = {
    "gpt2": (True, pre_tokenizers.ByteLevel(add_prefix_space=False)),
    "roberta": (True, pre_tokenizers.ByteLevel(add_prefix_space=True)),
    "llama": (True, split(LLAMA)),
    "qwen": (True, split(LLAMA), normalizers.NFC()),
    "neox": (True, pre_tokenizers.ByteLevel(add_prefix_space=False), normalizers.NFC(), ["  ", "   "]),
    "bert": (True, pre_tokenizers.BertPreTokenizer(), normalizers.BertNormalizer()),
    **{f"own {change}": (True, split(Cuts(**change).pattern)) for change in CHANGES},
    "phrases": (False, split(r"\p{L}+(?: \p{L}+)?|.")),
    "trailing spaces": (False, split(r"\S+ ?|\s")),
    "looks behind": (False, split(r"(?<=the) \S+|.")),
    "anchored": (False, split(r"^ \S+|.")),
    "no splitter": (False, None),
    "sentencepiece": (False, pre_tokenizers.Metaspace(), normalizers.Replace(Regex(" {2,}"), " ")),
    "prepends": (False, pre_tokenizers.ByteLevel(add_prefix_space=False), normalizers.Prepend("a")),
    "added phrase": (False, pre_tokenizers.ByteLevel(add_prefix_space=False), None, ["a the"]),
    "eats spaces": (False, pre_tokenizers.ByteLevel(), None, [tokenizers.AddedToken("'s", rstrip=True)]),
}


@pytest.mark.parametrize("case", CASES)
def test_ids_are_the_librarys(case):
    is_fast, *parts = CASES[case]
    tokenizer = Pipeline(json.loads((plain := trained(*parts)).to_str()), {})
    assert parts_at_spaces(tokenizer) == is_fast
    for documents in (texts(1), ["a\0 b", *texts(2, 5)]):
        assert ids_of(tokenizer, documents) == [one.ids for one in plain.encode_batch(documents)]


@pytest.mark.parametrize("name", ["openai-community/gpt2", "google-bert/bert-base-multilingual-cased"])
def test_real_tokenizers_take_the_quick_way(hub, name):
    tokenizer = load_tokenizer(hub(name))
    assert parts_at_spaces(tokenizer)
    assert ids_of(tokenizer, texts(3)) == tokenizer.as_written().encode(texts(3))


def test_spans_are_whole_and_end_only_where_a_word_does():
    distinct, series = Documents(documents := texts(4)).spaced
    assert len(set(distinct)) == len(distinct)
    for text, own in zip(documents, np.split(series.running, series.bounds[1:-1]), strict=True):
        spans = [distinct[number] for number in own]
        assert "".join(spans) == text
        ends = set(np.cumsum([len(span) for span in spans[:-1]]).tolist())
        assert ends <= {place.start() for place in BEFORE_SPACE.finditer(text)}
    assert Documents(["to be or not to be"]).spaced.distinct == ["to", " be", " or", " not", " to"]


def small_bert(lowercase):
    entries = ["a", "b", "the", "##a", "##b", "##the", ".", "'", "s", "字", "1", "##1", "à"]
    return WordPiece([*SPECIAL_TOKENS, *entries], {"do_lower_case": lowercase})


@pytest.mark.parametrize("case", ["cased", "uncased", "roberta", "qwen", "bert"])
def test_losses_are_those_of_whole_documents(case, monkeypatch):
    if case in CASES:
        tokenizer = Pipeline(json.loads(trained(*CASES[case][1:]).to_str()), {})
    else:
        tokenizer = small_bert(case == "uncased")
    quick = check_health(tokenizer, documents := texts(5, 1000))
    monkeypatch.setattr(repeats, "parts_at_spaces", lambda _: False)
    np.testing.assert_equal(quick._asdict(), check_health(tokenizer, documents)._asdict())


def test_berts_rules_leave_every_letter_alone():
    letters = [sign for sign in map(chr, range(0x32000)) if sign.isalpha()]
    words, tokenizer = (
        [f"a{sign}b" for sign in letters] + ["", " ab", "##a", "a" * 101, "a b"],
        small_bert(False),
    )
    pieces, sizes = tokenizer.encode_words(words)
    plain = tokenizer.encode(words)
    assert pieces.tolist() == [piece for own in plain for piece in own] and sizes.tolist() == list(
        map(len, plain)
    )

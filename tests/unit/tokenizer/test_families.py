"""WordPiece, BPE, byte-level BPE and Unigram, against transformers' tokenizers on running text."""

import json
import random
from itertools import chain
from typing import get_args

import numpy as np
import pytest
import tokenizers
from support import goodtok, write
from transformers import AutoTokenizer

from goodtok.config.catalog import TokenizerTraining
from goodtok.config.recipes import Finetuning, Pretraining
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.tasks.heads.windows import best_candidate, question_windows
from goodtok.tasks.heads.words import sentence_items
from goodtok.tasks.records import Question, Sentence
from goodtok.tokenizer.families import FAMILIES, train_tokenizer
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.measure import measure
from goodtok.tokenizer.pipeline import BYTE_OF, Pipeline
from goodtok.tokenizer.prune import prune, shrink
from goodtok.tokenizer.transfer import sources_of
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.masking import NOT_CHOSEN, Masker

TRAINED = ["wordpiece", "bpe", "byte-bpe", "unigram"]
ROBERTA, XLMR = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
ODD_WORDS = ["\u200b", "台北", "naïve", "e\u0301", "😀", "...", "1,250", "İSTANBUL", "ﬁn", "it's", "x" * 40]
RECIPE = Finetuning(learning_rate=1, batch=1, length=48, epochs=1, stride=8, question_length=4)


@pytest.fixture(scope="module", params=[*TRAINED, ROBERTA, XLMR])
def twins(request, families, tmp_path_factory):
    """Our tokenizer, and transformers' reading of the same files."""
    if request.param in families:
        families[request.param].save(folder := tmp_path_factory.mktemp("saved"))
        return load_tokenizer(folder), AutoTokenizer.from_pretrained(folder)
    folder = request.getfixturevalue("hub")(request.param)
    return load_tokenizer(folder), tokenizers_own(folder)


def tokenizers_own(folder):
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))


@pytest.fixture(scope="module")
def known_words(paragraphs):
    return paragraphs.read_text().split()


def random_words(draw, known, odd=ODD_WORDS):
    return [draw.choice(odd if draw.random() < 0.2 else known) for _ in range(draw.randint(1, 30))]


def running(plain, words):
    return plain(" " + " ".join(words), add_special_tokens=False).input_ids


def test_words_are_split_as_in_running_text(twins, known_words):
    (ours, plain), draw = twins, random.Random(0)
    for _ in range(40):
        words = random_words(draw, known_words, ODD_WORDS[1:])
        pieces, sizes = ours.encode_words(words)
        assert pieces.tolist() == running(plain, words) == ours.encode([" ".join(words)])[0]
        assert sizes.tolist() == [len(running(plain, [word])) for word in words]
        assert measure(ours, [words])["fertility"] == len(pieces) / len(words)


def test_every_word_has_its_own_pieces_in_some_window(twins, known_words):
    (ours, plain), draw = twins, random.Random(1)
    for _ in range(40):
        words, length = random_words(draw, known_words), draw.randint(8, 40)
        (item,) = sentence_items([Sentence(id="1", words=words)], ours, length)
        row = list(chain.from_iterable(item.sequences))
        wanted = [running(plain, [word])[: length - 2] or [ours.unknown] for word in words]
        assert [row[start:end] for start, end in item.spans] == wanted
        assert all((len(w) <= length, w[0], w[-1]) == (True, ours.cls, ours.sep) for w in item.sequences)


def decoded_gold(tokenizer, context, start, text):
    question = Question(id="1", question="a", context=context, answers=[{"text": text, "start": start}])
    for window in question_windows([question], tokenizer, RECIPE):
        if window.target != (0, 0) and window.may_start[window.target[0] - window.second_segment]:
            logits = np.zeros((window.tokens, 2))
            logits[window.target, [0, 1]] = 1
            _, first, last = best_candidate(window, logits, 1000)
            return context[first:last], window.sequences[0][window.target[0] : window.target[1] + 1]


def test_an_answer_of_whole_words_comes_back_exactly(twins, known_words):
    (ours, _), draw = twins, random.Random(2)
    for _ in range(60):
        before, after = (
            "".join(w + draw.choice([" ", "  ", "\n"]) for w in random_words(draw, known_words)) for _ in "ab"
        )
        before, answer = (
            before * draw.randint(0, 1),
            draw.choice([*known_words[:300], *["naïve", "台北"] * 40]),
        )
        assert decoded_gold(ours, f"{before}{answer} {after}", len(before), answer)[0] == answer


@pytest.mark.parametrize(
    ("name", "marked"), [("google-bert/bert-base-multilingual-cased", ["台", "北"]), (XLMR, ["台北"])]
)
def test_a_chinese_answer_is_marked_exactly(hub, name, marked):
    tokenizer = load_tokenizer(hub(name))
    text, pieces = decoded_gold(tokenizer, "他在1998年搬到台北居住。", 9, "台北")
    assert (text, [tokenizer.entries[piece] for piece in pieces]) == ("台北", marked)


def test_a_question_and_its_context_are_joined_as_the_tokenizer_joins_them(twins):
    ours, plain = twins
    question = Question(id="1", question="a", context="the town", answers=[{"text": "the", "start": 0}])
    (window,) = question_windows([question], ours, RECIPE)
    assert window.sequences[0] == plain(" a", " the town").input_ids


def test_whole_word_masking_takes_whole_words(twins, known_words):
    (ours, _), draw = twins, random.Random(3)
    recipe = Pretraining(
        learning_rate=1, batch=1, phases=[{"steps": 1, "length": 8}], trains="everything", whole_words=True
    )
    block, sizes = ours.encode_words(draw.choices([word for word in known_words if word.isalpha()], k=300))
    chosen = Masker(ours, recipe).mask(block[None], np.random.default_rng(0)).labels[0, 1:-1] != NOT_CHOSEN
    words = np.split(chosen, sizes.cumsum()[:-1])
    assert all(word.all() or not word.any() for word in words)
    assert chosen.sum() == pytest.approx(0.15 * len(block), abs=2)


def test_a_special_tokens_name_is_plain_text(twins):
    ours, _ = twins
    names = [ours.entries[piece] for piece in ours.special_ids]
    found = {*ours.encode([" ".join(names)])[0], *ours.encode_words(names)[0]}
    assert found and not found & {ours.pad, ours.cls, ours.sep, ours.mask}


def spelt(tokenizer, text):
    return [tokenizer.entries[piece] for piece in tokenizer.encode([text])[0]]


def test_pruning_changes_no_split_of_its_corpus(twins, known_words, tmp_path):
    (ours, _), text = twins, " ".join(known_words[:40])
    prune(ours, line_batches([write(tmp_path / "text", text)])).save(tmp_path)
    pruned, plain = load_tokenizer(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    assert len(pruned) < len(ours) and spelt(pruned, text) == spelt(ours, text)
    assert plain(" " + text).input_ids == [pruned.cls, *pruned.encode([text])[0], pruned.sep]
    assert pruned.separators == ours.separators and pruned.encode(["😀"])[0]


def test_shrinking_reaches_the_size_and_keeps_every_word_known(twins, paragraphs):
    ours, _ = twins
    size, text = 300 if ours.byte_entries() else 130, " ".join(paragraphs.read_text().split())
    small = shrink(ours, line_batches([paragraphs]), size)
    assert len(small) == size
    assert small.encode([text])[0].count(small.unknown) <= ours.encode([text])[0].count(ours.unknown)


@pytest.mark.parametrize("family", TRAINED)
def test_training_gives_the_same_tokenizer_every_time(families, paragraphs, tmp_path, family):
    first = families[family]
    first.save(tmp_path / "first")
    size = {"byte-bpe": 400, "unigram": 150}.get(family, 200)
    train_tokenizer(line_batches([paragraphs]), TokenizerTraining(size=size, family=family)).save(
        tmp_path / "again"
    )
    assert len(first) == size
    assert all(
        file.read_bytes() == (tmp_path / "again" / file.name).read_bytes()
        for file in (tmp_path / "first").iterdir()
    )


def test_a_tokenizer_loads_from_any_of_its_files(families, tmp_path):
    text = "The town's naïve river"
    for family, name in (("wordpiece", "vocab.txt"), ("unigram", "tokenizer.json")):
        families[family].save(tmp_path / family)
        bare = write(
            tmp_path / f"my {name}",
            b"\xef\xbb\xbf" + (tmp_path / family / name).read_bytes().replace(b"\n", b"\r\n"),
        )
        assert spelt(load_tokenizer(bare), text) == spelt(families[family], text)
    (tmp_path / "old").mkdir()
    tokenizers.Tokenizer.from_str(json.dumps(families["byte-bpe"].spec)).model.save(str(tmp_path / "old"))
    assert spelt(load_tokenizer(tmp_path / "old"), text) == spelt(families["byte-bpe"], text)
    assert set(BYTE_OF) == set(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    with pytest.raises(InputError, match="describes no tokenizer"):
        load_tokenizer(write(tmp_path / "config.json", "{}"))


def test_importing_adds_the_special_tokens_that_a_masked_lm_needs(families, tmp_path):
    whole = families["byte-bpe"]
    whole.with_entries(whole.entries[5:]).save(tmp_path / "bare")
    goodtok("import-tokenizer", tmp_path / "bare", "--output", tmp_path / "ready")
    ready = load_tokenizer(tmp_path / "ready")
    assert ready.special_ids == [0, 1, 2, 3, 4] and spelt(ready, "the town") == spelt(whole, "the town")


@pytest.mark.parametrize(
    "steps",
    [
        {
            "normalizer": {
                "type": "Sequence",
                "normalizers": [
                    {"type": "Prepend", "prepend": "▁"},
                    {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
                ],
            }
        },
        {
            "pre_tokenizer": {
                "type": "Metaspace",
                "replacement": "▁",
                "prepend_scheme": "first",
                "split": False,
            }
        },
        {
            "pre_tokenizer": {
                "type": "Metaspace",
                "replacement": "▁",
                "prepend_scheme": "never",
                "split": True,
            }
        },
    ],
)
def test_each_way_of_marking_spaces_gives_a_word_one_mark(families, steps):
    base, words = families["bpe"], ["the", "town", "river"]
    other = Pipeline(base.spec | {"normalizer": None, "pre_tokenizer": None} | steps, {})
    assert (
        other.encode_words(words)[0].tolist()
        == other.encode([" ".join(words)])[0]
        == base.encode_words(words)[0].tolist()
    )


def test_embeddings_come_from_the_same_text_in_any_notation():
    old = WordPiece([*SPECIAL_TOKENS, "talo", "##ssa", "ssa", "##kin", "kin"], {"do_lower_case": False})
    entries = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁talo", "ssa", "▁talossa", "ssakin", "▁xyz"]
    model = {"type": "Unigram", "unk_id": 3, "vocab": [[entry, -1.0] for entry in entries]}
    new, special = Pipeline({"model": model}, {}), [[2], [0], [3], [1], [4]]
    assert sources_of(new, old, average=False) == [*special, [5], [6], [], [], []]
    assert sources_of(new, old, average=True) == [*special, [5], [6], [5, 6], [6, 8], []]


def test_punctuation_and_chinese_characters_match_across_families():
    bert = WordPiece([*SPECIAL_TOKENS, ",", "##,", "台", "##台", "北"], {"do_lower_case": False})
    entries = ["<pad>", "<unk>", "<s>", "</s>", "<mask>", "▁", ",", "台", "▁台", "台北"]
    unigram = Pipeline({"model": {"type": "Unigram", "unk_id": 1, "vocab": [[e, -1.0] for e in entries]}}, {})
    assert sources_of(bert, unigram, average=False)[5:] == [[6], [6], [7], [7], []]
    assert sources_of(unigram, bert, average=True)[6:] == [[5], [7], [7], [7, 9]]


def test_a_folders_added_and_special_tokens_count(checkpoint, tmp_path):
    plain = AutoTokenizer.from_pretrained(checkpoint)
    plain.add_tokens(["rivertown"])
    plain.add_special_tokens({"cls_token": "<s>"})
    plain.save_pretrained(tmp_path)
    write(tmp_path / "vocab.txt", (checkpoint / "vocab.txt").read_bytes())
    ours = load_tokenizer(tmp_path)
    assert spelt(ours, "rivertown") == ["rivertown"] and ours.cls == plain.cls_token_id


def test_each_family_that_a_config_may_name_is_a_row():
    assert set(get_args(TokenizerTraining.model_fields["family"].annotation)) == set(FAMILIES)

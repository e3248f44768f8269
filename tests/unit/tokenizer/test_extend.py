"""Extended tokenizers, and those of causal models."""

import json
import random
from collections import Counter
from itertools import pairwise

import pytest
from support import goodtok, write
from transformers import AutoTokenizer

from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.formats.conllu import read_sentences
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
from goodtok.tokenizer.extend import extend
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.pipeline import Pipeline


def made_up_lines(seed, count):
    draw = random.Random(seed)
    syllables = ["ta", "ri", "mo", "the", "len", "s", "an", "or", "1", "."]
    words = ["".join(draw.choices(syllables, k=draw.randint(1, 4))) for _ in range(300)]
    return [" ".join(draw.choices(words, k=8)) for _ in range(count)]


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path / "corpus.txt", "\n".join(made_up_lines(0, 400)))


def check_promises(old, folder, lines, added):
    new = load_tokenizer(folder)
    assert new.entries[: len(old)] == old.entries and len(set(new.entries)) == len(old) + added
    assert all(map(new.can_produce, new.entries[len(old) :]))
    known = [line for line, ids in zip(lines, old.encode(lines), strict=True) if old.unknown not in ids]
    before, after = (list(map(len, tokenizer.encode(known))) for tokenizer in (old, new))
    assert all(map(int.__le__, after, before)) and sum(after) < 0.95 * sum(before)
    plain = AutoTokenizer.from_pretrained(folder)(
        [new.lead + line for line in lines], add_special_tokens=False
    )
    assert plain.input_ids == new.encode(lines)
    return new


@pytest.mark.parametrize("family", ["bpe", "byte-bpe", "wordpiece"])
def test_old_ids_stay_no_text_grows_and_each_entry_is_produced(families, corpus, tmp_path, family):
    (old := families[family]).save(tmp_path / "old")
    goodtok(
        "extend-tokenizer", corpus, "--tokenizer", tmp_path / "old", "--add", 40, "--output", tmp_path / "new"
    )
    # WordPiece takes the longest match, so it can promise that only for the corpus.
    unseen = [] if family == "wordpiece" else made_up_lines(1, 400)
    new = check_promises(old, tmp_path / "new", corpus.read_text().splitlines() + unseen, 40)
    if family == "bpe":
        assert all(entry.lstrip("▁").isalpha() or not entry.strip("▁.") for entry in new.entries[len(old) :])


@pytest.mark.parametrize("family", ["fallback", "bpe", "wordpiece"])
def test_a_new_script_gets_its_characters_and_then_its_words(families, tmp_path, family):
    old = families.get(family, families["bpe"])
    if family == "fallback":
        old = old.with_merges([], [f"<0x{byte:02X}>" for byte in range(256)])
        old = Pipeline(old.spec | {"model": old.model | {"byte_fallback": True}}, old.roles)
    new = extend(old, line_batches([write(tmp_path / "text.txt", "ภาษา ไทย " * 9)]), 20)
    assert [new.surface(new.entries[piece]).text.decode() for piece in new.encode(["ไทย ภาษา"])[0]] == [
        "ไทย",
        "ภาษา",
    ]


def test_each_new_merge_is_a_most_frequent_pair(families, corpus):
    old = families["byte-bpe"]
    merges = extend(old, line_batches([corpus]), 25).merges[len(old.merges) :]
    for done, merge in enumerate(merges):
        so_far, pairs = old.with_merges(merges[:done]), Counter()
        for word, count in Counter(old.pre_tokens(" ".join(corpus.read_text().split()))).items():
            for pair in pairwise(piece.value for piece in so_far._pipeline.model.tokenize(word)):
                pairs[pair] += count
        assert pairs[tuple(merge)] == max(pairs.values())


def test_an_old_entry_that_no_merge_gives_is_not_built_on(families, tmp_path):
    old = families["byte-bpe"]
    old = old.with_entries([*old.entries, "qz"])
    new = extend(old, line_batches([write(tmp_path / "text.txt", "1qzx 1qzx 1qz 1qz 1qz 1jw")]), 5)
    assert new.entries[len(old) :] and all(map(new.can_produce, new.entries[len(old) :]))


def test_a_unigram_and_too_small_a_size_are_refused(families, corpus):
    with pytest.raises(InputError, match="this is a Unigram"):
        extend(families["unigram"], line_batches([corpus]), 5)
    with pytest.raises(InputError, match="above the 200 entries"):
        extend(families["bpe"], line_batches([corpus]), -5)


@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "google-bert/bert-base-multilingual-cased"])
def test_real_tokenizers_are_extended_for_italian(hub, mirror, tmp_path, name):
    treebank = mirror / "ud/UD_Italian-ParTUT/it_partut-ud-train.conllu"
    lines = list(map(" ".join, read_sentences(treebank)))
    old = load_tokenizer(hub(name))
    extend(old, line_batches([write(tmp_path / "it.txt", "\n".join(lines))]), 1500).save(tmp_path / "new")
    check_promises(old, tmp_path / "new", lines, 1500)


def test_a_causal_import_moves_no_id_and_pruning_moves_no_cut(hub, tmp_path):
    texts = ["Città 🙂\n\n  indented\tcode", "Un'altra frase, नमस्ते <|endoftext|>"]
    file = write(tmp_path / "texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    whole, pruned = tmp_path / "whole", tmp_path / "pruned"
    goodtok("import-tokenizer", hub("distilbert/distilgpt2"), "--causal", "--output", whole)
    goodtok("prune-tokenizer", file, "--tokenizer", whole, "--causal", "--output", pruned)
    original, *ours = map(AutoTokenizer.from_pretrained, ("distilbert/distilgpt2", whole, pruned))
    assert (
        ours[0].get_vocab() == original.get_vocab() and ours[0](texts).input_ids == original(texts).input_ids
    )
    assert [ours[1].tokenize(text) for text in texts] == [original.tokenize(text) for text in texts]
    small = load_causal_tokenizer(pruned)
    assert len(small) < 400 and small.entries[small.bos] == "<|endoftext|>"
    assert [small.decode(ids) for ids in small.encode_written(texts)] == texts


def test_a_tokenizer_without_a_token_between_documents_gets_one_at_its_end(families):
    bare = Pipeline(families["byte-bpe"].spec | {"post_processor": None}, {})
    bare = bare.with_entries(bare.entries[5:])
    causal = CausalTokenizer.of(bare, {})
    assert causal.entries == [*bare.entries, "<|endoftext|>"]
    assert causal.encode_corpus(["the"]) == [[*bare.encode(["the"])[0], len(bare)]]

"""Training, extending and pruning on text as it is written, against the tokenizers library."""

import json
import random
from collections import Counter
from itertools import chain
from pathlib import Path

import pytest
import tokenizers
from support import goodtok, write
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers
from transformers import AutoTokenizer

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.tokenizer.causal import END_OF_TEXT, CausalTokenizer, load_causal_tokenizer
from goodtok.tokenizer.counting import MAX_PART_CHARACTERS, most_frequent
from goodtok.tokenizer.extend import extend
from goodtok.tokenizer.families import FALLBACK_BYTES, train_tokenizer
from goodtok.tokenizer.forms import CAUSAL
from goodtok.tokenizer.pipeline import Pipeline
from goodtok.tokenizer.prune import prune, shrink

CAUSAL_FAMILIES = ["byte-bpe", "bpe", "unigram"]
WHITESPACE = [sign for sign in map(chr, range(0x3001)) if sign.isspace()]
TRAPS = [END_OF_TEXT, "<unk>", "<s>", "[PAD]", "<0x41>", "<0xE2>", "▁", "▁▁the", "Ġ", "##", " .", " n't"]
TRAPS += ["\r\n", "    ", "\0", "\ufeff", "\ufffd", "\u200d", "ﬁ", "e\u0301", "İ", "ภาษา", "😀", " the", " "]
SIZE = 700


def write_documents(path, documents):
    return write(path, "".join(json.dumps({"text": text}) + "\n" for text in documents))


def random_texts(seed, count):
    draw = random.Random(seed)

    def part():
        point = draw.randrange(draw.choice([0x80, 0x800, 0xD800, 0x110000]))
        sign = "?" if 0xD800 <= point < 0xE000 else chr(point)
        return draw.choice([sign, draw.choice(TRAPS), draw.choice(WHITESPACE)]) * draw.choice([1, 1, 1, 3])

    return ["".join(part() for _ in range(draw.randint(1, 12))) for _ in range(count)]


def check_round_trip(folder, seed):
    ours, auto = load_causal_tokenizer(folder), AutoTokenizer.from_pretrained(folder)
    plain = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    for text in ["", *TRAPS, *WHITESPACE, *random_texts(seed, 300)]:
        (ids,) = ours.encode_written([text])
        assert ours.decode(ids) == text == ours.decode(ours.encode_continued([text])[0])
        assert not {*ids} & {*ours.special_ids}
        assert plain.decode(ids) == text == auto.decode(auto(text).input_ids)
        assert plain.decode(plain.encode(text).ids, skip_special_tokens=False) == text
        if not any(name in text for name in auto.all_special_tokens):
            assert ids == plain.encode(text).ids == auto(text).input_ids


@pytest.fixture(scope="module")
def code():
    """The standard library's own."""
    files = sorted(Path(json.__file__).parents[1].glob("email/*.py"))
    return [text for file in files if (text := file.read_text(encoding="utf-8"))]


@pytest.fixture(scope="module")
def mixed(code, tmp_path_factory):
    """So often that a trainer would make an entry of each trap, if it could."""
    documents = [*code[:3], *(f"{trap}\n{trap} {trap}a" for trap in TRAPS * 60)]
    return write_documents(tmp_path_factory.mktemp("mixed") / "mixed.jsonl", documents)


@pytest.fixture(scope="module", params=CAUSAL_FAMILIES)
def trained(request, mixed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / request.param
    training = {"size": SIZE, "family": request.param}
    goodtok("train-tokenizer", mixed, "--causal", "--training", training, "--output", folder)
    return folder


def test_any_text_comes_back_from_each_causal_family(trained):
    check_round_trip(trained, seed=0)


def test_a_causal_tokenizer_has_its_size_and_no_masked_models_tokens(trained):
    auto = AutoTokenizer.from_pretrained(trained)
    assert len(auto) == SIZE and auto.bos_token == auto.eos_token == END_OF_TEXT
    assert set(auto.all_special_tokens) - {END_OF_TEXT} == ({"<unk>"} if trained.name == "unigram" else set())
    assert auto.tokenize("    ") in (["    "], ["ĠĠĠĠ"])


def test_causal_training_gives_the_same_file_every_time(trained, mixed, tmp_path):
    train_tokenizer(line_batches([mixed]), TokenizerTraining(size=SIZE, family=trained.name), CAUSAL).save(
        tmp_path
    )
    assert (tmp_path / "tokenizer.json").read_bytes() == (trained / "tokenizer.json").read_bytes()


@pytest.mark.parametrize("size", [None, 300])
def test_any_text_comes_back_after_pruning(trained, code, tmp_path, size):
    corpus = write_documents(tmp_path / "text.jsonl", [code[3][: 3000 if size else 80]])
    options = ["--size", size] if size else []
    output = tmp_path / "pruned"
    goodtok("prune-tokenizer", corpus, "--causal", "--tokenizer", trained, *options, "--output", output)
    assert len(load_causal_tokenizer(output)) == size if size else len(load_causal_tokenizer(output)) < 400
    check_round_trip(output, seed=1)


@pytest.mark.parametrize("family", ["byte-bpe", "bpe"])
def test_any_text_comes_back_after_extending(paragraphs, mixed, tmp_path, family):
    old = train_tokenizer(line_batches([paragraphs]), TokenizerTraining(size=400, family=family), CAUSAL)
    extend(old, line_batches([mixed]), 300).save(tmp_path)
    check_round_trip(tmp_path, seed=2)


def test_the_causal_default_is_byte_bpe_and_gpt2s_cuts_are_lossless_too(mixed, tmp_path):
    training = {"size": 300, "cut_at_marks": True}
    goodtok("train-tokenizer", mixed, "--causal", "--training", training, "--output", tmp_path / "new")
    assert load_causal_tokenizer(tmp_path / "new").byte_level
    check_round_trip(tmp_path / "new", seed=3)


@pytest.mark.parametrize(
    ("choice", "fix"),
    [({"family": "wordpiece"}, "set family to byte-bpe"), ({"lowercase": True}, "set lowercase to false")],
)
def test_a_lossy_choice_is_refused_before_the_text_is_read(tmp_path, choice, fix):
    unreadable, training = write(tmp_path / "text.jsonl", b"\xff{"), {"size": 300} | choice
    with pytest.raises(InputError, match=fix):
        goodtok("train-tokenizer", unreadable, "--causal", "--training", training, "--output", tmp_path / "t")


def librarys_own(documents, size):
    plain = tokenizers.Tokenizer(models.BPE())
    plain.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    options = {"special_tokens": [END_OF_TEXT], "initial_alphabet": pre_tokenizers.ByteLevel.alphabet()}
    plain.train_from_iterator(documents, trainers.BpeTrainer(vocab_size=size, show_progress=False, **options))
    return plain


def as_causal(plain):
    return CausalTokenizer.of(Pipeline(json.loads(plain.to_str()), {}), {})


@pytest.mark.parametrize("kind", ["code", "prose"])
def test_training_and_extending_are_as_good_as_the_librarys_trainer(code, paragraphs, tmp_path, kind):
    documents = code if kind == "code" else paragraphs.read_text().strip().split("\n\n")
    seen, held_out = documents[::2], documents[1::2]
    corpus = [write_documents(tmp_path / "text.jsonl", seen)]
    wanted = sum(map(len, librarys_own(seen, SIZE).encode_batch(held_out)))
    training, small = TokenizerTraining(size=SIZE, family="byte-bpe"), librarys_own(seen, 260)
    for ours in (
        train_tokenizer(line_batches(corpus), training),
        train_tokenizer(line_batches(corpus), training, CAUSAL),
        extend(as_causal(small), line_batches(corpus), SIZE - 260),
        extend(Pipeline(json.loads(small.to_str()), {}), line_batches(corpus), SIZE - 260),
    ):
        plain = tokenizers.Tokenizer.from_str(json.dumps(ours.spec))
        found = plain.encode_batch(held_out, add_special_tokens=False)
        assert sum(map(len, found)) == pytest.approx(wanted, rel=0.02)


def test_a_documents_first_word_is_learnt_without_a_space(tmp_path):
    corpus = [write(tmp_path / "text.txt", "Dear x\n" * 5)]
    new = extend(as_causal(librarys_own([], 257)), line_batches(corpus), 4)
    assert {"Dear", "Ġx"} <= set(new.entries)


@pytest.fixture
def like_llama():
    """It puts a space before every text, has no pre-tokenizer, and lacks the byte of its one tab."""
    entries = ["<unk>", "<s>", "</s>", *FALLBACK_BYTES, "▁", "\t", "é", *"abcdefxy"]
    entries.remove("<0x09>")
    vocabulary = {entry: number for number, entry in enumerate(entries)}
    plain = tokenizers.Tokenizer(models.BPE(vocabulary, [], unk_token="<unk>", byte_fallback=True))
    plain.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    plain.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback()])
    plain.add_special_tokens(["<unk>", "<s>", "</s>", "<|im_end|>"])
    plain.add_tokens(["<think>"])
    return as_causal(plain)


def test_a_sentencepiece_bpe_learns_indentation_apart_from_its_words(like_llama, tmp_path):
    text, old = "def ab\n        x\n\t\tfed", like_llama.with_merges([("▁", "x")])
    new = extend(old, line_batches([write_documents(tmp_path / "text.jsonl", [text] * 3)]), 50)
    pieces = [new.entries[piece] for piece in new.encode_written([text])[0]]
    assert pieces == ["▁def", "▁ab", "\n" + "▁" * 7, "▁x", "\n\t\t", "fed"]


@pytest.mark.parametrize("size", [None, 265])
def test_pruning_keeps_added_tokens_and_what_bytes_cannot_spell(like_llama, tmp_path, size):
    corpus = [write(tmp_path / "text.txt", "aaaaabbbbcccdd")]
    small = (
        shrink(like_llama, line_batches(corpus), size) if size else prune(like_llama, line_batches(corpus))
    )
    assert {"<|im_end|>", "<think>"} <= small.added.keys() and "é" not in small.ids
    assert small.decode(small.encode_written(["é x\ty"])[0]) == " é x\ty"


def test_shrinking_keeps_the_most_frequent_pieces_of_the_text_as_written(code, tmp_path):
    plain = librarys_own(code[:6], 1000)
    small = shrink(as_causal(plain), line_batches([write_documents(tmp_path / "text.jsonl", code[:6])]), 400)
    counts = Counter(chain.from_iterable(encoding.tokens for encoding in plain.encode_batch(code[:6])))
    commonest = {entry for entry, _ in counts.most_common(30)}
    assert len(small) == 400 and "ĊĠĠĠĠĠĠĠ" in commonest and commonest <= set(small.entries)


def test_a_text_without_spaces_is_learnt_from(tmp_path):
    corpus = [write(tmp_path / "text.txt", "GATTACA" * MAX_PART_CHARACTERS)]
    ours = train_tokenizer(line_batches(corpus), TokenizerTraining(size=270, family="byte-bpe"), CAUSAL)
    assert len(ours.encode_written(["GATTACA" * 100])[0]) < 20


def test_a_unigram_with_room_for_its_characters_alone_has_that_size(tmp_path):
    corpus, size = [write(tmp_path / "text.txt", "abc abcd bcd cab dab abca\n" * 9)], 2 + 256 + len("abcd ")
    assert (
        len(train_tokenizer(line_batches(corpus), TokenizerTraining(size=size, family="unigram"), CAUSAL))
        == size
    )
    with pytest.raises(InputError, match=f"alone need {size}; raise size, or lower coverage"):
        train_tokenizer(line_batches(corpus), TokenizerTraining(size=size - 1, family="unigram"), CAUSAL)


def test_the_limit_on_words_also_bounds_their_length():
    words = Counter({"a": 1, "b" * 60: 3, "c" * 60: 2, "d": 4})
    assert list(most_frequent(words, 2)) == ["d", "b" * 60]
    assert list(most_frequent(words, 3)) == ["d", "b" * 60, "c" * 60]
    assert list(most_frequent(words + Counter({"e" * 200: 3.5}), 5)) == ["d", "e" * 200]


def test_each_command_takes_a_name_on_the_hub(hub, paragraphs, tmp_path, monkeypatch):
    hub(name := "google-bert/bert-base-cased")
    monkeypatch.chdir(tmp_path)
    goodtok("import-tokenizer", name, "--output", "imported")
    goodtok("extend-tokenizer", paragraphs, "--tokenizer", name, "--add", 5, "--output", "extended")
    goodtok("prune-tokenizer", paragraphs, "--tokenizer", name, "--size", 200, "--output", "pruned")
    goodtok(
        "train-tokenizer", paragraphs, "--training", {"size": 1}, "--same-size-as", name, "--output", "new"
    )
    sizes = {file.parent.name: file.read_bytes().count(b"\n") for file in tmp_path.glob("*/vocab.txt")}
    assert sizes.pop("new") > 200 and sizes == {"imported": 28996, "extended": 29001, "pruned": 200}


@pytest.mark.parametrize(
    "command",
    [
        ["train-tokenizer", "--training", {"size": 270}],
        ["extend-tokenizer", "--tokenizer", "old", "--add", 10],
        ["prune-tokenizer", "--tokenizer", "old"],
        ["prune-tokenizer", "--tokenizer", "old", "--size", 262],
    ],
)
def test_each_command_takes_an_encoding_and_a_field(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    documents = ["déjà vu\n    encore", "  déjà lu"]
    as_causal(librarys_own(["note déjà\n    "], 280)).save(tmp_path / "old")
    rows = "".join(f'note,"{text}"\n' for text in documents)
    table = write(tmp_path / "table.csv", f"text,poem\n{rows}".encode("cp1252"))
    goodtok(*command, "--causal", table, "--encoding", "cp1252", "--field", "poem", "--output", "found")
    goodtok(*command, "--causal", write_documents(tmp_path / "t.jsonl", documents), "--output", "wanted")
    assert load_causal_tokenizer(Path("found")).spec == load_causal_tokenizer(Path("wanted")).spec

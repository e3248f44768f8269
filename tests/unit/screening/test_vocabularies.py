import pytest
import tokenizers
from support.mixtures import documents
from tokenizers import pre_tokenizers, trainers

from goodtok.screening.gates import ANY_TEXT
from goodtok.screening.patterns import GPT2, Cuts
from goodtok.screening.vocabularies import BPE, FAMILIES, PARITY_BPE, Words, train

SPECIAL = ["<|endoftext|>", "<|pad|>"]
TEXT = {"latin": documents("latin", 900), "cyrillic": documents("cyrillic", 40)}


def test_one_training_gives_what_the_library_learns_at_each_size():
    vocabulary = train(BPE, Words(TEXT, GPT2), 900, SPECIAL)
    for size in (300, 555, 900):
        plain = tokenizers.Tokenizer(tokenizers.models.BPE())
        plain.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        options = {"special_tokens": SPECIAL, "initial_alphabet": pre_tokenizers.ByteLevel.alphabet()}
        trainer = trainers.BpeTrainer(vocab_size=size, show_progress=False, **options)
        plain.train_from_iterator(TEXT["latin"] + TEXT["cyrillic"], trainer)
        ours, unseen = vocabulary.tokenizer(size), documents("latin", 20, seed=1)
        assert ours.ids == plain.get_vocab()
        assert ours.encode_written(unseen) == [one.ids for one in plain.encode_batch(unseen)]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_has_its_exact_size_and_gives_any_text_back(family, tmp_path):
    train(family, Words(TEXT, Cuts().pattern), 700, SPECIAL).tokenizer(700).save(tmp_path)
    plain = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert plain.get_vocab_size() == plain.get_vocab_size(with_added_tokens=False) == 700
    assert [plain.decode(one.ids) for one in plain.encode_batch(ANY_TEXT)] == ANY_TEXT


def test_parity_helps_the_small_source():
    words, unseen = Words(TEXT, Cuts().pattern), documents("cyrillic", 50, seed=1)
    plain, fair = (train(family, words, 800, SPECIAL).tokenizer(800) for family in (BPE, PARITY_BPE))
    assert sum(map(len, fair.encode_written(unseen))) < 0.95 * sum(map(len, plain.encode_written(unseen)))


def test_a_pattern_that_crosses_spaces_is_trained_as_it_cuts():
    tokenizer = train(BPE, Words(TEXT, r" ?\p{L}+(?: \p{L}+)?|.|\n"), 700, SPECIAL).tokenizer(700)
    assert any(b" " in entry.strip() for entry in tokenizer.spelling)

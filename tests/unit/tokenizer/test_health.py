"""How `compare` judges tokenizers: their health, their rank, and the cost of languages."""

import json
import random

import pytest
import tokenizers
from support import conllu, goodtok, read_csv, write
from transformers import AutoTokenizer

import goodtok as api
from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.tokenizer.health import check_health
from goodtok.tokenizer.pipeline import Pipeline
from goodtok.tokenizer.train import train_tokenizer
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

HINDI = "हिन्दी भाषा की किताबें"


def wordpiece(entries, lowercase=False):
    return WordPiece([*SPECIAL_TOKENS, *entries.split()], {"do_lower_case": lowercase})


def test_restored_sentences_and_cut_characters_are_those_of_plain_decoding(families, folders, tmp_path):
    draw = random.Random(0)
    lines = [
        " ".join(draw.choices(["the", "river", "town", "é", "हि", "😀", " "], k=3)) + " a" for _ in range(200)
    ]
    lines = [line.strip() for line in lines]
    for family, folder in list(zip(families, folders, strict=True))[1:]:
        plain, found = AutoTokenizer.from_pretrained(folder), check_health(families[family], lines)
        encoded = plain(lines, add_special_tokens=False, return_offsets_mapping=True)
        same = [plain.decode(ids).strip() == line for ids, line in zip(encoded.input_ids, lines, strict=True)]
        assert found.restored == pytest.approx(sum(same) / len(lines))
        assert (found.lost == 0) == (family == "byte-bpe")
    # This vocabulary has no merge outside ASCII, so it cuts every such character.
    signs = "".join("".join(lines).split())
    assert check_health(families["byte-bpe"], lines).cut == sum(not s.isascii() for s in signs) / len(signs)


@pytest.mark.parametrize(
    ("lowercase", "text", "losses", "changes"),
    [
        (False, "ab ab", {}, {}),
        (False, "ab, ab", {}, {"spacing": 1}),
        (False, "ab xx", {"as unknown": (0.5, "x")}, {}),
        (True, "Ab ab", {"by lowercasing": (0.25, "A")}, {}),
        (True, "áb b", {"by stripping accents and marks": (0.25, "◌́")}, {}),
        (False, "a\u200cb b", {"by dropping them": (0.25, "U+200C")}, {}),
    ],
)
def test_each_loss_has_its_cause(lowercase, text, losses, changes):
    found = check_health(wordpiece("ab b ,", lowercase), [text])
    assert (found.losses, found.changes) == (losses, changes)


def test_entries_that_no_text_produces():
    assert [e for e in ("ab", "##b", "Ab", "a,", "##,") if not wordpiece("ab", True).can_produce(e)] == [
        "Ab",
        "a,",
        "##,",
    ]
    entries = ["a", "b", "c", "1", "ab", "bc", "abc", "a1"]
    merges = [("a", "b"), ("b", "c"), ("a", "bc"), ("a", "1")]
    plain = tokenizers.Tokenizer(tokenizers.models.BPE({e: n for n, e in enumerate(entries)}, merges))
    plain.pre_tokenizer = tokenizers.pre_tokenizers.Digits()
    draw = random.Random(0)
    seen = {token for _ in range(2000) for token in plain.encode("".join(draw.choices("abc1", k=5))).tokens}
    ours = Pipeline(json.loads(plain.to_str()), {})
    assert set(filter(ours.can_produce, entries)) == seen == set(entries) - {"abc", "a1"}


def test_a_trained_byte_bpe_keeps_marks_in_their_words(tmp_path):
    text = write(tmp_path / "text.txt", f"{HINDI}\n" * 40)
    for cut in (None, True):
        training = TokenizerTraining(size=400, family="byte-bpe", cut_at_marks=cut)
        train_tokenizer([text], training).save(tmp_path / str(cut))
    whole, cut = api.compare(text, [tmp_path / "None", tmp_path / "True"]).values()
    assert whole["fertility"] == whole["lowest_fertility"] == 1 == whole["restored"]
    assert cut["fertility"] == cut["lowest_fertility"] == (6 + 4 + 2 + 6) / 4
    assert len(AutoTokenizer.from_pretrained(tmp_path / "None").tokenize(HINDI)) == 4


@pytest.fixture
def rivals(tmp_path):
    vocabularies = {"lossy": "aa", "whole": "aa bb cc", "split": "a b c ##a ##b ##c", "same": "aa bb cc dd"}
    for name, entries in vocabularies.items():
        wordpiece(entries).save(tmp_path / name)
    write(tmp_path / "text.txt", "aa bb\nbb aa cc\n" * 20)
    return {name: ("-t", f"{name}={tmp_path / name}") for name in vocabularies}


def test_one_that_loses_text_is_never_first_in_any_output(rivals, tmp_path):
    command = ["compare", tmp_path / "text.txt", *rivals["lossy"], *rivals["split"], *rivals["whole"]]
    printed = goodtok(*command)
    assert "\\" not in printed and len({len(line) for line in printed.split("\n\n")[0].split("\n")}) == 1
    for ending in ("md", "html", "tex", "csv", "json"):
        goodtok(*command, "--output", tmp_path / f"out.{ending}")
    for text in (printed, *(file.read_text().replace("\\", "") for file in tmp_path.glob("out.*"))):
        assert "whole is best here: it needs 50.0% (50.0% to 50.0%) fewer tokens than split" in text
        assert "lossy is ruled out, because it loses 60% of the characters as unknown (such as b c)" in text
    better = {row["metric"]: row["better"] for row in read_csv(tmp_path / "out.csv")}
    assert (better["fertility"], better["bytes_per_token"]) == ("lower", "higher")


def test_a_tie_and_a_field_of_losers_have_no_best(rivals, tmp_path):
    assert "cannot tell" in goodtok("compare", tmp_path / "text.txt", *rivals["whole"], *rivals["same"])
    printed = goodtok("compare", write(tmp_path / "x.txt", "xx aa"), *rivals["whole"], *rivals["same"])
    assert "None is best here" in printed and "whole is best" not in printed


def treebank(path, sentences):
    rows = (
        f"# sent_id = {name}\n# text = {text}\n" + conllu("1 aa X 0 root", "") for name, text in sentences
    )
    return write(path, "".join(rows))


def test_languages_are_matched_by_sentence_id(rivals, tmp_path):
    sizes = {f"s{number}": 1 + number % 7 for number in range(40)}
    first = treebank(tmp_path / "en.conllu", ((name, "aa " * size) for name, size in sizes.items()))
    second, third = (
        treebank(tmp_path / file, ((name, f"{word} " * factor * sizes[name]) for name in reversed(sizes)))
        for file, word, factor in (("hi.conllu", "bb", 3), ("th.conllu", "xx", 1))
    )
    for files, parallel in (([second, third], first), (first, [second, third])):
        (found,) = api.compare(files, tmp_path / "whole", parallel=parallel).values()
        # Only matched sentences give an interval without width.
        costs = {
            file: (own["cost"], *own["interval"], own["lost"]) for file, own in found["languages"].items()
        }
        assert costs == {"en.conllu": (1, 1, 1, 0), "hi.conllu": (3, 3, 3, 0), "th.conllu": (1, 1, 1, 1)}
        assert "in th.conllu" in found["verdict"] and found["rank"] is None
    assert "--parallel" in goodtok("compare", first, second, *rivals["whole"])
    with pytest.raises(InputError, match=r"short.conllu lacks 39 sentences of .*en.conllu"):
        api.compare(first, tmp_path / "whole", parallel=treebank(tmp_path / "short.conllu", [("s0", "aa")]))


def test_text_that_is_lost_in_the_translation_gets_a_warning(tmp_path):
    wordpiece("a ##a").save(tmp_path / "latin")
    text, hindi = write(tmp_path / "text", "a aa\n"), write(tmp_path / "hindi", f"{HINDI}\n")
    (found,) = api.compare(text, tmp_path / "latin", parallel=hindi).values()
    assert not found["ruled_out"] and "in the translation, 100% of the characters" in found["warnings"][0]

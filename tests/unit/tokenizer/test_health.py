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
from goodtok.formats.articles import line_batches
from goodtok.tokenizer.families import train_tokenizer
from goodtok.tokenizer.health import check_health
from goodtok.tokenizer.pipeline import Pipeline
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
        (False, "ab xxx b", {"as unknown": (3 / 8, "x")}, {}),
        (True, "Ab b", {"by lowercasing": (0.25, "A")}, {}),
        (True, "áb b", {"by stripping accents and marks": (0.25, "á")}, {}),
        (False, "b\u200c b", {"by dropping them": (0.25, "U+200C")}, {}),
        (False, "\t\tab\nb b", {"by dropping whitespace": (3 / 8, "tabs, line breaks")}, {}),
    ],
)
def test_each_loss_has_its_cause(lowercase, text, losses, changes):
    found = check_health(wordpiece("ab b ,", lowercase), [text])
    assert (found.losses, found.changes) == (losses, changes)


@pytest.mark.parametrize(
    ("text", "lost_bytes"),
    [
        ("ab b, b", 0),
        ("ab\u00a0b", 0),
        ("ab  b", 1),
        ("ab\nb\n", 2),
        ("ab\r\nb", 2),
        # The spaces that decoding puts around the commas make up for nothing.
        ("    b,b,b,b", 4),
        ("b,b,b,b\n    b", 4),
        ("AB B", 3),
        # As they are written, and not as their three jamo or two marks.
        ("b 학교 b", 6),
        ("ẫb", 3),
        # Lowercasing takes a syllable apart, into an equivalent form.
        ("b 가", 0),
        ("b \ufffd 😀", 3 + 4 + 1),
    ],
)
def test_the_bytes_that_bert_loses(text, lost_bytes):
    tokenizer = wordpiece("ab b , \u1100 ##\u1161", lowercase=True)
    assert check_health(tokenizer, [text]).lost_bytes.tolist() == [lost_bytes]


def characters(normalizer=None, pre_tokenizer=None, **options):
    entries = [*"abfi ▁,2\n", "a</w>", "b</w>"]
    plain = tokenizers.Tokenizer(tokenizers.models.BPE({e: n for n, e in enumerate(entries)}, [], **options))
    plain.normalizer, plain.pre_tokenizer = normalizer, pre_tokenizer
    return Pipeline(json.loads(plain.to_str()), {})


def test_each_way_to_mark_spaces_is_charged_only_for_those_that_it_cannot_give_back():
    texts, splitters = ["ab ab ab", "  ab\n  ab"], tokenizers.pre_tokenizers
    for tokenizer, lost_bytes in [
        (characters(), [0, 0]),
        (characters(tokenizers.normalizers.Prepend(" ")), [0, 0]),
        (characters(None, splitters.Metaspace()), [0, 0]),
        (characters(None, splitters.WhitespaceSplit(), end_of_word_suffix="</w>"), [0, 4]),
        (characters(None, splitters.WhitespaceSplit()), [2, 5]),
    ]:
        assert check_health(tokenizer, texts).lost_bytes.tolist() == lost_bytes


def test_an_equivalent_form_is_named_and_a_dropped_character_is_charged():
    found = check_health(characters(tokenizers.normalizers.NFKC()), ["\ufb01\uff0ca", "\ufb01ж"])
    assert (found.tokens.tolist(), found.lost_bytes.tolist()) == ([4, 2], [0, 2])
    assert found.changes == {"Unicode form": 0.5}


def test_any_text_is_counted_as_by_the_library_and_bytes_lose_none_of_it(families, folders):
    draw = random.Random(0)
    stock = ["the", "River", "é", "e\u0301", "हि", "😀", ",", " ", "    ", "\t", "\n", "\r\n", "\u00a0"]
    texts = ["".join(draw.choices(stock, k=9)) + draw.choice(["a", "a\n"]) for _ in range(200)]
    for (family, tokenizer), folder in zip(families.items(), folders, strict=True):
        ids = AutoTokenizer.from_pretrained(folder)(texts, add_special_tokens=False).input_ids
        found = check_health(tokenizer, texts)
        assert found.tokens.tolist() == list(map(len, ids))
        assert all(lost <= len(text.encode()) for lost, text in zip(found.lost_bytes, texts, strict=True))
        assert found.lost_bytes.any() == (family != "byte-bpe")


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
        train_tokenizer(line_batches([text]), training).save(tmp_path / str(cut))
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


def test_every_output_ranks_all_by_charged_tokens(rivals, tmp_path):
    command = ["compare", tmp_path / "text.txt", *rivals["lossy"], *rivals["split"], *rivals["whole"]]
    printed = goodtok(*command)
    assert "\\" not in printed and len({len(line) for line in printed.split("\n\n")[0].split("\n")}) == 1
    for ending in ("md", "html", "tex", "csv", "json"):
        goodtok(*command, "--output", tmp_path / f"out.{ending}")
    for text in (printed, *(file.read_text().replace("\\", "") for file in tmp_path.glob("out.*"))):
        assert (
            "whole (8 entries) needs the fewest tokens: 50.0% (50.0% to 50.0%) fewer than the next, split"
            " (11 entries)."
        ) in text
        assert (
            "lossy (6 entries) needs 2.20 times as many tokens as whole. lossy loses 46% of the characters as"
            " unknown (such as b c), so its 100 tokens count as 220."
        ) in text
        assert "best" not in text
    rows = read_csv(tmp_path / "out.csv")
    better = {row["metric"]: row["better"] for row in rows}
    assert (better["fertility"], better["bytes_per_token"]) == ("lower", "higher")
    assert [row["value"] for row in rows if row["metric"] == "rank"] == ["3", "2", "1"]


def test_a_small_loss_does_not_cost_a_large_lead(rivals, tmp_path):
    text = write(tmp_path / "more.txt", "aa aa aa aa\n" * 10 + "b\n")
    found = api.compare(text, [tmp_path / "split", tmp_path / "lossy"]).values()
    assert [(own["rank"], own["charged_tokens"]) for own in found] == [(2, 81), (1, 42)]


def test_one_that_loses_most_of_the_text_never_comes_first(rivals, tmp_path):
    text = write(tmp_path / "more.txt", "bb " + "a" * 9 + " " + "b" * 11)
    wordpiece("bb " + "a" * 9).save(tmp_path / "words")
    found = api.compare(text, [tmp_path / "words", tmp_path / "split"]).values()
    assert [(own["rank"], own["charged_tokens"]) for own in found] == [(1, 14), (2, 22)]
    text = write(text, "bb " + "a" * 9 + " " + "b" * 20)
    found = api.compare(text, [tmp_path / "words", tmp_path / "split"]).values()
    assert [(own["rank"], own["charged_tokens"]) for own in found] == [(2, 23), (1, 31)]


def test_a_tie_and_a_field_of_losers_have_no_winner(rivals, tmp_path):
    assert "cannot tell" in goodtok("compare", tmp_path / "text.txt", *rivals["whole"], *rivals["same"])
    found = api.compare(tmp_path / "text.txt", [tmp_path / name for name in ("whole", "split", "same")])
    assert [own["rank"] for own in found.values()] == [1, 3, 1]
    printed = goodtok("compare", write(tmp_path / "x.txt", "xxxx aa"), *rivals["whole"], *rivals["split"])
    assert printed.count("cannot write most of this text") == 2 and "fewest" not in printed


def test_tokenizers_that_cannot_be_loaded_fail_only_at_the_end(rivals, tmp_path):
    broken = {"absent": tmp_path / "absent", "damaged": write(tmp_path / "damaged/tokenizer.json", "[1]")}
    given = [f"--tokenizer={label}={path}" for label, path in broken.items()]
    outputs = ["--output", tmp_path / "out.md", "--figure", tmp_path / "drawn"]
    with pytest.raises(InputError, match=r"absent is left out: .*no such file.*\ndamaged is left out"):
        goodtok("compare", tmp_path / "text.txt", *given, *rivals["whole"], *rivals["split"], *outputs)
    page = (tmp_path / "out.md").read_text()
    assert "needs the fewest tokens" in page and "absent could not be loaded" in page
    assert {row["tokenizer"] for row in read_csv(tmp_path / "drawn.csv")} == {"whole", "split"}
    with pytest.raises(InputError, match="absent is left out") as raised:
        api.compare(tmp_path / "text.txt", broken | {"whole": tmp_path / "whole"})
    assert raised.value.results["whole"]["tokens"] == 100
    with pytest.raises(InputError, match="absent is left out"):
        api.compare(tmp_path / "text.txt", broken)


def test_kr_bert_comes_before_gpt2_in_korean_although_it_loses_signs(hub, mirror):
    treebank, kr_bert = mirror / "ud/UD_Korean-GSD/ko_gsd-ud-dev.conllu", mirror / "vocab/KR-BERT-char16424"
    gpt2, korean = api.compare(treebank, [hub("openai-community/gpt2"), kr_bert]).values()
    assert (korean["rank"], gpt2["rank"]) == (1, 2) and korean["lost"] > 0.001
    assert korean["charged_tokens"] / gpt2["charged_tokens"] == pytest.approx(0.25, abs=0.02)


def treebank(path, sentences):
    rows = (
        f"# sent_id = {name}\n# text = {text}\n" + conllu("1 aa X 0 root", "") for name, text in sentences
    )
    return write(path, "".join(rows))


def test_languages_are_matched_by_sentence_id(rivals, tmp_path):
    sizes = {f"s{number}": 1 + number % 7 for number in range(40)}
    first = treebank(
        tmp_path / "en.conllu", ((name, " ".join(["aa"] * size)) for name, size in sizes.items())
    )
    second, third = (
        treebank(
            tmp_path / file, ((name, " ".join([word] * factor * sizes[name])) for name in reversed(sizes))
        )
        for file, word, factor in (("hi.conllu", "bb", 3), ("th.conllu", "xx", 1))
    )
    for files, parallel in (([second, third], first), (first, [second, third])):
        (found,) = api.compare(files, tmp_path / "whole", parallel=parallel).values()
        # Only matched sentences give an interval without width.
        costs = {
            file: (own["cost"], *own["interval"], own["lost_bytes"])
            for file, own in found["languages"].items()
        }
        assert costs == {"en.conllu": (1, 1, 1, 0), "hi.conllu": (3, 3, 3, 0), "th.conllu": (3, 3, 3, 310)}
        assert (found["lost_bytes"], found["rank"]) == (310, 1)
    assert "--parallel" in goodtok("compare", first, second, *rivals["whole"])
    with pytest.raises(InputError, match=r"short.conllu lacks 39 sentences of .*en.conllu"):
        api.compare(first, tmp_path / "whole", parallel=treebank(tmp_path / "short.conllu", [("s0", "aa")]))


def test_text_that_is_lost_in_the_translation_gets_a_warning(tmp_path):
    wordpiece("a ##a").save(tmp_path / "latin")
    text, hindi = write(tmp_path / "text", "a aa\n"), write(tmp_path / "hindi", f"{HINDI}\n")
    (found,) = api.compare(text, tmp_path / "latin", parallel=hindi).values()
    assert "in the translation, 86% of the characters" in found["warnings"][0]
    assert found["length_ratio"] == 3 / (4 + len(HINDI.replace(" ", "").encode()))

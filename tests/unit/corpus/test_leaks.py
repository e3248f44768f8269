"""No long span of the held-out text is in the training text, and at most a tenth is held out."""

import json
import logging
import random

import pytest
from support import goodtok, json_lines, write

from goodtok.corpus.leaks import SPAN, HeldOutSpans


def prose(seed, count, words=14):
    draw = random.Random(seed)
    lexicon = ["".join(draw.choices("abcdefghiklmnoprstuäя", k=draw.randint(3, 8))) for _ in range(3000)]
    return [" ".join(draw.choices(lexicon, k=words)) + "." for _ in range(count)]


def spans(text):
    letters = "".join(filter(str.isalnum, text)).lower()
    return {letters[start : start + SPAN] for start in range(len(letters) - SPAN + 1)}


def eight_grams(lines):
    return {tuple(words[n : n + 8]) for words in map(str.split, lines) for n in range(len(words) - 7)}


def segmented(folder, articles, *options):
    file = write(folder / "paragraphs.txt", "".join(f"{article}\n\n" for article in articles))
    log = folder / "log"
    goodtok("--log", log, "segment", file, "--output", folder, "--heldout-bytes", 2**20, *options)
    return [(folder / f"{split}.txt").read_text() for split in ("heldout", "train")]


def divided(folder, documents):
    file = write(folder / "text.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in documents))
    goodtok("--log", folder / "log", "divide-documents", file, "--output", folder, "--heldout-bytes", 2**20)
    rows = (json_lines((folder / f"{split}.jsonl").read_text()) for split in ("heldout", "train"))
    return ["\n".join(row["text"] for row in own) for own in rows]


@pytest.mark.parametrize("split", [segmented, divided])
def test_lines_that_recur_with_a_footnote_mark_leave_the_training_text(tmp_path, split):
    lines = prose(0, 500)
    both = lines + [f"{line} [1]" for line in lines]
    heldout, train = (list(filter(None, text.split("\n"))) for text in split(tmp_path, both))
    assert len(heldout) > 80 and not eight_grams(heldout) & eight_grams(train)
    held = {line.removesuffix(" [1]") for line in heldout}
    assert train == [line for line in both if line.removesuffix(" [1]") not in held]
    assert (
        f"characters from {len(both) - len(heldout) - len(train)} training" in (tmp_path / "log").read_text()
    )


def test_no_span_is_left_and_text_without_one_is_untouched():
    draw, heldout, others = random.Random(1), prose(1, 20, words=40), prose(2, 50)
    held, finder = set().union(*map(spans, heldout)), HeldOutSpans(heldout)
    fates = set()
    for _ in range(300):
        source, start = draw.choice(heldout), draw.randrange(100)
        quoted = source[start : start + draw.randrange(25, 120)]
        quoted = draw.choice([quoted, quoted.upper(), quoted.replace(" ", ",\n  ")])
        parts = [*draw.choices(others, k=draw.randrange(4)), quoted]
        text = draw.choice(" \n").join(draw.sample(parts, len(parts)))
        left = finder.removed_from(text)
        assert not spans(left) & held and (left == text) == (not spans(text) & held)
        fates.add("kept" if left == text else "cut" if left else "dropped")
    assert fates == {"kept", "cut", "dropped"}


def test_a_shared_licence_costs_a_source_file_only_those_lines():
    licence = "# Permission is hereby granted to any person who obtains a copy of it\n"
    code = "def f(x):\n" + "    x += 1  # " + "-" * 60 + "\n\treturn x\r\n"
    assert HeldOutSpans([licence + code.replace("x", "y")]).removed_from(licence + code) == code


@pytest.mark.parametrize("sizes", [[1] * 11_000, [9000, 500, 500], [100, 5000, 5000], [1000] * 4, [30] * 9])
@pytest.mark.parametrize("separator", "\n ")
def test_at_most_a_tenth_is_held_out_however_long_the_articles_are(tmp_path, sizes, separator):
    lines = iter(prose(3, sum(sizes)))
    articles = [separator.join(next(lines) for _ in range(size)) for size in sizes]
    heldout, train = segmented(tmp_path, articles)
    assert 0.05 < len(heldout.encode()) / (tmp_path / "paragraphs.txt").stat().st_size <= 0.1
    assert (heldout + train).split() == " ".join(articles).split()


def test_the_papers_corpus_holds_out_its_first_mebibyte_and_keeps_copies(tmp_path, caplog):
    lines = prose(4, 5500) * 2
    with caplog.at_level(logging.WARNING):
        heldout, train = segmented(tmp_path, lines, "--as-in-paper")
    assert 2**20 <= len(heldout.encode()) < 2**20 + 200 and (heldout + train).split("\n\n")[:-1] == lines
    assert "over half of it is held out" in caplog.text


def syllables(first, last, length):
    draw = random.Random(5)
    return ["".join(map(chr, draw.choices(range(first, last), k=length))) + "." for _ in range(500)]


@pytest.mark.parametrize("split", [segmented, divided])
@pytest.mark.parametrize(
    "lines", [prose(5, 500, words=7), syllables(0x4E00, 0x5E00, 8), syllables(0xAC00, 0xBC00, 15)]
)
def test_short_sentences_that_recur_leave_it_too(tmp_path, split, lines):
    heldout, train = split(tmp_path, lines + [f"{line} [1]" for line in lines])
    held, trained = ({line.removesuffix(" [1]") for line in text.split("\n")} for text in (heldout, train))
    assert held & trained <= {""} and held | trained >= set(lines) and len(held) > 80


def test_a_copy_of_a_held_out_article_goes_however_short(tmp_path):
    heldout, train = segmented(tmp_path, [str(number) for number in range(100)] * 2)
    assert not set(heldout.split()) & set(train.split()) and len(set(train.split())) > 70


def test_a_short_test_sentence_is_kept_out_where_it_is_a_whole_line(tmp_path):
    write(tmp_path / "task/test.jsonl", json.dumps({"id": "1", "words": ["맛있어요", "."]}) + "\n")
    text = "".join(
        segmented(tmp_path, [*prose(6, 30), "맛있어요.", "아주 맛있어요."], "--without", tmp_path / "task")
    )
    assert [line for line in text.split("\n") if "맛" in line] == ["아주 맛있어요."]


def test_a_masked_models_corpus_keeps_its_indentation_outside_the_papers_study(tmp_path):
    code = write(tmp_path / "code.py", "".join(f"if x:\n    y  =  {number}\n" for number in range(99)))
    article = goodtok("import-text", code).rstrip("\n")
    assert segmented(tmp_path, [article])[1].endswith("if x:\n    y  =  98\n\n")
    assert segmented(tmp_path, [article] * 2, "--as-in-paper")[1].endswith("if x:\ny = 98\n\n")

"""What `goodtok trial` writes, on a machine of a made-up speed."""

import bz2
import gzip
import random
import re

import pytest
from support import HOSTILE, goodtok, json_lines, study, write
from support.pace import Pace

from goodtok.config.catalog import TokenizerTraining
from goodtok.corpus.documents import Division
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.formats.articles import line_batches
from goodtok.starters.trial import dumps, survey, writing
from goodtok.starters.trial.dumps import is_dump
from goodtok.starters.trial.sizing import Planner
from goodtok.tokenizer.families import train_tokenizer


@pytest.fixture(scope="module")
def text(paragraphs, tmp_path_factory):
    words, draw = paragraphs.read_text().split(), random.Random(0)
    lines = (" ".join(draw.choices(words, k=20)) for _ in range(4000))
    return write(tmp_path_factory.mktemp("text") / "my: text #1.txt", "\n".join(lines))


@pytest.fixture
def trial(text, folders, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "Pace", Pace)

    def written(*options, file=text, folder=tmp_path / "study"):
        goodtok("trial", file, *options, "--directory", folder, "--no-run")
        return study(folder / "goodtok.yaml")

    return written


def test_labels_stay_text_and_a_repeated_tokenizer_gets_other_seeds(trial, folders):
    label = HOSTILE.replace("=", "")
    grid = trial("-t", f"{label}={folders[2]}", "-t", f"{label}={folders[2]}", "--train", 500, "--minutes", 3)
    rows = [grid.catalog.models[name] for name in grid.models("text")[:9]]
    assert [row.replicates for row in rows[::3]] == [label, f"{label} (2)", "Own BPE (500)"]
    seeds = [grid.recipe_of("text", name).seed for name in grid.models("text")[:9]]
    assert seeds == [1, 2, 3, 1001, 1002, 1003, 1, 2, 3]


def test_more_minutes_train_longer_until_the_text_is_used_up(trial, text, tmp_path):
    def read(minutes):
        grid = trial("--train", 400, "--train", 500, "--minutes", minutes, folder=tmp_path / str(minutes))
        return grid.recipe_of("text", "t1-s1").amount

    assert read(1.3) < read(60) == read(600) < 2 * text.stat().st_size
    with pytest.raises(InputError, match="too little time for 6 models"):
        read(0.5)


def test_a_large_vocabulary_is_pruned_whether_it_is_imported_or_trained(trial, folders, monkeypatch):
    monkeypatch.setattr(survey, "LARGE", 350)
    grid = trial("-t", folders[2], "--train", 400, "--train", 300)
    assert [grid.tokenizer("text", name).prune for name in ("t1", "t2", "t3")] == [
        "t1-whole",
        None,
        "t3-whole",
    ]


@pytest.mark.parametrize("options", [(), ("--equal", "compute")])
def test_the_order_of_the_flags_changes_nothing(trial, folders, tmp_path, options):
    flags = [("-t", f"B={folders[2]}"), ("--train", 500), ("-t", f"A={folders[2]}"), ("--train", 300)]
    for name, order in (("one", flags), ("other", flags[::-1])):
        trial(*(word for flag in order for word in flag), *options, folder=tmp_path / name)
    assert (tmp_path / "one/goodtok.yaml").read_text() == (tmp_path / "other/goodtok.yaml").read_text()


def test_it_ranks_by_counts_first_and_is_for_a_target_unless_equal_is_set(trial, text, tmp_path):
    printed = goodtok(
        "trial", text, "--train", 300, "--train", 500, "--directory", tmp_path / "a", "--no-run"
    )
    assert printed.index("Own BPE (500)") < printed.index("Own BPE (300)") < printed.index("A first ranking")
    grid = study(tmp_path / "a/goodtok.yaml")
    assert grid.config.target == "1B" and all(
        grid.is_for_target("text", name) for name in grid.models("text")
    )
    assert grid.catalog.models["t2-smaller-s2"].smaller_twin_of == "t2-s2"
    for equal in ("compute", "text"):
        grid = trial("--train", 300, "--train", 500, "--equal", equal, folder=tmp_path / equal)
        last = grid.models("text")[-1]
        assert grid.equal_budget("text", last)[0] == equal and not grid.is_for_target("text", last)


def test_no_minutes_go_to_a_tokenizer_that_counting_rules_out(trial, tmp_path):
    given = ("--train", 300, "--train", 1500, "--train", 1600, "--minutes", 2)
    some, every = trial(*given), trial(*given, "--train-all", folder=tmp_path / "all")
    assert (some.config.counted_only, every.config.counted_only) == (["t1"], [])
    assert not any(name.startswith("t1") for name in some.models("text"))
    assert some.recipe_of("text", "t2-s1").amount > every.recipe_of("text", "t2-s1").amount


@pytest.mark.parametrize(
    ("bytes_per_token", "bigrams", "beaten"),
    [
        ((4, 3.5, 2.9, 2), (2.0, 2.1, 2.2, 2.3), "cd"),
        ((4, 3.5, 2.9, 2), (2.0, 2.1, 1.9, 2.3), "d"),
        ((4, 2, 2.9, 2), (2.0, 2.1, 2.2, 2.3), "bd"),
        ((4, 2), (2.0, 2.3), ""),
    ],
)
def test_only_a_dearer_tokenizer_with_worse_bigrams_is_ruled_out_and_two_stay(
    bytes_per_token, bigrams, beaten
):
    facts = zip("abcd", bytes_per_token, bigrams, strict=False)
    contenders = [survey.Contender(label, 4000, 4000, 4000, *counts, ord(label)) for label, *counts in facts]
    assert "".join(one.label for one in survey.ruled_out(contenders, "1B")) == beaten


def test_another_target_changes_only_that_line(trial, tmp_path):
    trial(*(given := ("--train", 400, "--train", 500)))
    config = tmp_path / "study/goodtok.yaml"
    before = write(config, "\ufeff" + config.read_text().replace("\n", "\r\n")).read_bytes()
    assert trial(*given, "--target", "7b").config.target == trial(*given).config.target == "7B"
    assert config.read_bytes() == before.replace(b'"1B"', b'"7B"')
    for wrong, message in (
        (("--target", "big"), "--target: expected"),
        (("--target", "1B", "--equal", "text"), "without"),
    ):
        with pytest.raises(InputError, match=message):
            trial(*given, *wrong)


def test_a_trial_of_release_0_1_goes_on_and_one_with_equal_is_not_taken_for_it(trial, text, tmp_path):
    trial(*(given := ("--train", 500, "--train", 400)), "--equal", "compute")
    with pytest.raises(InputError, match="holds another study"):
        trial(*given)
    digest = json_digest([[str(text)], [], [500, 400], 15.0, "compute", None, "utf-8", None])[:12]
    older = re.sub(r"(?m)^target:.*\n", "", (config := tmp_path / "study/goodtok.yaml").read_text())
    write(config, writing.HEADING.format(digest) + older.partition("\n")[2])
    assert trial(*given).config.vary.equal == ["compute"]
    with pytest.raises(InputError, match="has no target"):
        trial(*given, "--target", "7B")


def test_the_first_ranking_samples_a_text_of_few_long_documents(text, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "SURVEYED_BYTES", 3000)
    monkeypatch.setattr("goodtok.starters.twins.PART", 50)
    lines = text.read_text().splitlines()
    books = write(tmp_path / "books.txt", "\n".join(" ".join(lines[n : n + 32]) for n in range(0, 4000, 32)))
    division, sample = survey.survey_text(
        survey.Request([books], [], [], 15, None, None, "utf-8", None), [books]
    )
    assert 2000 < len("".join(sample)) < 4000
    assert not any(part in book for part in sample if len(part) == 50 for book in division.heldout.values())


def test_a_gpu_buys_larger_twins_and_more_text():
    text = Division({}, 200_000, 10**10, 10**10)
    contenders = [survey.Contender(str(size), size, size, size, 4, 2, size) for size in (4000, 16_000)]
    gpu = Pace()
    gpu.on_gpu, gpu.jobs_at_once, gpu.speed = True, 1, 2e13
    slow, fast = (Planner(text, contenders, None, 900, pace).best() for pace in (Pace(), gpu))
    assert fast.twins.size.weights > 10 * slow.twins.size.weights and fast.text_bytes > 10 * slow.text_bytes
    assert 700 < slow.seconds < 900 and 700 < fast.seconds < 900


def test_a_lossy_tokenizer_is_refused_before_any_training(trial, text, tmp_path):
    train_tokenizer(
        line_batches([text]), TokenizerTraining(size=400, family="byte-bpe", lowercase=True)
    ).save(tmp_path / "low")
    given = ("-t", f"Lower={tmp_path / 'low'}", "--train", 400)
    with pytest.raises(
        InputError, match=r"Lower is refused a verdict.* \d+% of the characters by lowercasing"
    ):
        trial(*given)
    grid = trial(*given, "--train", 500)
    assert len(grid.tokenizers("text")) == 2 and "Lower is refused" in grid.config.notice


@pytest.mark.parametrize(
    ("content", "message"),
    [("a few words\n" * 50, "too little text"), ("one long line " * 20_000, "too few documents")],
    ids=["short", "one line"],
)
def test_too_little_text_is_refused(trial, tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        trial("--train", 400, "--train", 500, file=write(tmp_path / "text.txt", content))
    assert not (tmp_path / "study").exists()


def test_the_same_command_keeps_an_edited_config_and_another_is_refused(trial, tmp_path):
    trial(*(given := ("--train", 400, "--train", 500)))
    config = tmp_path / "study/goodtok.yaml"
    config.write_text(config.read_text().replace("budget: 1 ", "budget: 2 "))
    assert trial(*given).config.budget == [2]
    with pytest.raises(InputError, match="holds another study"):
        trial(*given, "--minutes", 20)


def dump_of(lines):
    page = "<page><title>T</title><ns>0</ns><revision><text>{}</text></revision></page>"
    return f"<mediawiki>{''.join(map(page.format, lines))}</mediawiki>"


def test_a_dumps_text_replaces_no_file(trial, text, tmp_path):
    lines = text.read_text().splitlines()[:1200]
    dump = write(tmp_path / "wiki.xml-p1p9.bz2", bz2.compress(dump_of(lines).encode()))
    mine = write(tmp_path / "study/text-1.jsonl", "mine")
    with pytest.raises(InputError, match="two tokenizers"):
        trial("--train", 400, file=dump)
    assert list(mine.parent.iterdir()) == [mine]
    assert trial("--train", 400, "--train", 500, file=dump).corpus("text").text == ["text-1-2.jsonl"]
    assert mine.read_text() == "mine"
    assert len(json_lines(mine.with_name("text-1-2.jsonl").read_text())) == len(lines)


def test_a_large_dump_is_sampled_all_over(tmp_path, monkeypatch):
    monkeypatch.setattr(dumps, "DUMP_BYTES", 20_000)
    monkeypatch.setattr(dumps, "PLACES", 10)
    pages = dump_of(f"{number} {'word ' * 100}" for number in range(2000))
    dumps.extract_sample(write(tmp_path / "wiki.xml", pages), tmp_path / "text.jsonl")
    numbers = [int(row["text"].split()[1]) for row in json_lines((tmp_path / "text.jsonl").read_text())]
    assert len(numbers) == len(set(numbers)) == 40 and {number // 400 for number in numbers} == set(range(5))
    with pytest.raises(InputError, match="cannot be entered in the middle"):
        dumps.extract_sample(
            write(tmp_path / "wiki.xml.gz", gzip.compress(pages.encode(), 0)), tmp_path / "no"
        )


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ('\ufeff<?xml version="1.0"?>\n<!-- a -->\n<mediawiki xmlns="http://x/"><page>', True),
        ("<project><!-- <mediawiki> --><mediawiki/></project>", False),
        ("no XML at all", False),
        ("", False),
    ],
)
def test_only_mediawikis_xml_is_a_dump(tmp_path, content, found):
    assert is_dump(write(tmp_path / "a.XML", content)) is found


def test_a_folder_of_markup_files_is_a_corpus(trial, text, tmp_path):
    lines = text.read_text().splitlines()
    for start in range(0, 1500, 10):
        write(tmp_path / f"pages/{start}.xml", "<p>\n{}\n</p>".format("\n".join(lines[start : start + 10])))
    options = ("--train", 400, "--train", 500)
    assert trial(*options, file=tmp_path / "pages").corpus("text").text == ["pages"]
    with pytest.raises(InputError, match="would read its own results"):
        trial(*options, file=tmp_path / "pages", folder=tmp_path / "pages/study")


def test_a_trial_spares_results_that_are_not_goodtoks(trial, tmp_path):
    write(tmp_path / "study/results/verdict.md", "mine")
    with pytest.raises(InputError, match=r"verdict\.md is not goodtok's"):
        trial("--train", 400, "--train", 500)

"""What `goodtok trial` writes, on a machine of a made-up speed."""

import bz2
import random

import pytest
from support import HOSTILE, goodtok, json_lines, study, write

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.starters.trial import survey, writing
from goodtok.starters.trial.dumps import is_dump
from goodtok.tokenizer.families import train_tokenizer
from goodtok.training.operations import training_operations


class Pace:
    cores, threads, jobs_at_once, start_seconds = 2, 1, 2, 5

    def __init__(self, *_):
        pass

    def step_seconds(self, architecture, recipe, entries):
        return (
            sum(training_operations(recipe, survey.OBJECTIVE.shape(architecture), entries))
            / recipe.phases[0].steps
            / 5e10
        )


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
    rows = [grid.catalog.models[name] for name in grid.models("text")]
    assert [row.replicates for row in rows[::3]] == [label, f"{label} (2)", "Own BPE (500)"]
    seeds = [grid.recipe_of("text", name).seed for name in grid.models("text")]
    assert seeds == [1, 2, 3, 1001, 1002, 1003, 1, 2, 3]


def test_more_minutes_train_longer_until_the_text_is_used_up(trial, text, tmp_path):
    def tokens(minutes):
        grid = trial("--train", 400, "--train", 500, "--minutes", minutes, folder=tmp_path / str(minutes))
        recipe = grid.recipe_of("text", "t1-s1")
        return recipe.phases[0].steps * recipe.batch * recipe.phases[0].length

    assert tokens(1.0) < tokens(60) == tokens(600) < 4 * text.stat().st_size / 3
    with pytest.raises(InputError, match="too little time for 6 models"):
        tokens(0.5)


def test_a_large_vocabulary_is_pruned(trial, folders, monkeypatch):
    monkeypatch.setattr(survey, "LARGE", 300)
    assert trial("-t", folders[2], "--train", 400).tokenizer("text", "t1").prune == "t1-whole"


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
    assert len(grid.models("text")) == 6 and "Lower is refused" in grid.config.notice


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

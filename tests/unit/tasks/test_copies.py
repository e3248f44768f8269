"""No model is scored on what it was trained on, or else the clean score stands beside the score."""

import json
import random
import shutil
import unicodedata
from pathlib import Path

import pytest
from support import build, goodtok, json_lines, read_csv, study, write
from support.simulation import simulate_study

from goodtok import paths
from goodtok.artifacts import exports
from goodtok.config.datasets import Dataset
from goodtok.errors import InputError
from goodtok.files import read_json, write_json_lines
from goodtok.tasks import TASKS
from goodtok.tasks.copies import text_key
from goodtok.tasks.dataset import write_dataset

SPELLINGS = (
    str,
    str.upper,
    lambda text: f" {text}".replace(" ", "\u00a0 "),
    lambda text: unicodedata.normalize("NFD", text),
)
SHARES = {"shares": {"train": 80, "dev": 10, "test": 10}}
TWINS = ["monomodel-monotok", "monomodel-mberttok"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def example(task, number, spell=str, label=0):
    text = spell(f"café number {number}")
    words = text.split()
    return {
        "sa": {"text": text, "label": str(label)},
        "ner": {"words": words, "tags": ["B-PER", "O", ("O", "B-LOC")[label]]},
        "pos": {"words": words, "tags": ["NOUN", "NOUN", ("NUM", "X")[label]]},
        "udp": {"words": words, "heads": [0, 1, 1 + label], "relations": ["root", "dep", "dep"]},
        "qa": {
            "question": spell("Où?"),
            "context": text,
            "answers": [{"text": text[: 3 + label], "start": 0}],
        },
    }[task]


def converted(task, settings=None, as_in_paper=False, **splits):
    """By split, the number in each example."""
    for name, examples in splits.items():
        write_json_lines(Path(f"{name}.jsonl"), examples)
    row = Dataset.parse({"source": "s", **{name: f"{name}.jsonl" for name in splits}, **(settings or {})})
    write_dataset(TASKS[task], row, Path(), Path("out"), as_in_paper)
    found = {file.stem: json_lines(file.read_text()) for file in Path("out").glob("*.jsonl")}
    return {
        name: [int((row.get("words") or (row.get("text") or row["context"]).split())[-1]) for row in rows]
        for name, rows in found.items()
    }


def reviews(numbers):
    return [example("sa", number, label=number % 2) for number in numbers]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Işık İyi", "ışık iyi", True),
        ("STRASSE", "straße", True),
        ("ＯＫ 한", "o\u200bk\r\n\u1112\u1161\u11ab\ufeff", True),
        ("ΟΔΟΣ", "οδος", True),
        ("cafe", "café", False),
        ("good!", "good?", False),
        ("कल", "काल", False),
    ],
)
def test_what_makes_a_copy(one, other, same):
    assert (text_key(one) == text_key(other)) == same


@pytest.mark.parametrize(
    ("task", "split"),
    [
        *((task, {}) for task in TASKS),
        ("qa", {"by_context": True}),
        ("sa", {"within": "label"}),
        ("sa", {"shuffle": False}),
    ],
)
def test_copies_stay_on_one_side_and_none_is_lost(task, split):
    draw = random.Random(0)
    numbers = draw.choices(range(150), k=400)
    train = [example(task, n, draw.choice(SPELLINGS), draw.randrange(2)) for n in numbers]
    found = converted(task, {"split": SHARES | split}, train=train)
    assert sorted(n for own in found.values() for n in own) == sorted(numbers)
    assert sum(len(set(own)) for own in found.values()) == len(set(numbers))
    counted = set if "by_context" in split else list
    for name in ("dev", "test"):
        assert len(counted(found[name])) == pytest.approx(len(counted(numbers)) / 10, abs=2 if split else 0)


def test_copies_in_two_files_stay_on_one_side():
    write_json_lines(Path("more.jsonl"), reviews(range(50, 150)))
    settings = {"train": ["train.jsonl", "more.jsonl"], "split": SHARES | {"within": "file"}}
    found = converted("sa", settings, train=reviews(range(100)))
    assert sum(map(len, found.values())) == 200 and sum(len(set(own)) for own in found.values()) == 150


def test_without_copies_the_split_is_the_papers():
    ours, papers = (
        converted("sa", {"split": SHARES}, flag, train=reviews(range(97))) for flag in (False, True)
    )
    assert ours == papers


def test_a_text_that_fills_half_the_file_does_not_become_the_test_set():
    found = converted("sa", {"split": SHARES | {"shuffle": False}}, train=reviews([*range(1, 51), *[0] * 50]))
    assert found["train"].count(0) == 50 and found["test"] == list(range(41, 51))


@pytest.mark.parametrize("task", TASKS)
def test_dev_and_test_items_leave_train_and_stay_whole(task, caplog):
    splits = {
        "train": [example(task, n, SPELLINGS[n % 4], n % 2) for n in [*range(10), 1]],
        "dev": [example(task, n) for n in (0, 1, 1, 20)],
        "test": [example(task, n) for n in (1, 2, 3, 21)],
    }
    held_out = {"dev": [0, 1, 1, 20], "test": [1, 2, 3, 21]}
    assert converted(task, **splits) == {"train": list(range(4, 10)), **held_out}
    assert read_json(Path("out/report.json"))["left_out"] == {"drop_overlap": 5}
    assert "5 of 11 examples leave train" in caplog.text
    assert converted(task, as_in_paper=True, **splits) == {"train": [*range(10), 1], **held_out}


def test_another_question_on_a_paragraph_is_no_copy():
    train = [example("qa", 1), example("qa", 1) | {"question": "When?"}, example("qa", 2)]
    assert converted("qa", train=train, dev=train[:1])["train"] == [1, 2]


def test_our_own_dev_split_holds_no_test_item():
    found = converted(
        "sa",
        {"split": {"shares": {"train": 90, "dev": 10}}},
        train=reviews(range(100)),
        test=reviews(range(70)),
    )
    assert len(found["dev"]) == 10 and sorted(found["train"] + found["dev"]) == list(range(70, 100))


def test_too_few_different_examples_are_refused():
    with pytest.raises(
        InputError, match="train holds no examples, since the train files have too few that differ"
    ):
        converted("sa", {"split": SHARES}, train=reviews([0, 1] * 20))


def scored_study(in_train):
    """Of 40 examples, the first twin gets 0 to 24 right, and the second 20 to 39."""
    grid = study(languages=["tr"], tasks=["sa"], models=TWINS, seeds=[1, 2])
    simulate_study(grid, Path())
    data = Path(paths.DATASET.format(language="tr", task="sa"))
    train = [example("sa", n, SPELLINGS[n % 4]) | {"id": n} for n in [*range(in_train), 99]]
    write_json_lines(data / "train.jsonl", train)
    for cell, right in zip(grid.cells(), (range(25), range(20, 40)), strict=True):
        for seed in grid.config.seeds:
            run = Path(paths.RUN.format(**cell._asdict(), seed=seed))
            for folder, known in ((data, range(40)), (run / "predictions", right)):
                labelled = (example("sa", n, label=(n + (n not in known)) % 2) | {"id": n} for n in range(40))
                write_json_lines(folder / "dev.jsonl", labelled)
                shutil.copyfile(folder / "dev.jsonl", folder / "test.jsonl")
            files = ["--predictions", run / "predictions", "--tallies", run / "tallies.json"]
            goodtok("score-run", "--task", "sa", "--dataset", data, *files, "--output", run / "metrics.json")
    return grid


def exported(grid, source="measured"):
    exports.export_scores(exports.scores(grid, source), Path("scores"))
    return [row for row in read_csv(Path("scores.csv")) if row["split"] == "test"]


def clean_columns(grid):
    return [(row["value"], row["percent_in_train"], row["clean_value"]) for row in exported(grid)]


def test_the_clean_score_stands_beside_the_score():
    grid = scored_study(in_train=20)
    metrics = read_json(Path(f"results/runs/tr/{TWINS[0]}/sa/seed1/metrics.json"))
    assert metrics["test"] == {"accuracy": 62.5, "clean_accuracy": 25}
    assert clean_columns(grid) == [("62.5", "50.0", "25.0"), ("50.0", "50.0", "100.0")]
    rows = build("tables/table3", grid)
    assert [(row["sa_test_accuracy"], row["sa_test_clean_accuracy"]) for row in rows] == [
        ("62.5", "25.0"),
        ("50.0", "100.0"),
    ]
    assert "| (clean) | (25.0) |" in Path("tables/table3.md").read_text()
    assert float(build("tables/differences", grid)[0]["clean_difference"]) == -75
    assert "| −75.00 |" in Path("tables/differences.md").read_text()
    (row,) = build("verdict", grid)
    assert (row["first_clean_score"], row["second_clean_score"]) == ("25.0", "100.0")
    assert row["verdict"].endswith(
        "50.0% of the test examples have a copy in train. On the others, MonoModel-MonoTok scores 25.0 and"
        " MonoModel-mBERTTok scores 100.0, which reverses the order."
    )
    assert "62.5 (25.0)" in Path("verdict.md").read_text()
    assert "clean_value" not in exported(grid, "published")[0]


def test_a_split_that_is_all_in_train_has_no_clean_score():
    grid = scored_study(in_train=40)
    assert clean_columns(grid)[0] == ("62.5", "100.0", "")
    build("tables/table3", grid)
    assert "| (clean) | (none) |" in Path("tables/table3.md").read_text()
    assert build("verdict", grid)[0]["verdict"].endswith("there is no clean score.")


@pytest.mark.parametrize("recorded", [True, False])
def test_tables_are_silent_without_copies_or_without_a_record_of_them(recorded):
    grid = scored_study(in_train=0)
    for file in [] if recorded else Path().glob("results/runs/**/checks.json"):
        write(file, json.dumps({k: v for k, v in read_json(file).items() if k != "percent_in_train"}))
    assert clean_columns(grid)[0] == (("62.5", "0.0", "62.5") if recorded else ("62.5", "", ""))
    for name in ("tables/table3", "tables/differences", "verdict"):
        build(name, grid)
        assert "clean" not in Path(f"{name}.md").read_text().lower()

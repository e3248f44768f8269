"""A number that cannot be trusted says so where it stands."""

import random
from pathlib import Path

import numpy as np
import pytest
from support import build, goodtok, read_csv, study, write
from support.simulation import simulate_study

from goodtok import paths
from goodtok.artifacts import exports
from goodtok.config.datasets import Dataset
from goodtok.errors import InputError
from goodtok.files import read_json, write_json_lines
from goodtok.stats.uncertainty import paired_noise
from goodtok.tasks import TASKS, scoring
from goodtok.tasks.convert import convert_file
from goodtok.tasks.dataset import write_dataset
from goodtok.tasks.records import read_examples
from goodtok.tasks.run_checks import answer_ceiling, divergence
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dataset(task="sa", settings=None, as_in_paper=False, **splits):
    for name, text in splits.items():
        write(Path(f"{name}.tsv"), text)
    row = Dataset.parse({"source": "s", **{name: f"{name}.tsv" for name in splits}, **(settings or {})})
    write_dataset(TASKS[task], row, Path(), Path("out"), as_in_paper)
    return read_json(Path("out/report.json"))


def reviews(*labels, start=0):
    return "text\tlabel\n" + "".join(f"text {n}\t{label}\n" for n, label in enumerate(labels, start))


@pytest.mark.parametrize(
    ("task", "train", "test", "named"),
    [
        (
            "sa",
            reviews("positive", "negative"),
            reviews("pos", "neg", start=2),
            r"'positive'.*test has 'pos'",
        ),
        ("ner", "a\tB-PERSON\nb\tO\n", "c\tB-PER\nb\tO\n", "'PERSON'.*test has 'PER'"),
        ("pos", "1\ta\t_\tNOUN" + "\t_" * 6, "1\tb\t_\tNN" + "\t_" * 6, "'NOUN'.*test has 'NN'"),
    ],
)
def test_a_split_that_shares_no_label_with_train_is_refused(task, train, test, named):
    with pytest.raises(InputError, match=f"test shares no label with train.*{named}"):
        dataset(task, train=train, test=test)


def test_unseen_and_stray_labels_are_named(caplog):
    train = reviews(*["positive", "negative"] * 20, "N/A", "positive.")
    stray, unseen = dataset(train=train, test=reviews("positive", *["neutral"] * 3))["remarks"]
    assert (
        "slips: 'n/a' (1), 'positive.' (1)." in stray
        and "train lacks" in unseen
        and "'neutral' (3)" in unseen
    )
    assert stray in caplog.text and unseen in caplog.text
    assert not dataset(train=reviews(-1, 1, 1.5, 15), test=reviews(1))["remarks"]


def test_an_empty_train_split_and_an_empty_token_are_refused():
    with pytest.raises(InputError, match="which leaves train empty"):
        dataset(train=reviews(0, 1), dev=reviews(0, 1))
    with pytest.raises(InputError, match=r"train\.tsv:2: the token in column 1 is empty"):
        dataset("ner", train="a\tO\n\tB-PER\nc\tO\n")
    with pytest.raises(InputError, match=r"a\.jsonl:1: token 2 of this sentence is empty"):
        convert_file(TASKS["ner"], write(Path("a.jsonl"), '{"tokens": ["a", ""], "tags": ["O", "O"]}'))


@pytest.mark.parametrize(
    ("losses", "diverged"),
    [
        ([1.3, 263, 40, 2, 0.9, 0.8, 0.7], True),
        ([0.7, 0.6, 3, 4, 3, 0.7, 0.7, 0.7], True),
        ([0.3, 0.1, 0.1, 0.7, 0.7, 0.7], True),
        ([0.7, 0.5, 0.2, 6, 0.1, 0.1, 0.1], False),
        ([0.69, 0.75, 0.66, 0.8, 0.71], False),
        ([0.7], False),
    ],
)
def test_a_rising_loss_is_told_from_a_hard_batch(losses, diverged):
    write_json_lines(Path("curve"), [{"step": 0, "dev_f1": 1}, *({"loss": loss} for loss in losses)])
    assert bool(divergence(Path("curve"))) == diverged


@pytest.mark.parametrize("rate", [0.005, 5])
def test_a_real_run_is_marked_only_if_it_diverged(checkpoint, datasets, rate):
    inputs = ["--task", "pos", "--dataset", datasets / "pos", "--tokenizer", checkpoint]
    recipe = {"learning_rate": rate, "batch": 8, "length": 64, "epochs": 3}
    goodtok("finetune", *inputs, "--recipe", recipe, "--encoder", checkpoint, "--output", "run")
    files = ["--predictions", "run/predictions", "--curve", "run/curve.jsonl", "--output", "run/metrics.json"]
    goodtok("score-run", *inputs, *files)
    warning = read_json(Path("run/checks.json"))["warnings"]["test"]
    assert warning.startswith("diverged (loss from ") if rate == 5 else not warning


@pytest.mark.parametrize("name", ["sa", "pos", "udp"])
def test_no_constant_prediction_beats_the_trivial_one(datasets, name):
    task = TASKS[name]
    gold = read_examples(datasets / name / "test.jsonl", task.record)

    def constant(example, label, distance):
        if name == "sa":
            return example.model_copy(update={"label": label})
        labels = [label] * len(example.words)
        heads = [distance and word + distance for word in range(1, len(labels) + 1)]
        return example.model_copy(
            update={"tags": labels} if name == "pos" else {"heads": heads, "relations": labels}
        )

    labels = {label for example in gold for label in example.classes}
    scores = (
        task.score(gold, [constant(e, label, d) for e in gold]) for label in labels for d in range(-9, 10)
    )
    assert max(score[task.primary] for score in scores) == task.score(gold, task.trivial(gold))[task.primary]


def rescore(cell, seed, predictions=None):
    run, data = paths.RUN.format(**cell._asdict(), seed=seed), paths.DATASET.format(**cell._asdict())
    for file in Path(run, "predictions").iterdir() if predictions else ():
        write(file, predictions(file.read_text()))
    options = ["--curve", f"{run}/curve.jsonl", "--tallies", f"{run}/tallies.json", "--answer-length", 2]
    options = (
        [*options, "--tokenizer", f"results/tokenizers/tr/{cell.model.split('-')[1]}"]
        if cell.task == "qa"
        else options[:4]
    )
    goodtok(
        "score-run",
        "--task",
        cell.task,
        "--dataset",
        data,
        "--predictions",
        f"{run}/predictions",
        *options,
        "--output",
        f"{run}/metrics.json",
    )


def test_a_trivial_run_keeps_its_number_and_is_marked_everywhere():
    models = ["mbert", "adapter-task", "monomodel-monotok", "monomodel-mberttok"]
    simulate_study(grid := study(languages=["tr"], tasks=["ner"], models=models, figures={"dpi": 50}), Path())
    for cell in grid.cells():
        broken = cell.model in ("adapter-task", "monomodel-monotok")
        rescore(cell, 2, (lambda text: text.replace("B-PER", "O")) if broken else None)
    warning = "seed 2 did not beat the trivial predictor (0.0)"
    goodtok("artifact", "scores", "--spec", exports.scores(grid).as_dict(), "--output", "scores")
    rows = read_csv(Path("scores.csv"))
    assert {row["seeds"] for row in rows} == {"3"}
    assert {row["model"]: row["warning"] for row in rows} == dict(
        zip(models, ("", warning, warning, ""), strict=True)
    )
    for name in ("table3", "table10", "spread", "differences", "comparison", "pieces"):
        assert any(warning in row["warning"] for row in build(f"tables/{name}", grid))
        assert "‡" in Path(f"tables/{name}.md").read_text().split("\n\n")[0]
    assert Path("tables/table3.md").read_text().split("\n\n")[0].count("‡") == 1
    for name in ("fig2", "differences", "pieces"):
        assert any(warning in row["warning"] for row in build(f"figures/{name}", grid))
    for name in ("figures/fig6a", "claims"):
        assert "did not beat the trivial predictor" in build(name, grid)[0]["origin"]


def test_a_count_that_chance_gives_does_not_hold():
    rows = {row["claim"]: row for row in build("claims", study(), "published")}
    assert rows["adapters-over-mbert"]["verdict"] == "does not hold"
    assert rows["monotok-adapter-is-best"]["verdict"].startswith("holds")


def test_questions_on_one_paragraph_are_resampled_together():
    draw, runs = random.Random(0), []

    def questions(right):
        for number in range(400):
            answer = {"text": "x" if right(number // 10) else "b", "start": 0}
            yield {"id": str(number), "question": "?", "context": f"x b {number // 10}", "answers": [answer]}

    write_json_lines(Path("gold/dev.jsonl"), questions(lambda _: True))
    for known in ({*draw.sample(range(40), 25)}, {*draw.sample(range(40), 15)}):
        write_json_lines(Path("run/dev.jsonl"), questions(known.__contains__))
        runs.append(np.array([scoring.RunFiles(TASKS["qa"], Path("gold"), Path("run")).tallies()] * 2))
    difference, noise = paired_noise(*runs, scale=100)
    interval = noise.interval(difference)
    by_paragraph = 10 * (runs[0] - runs[1])[0, :, 0]
    assert difference == 25 and len(by_paragraph) == 40
    assert interval.high - difference == pytest.approx(1.96 * by_paragraph.std() / 40**0.5, rel=0.05)


def test_each_tokenizers_ceiling_stands_beside_a_qa_difference():
    grid = study(
        languages=["tr"], tasks=["qa"], models=["monomodel-monotok", "monomodel-mberttok"], seeds=[1]
    )
    simulate_study(grid, Path())
    for file in Path().glob("results/**/dev.jsonl"):
        write(file, file.read_text().replace('"a b', '"aa b'))
    WordPiece([*SPECIAL_TOKENS, "aa"], {"do_lower_case": False}).save(Path("results/tokenizers/tr/monotok"))
    for cell in grid.cells():
        rescore(cell, 1)
    (row,) = build("tables/differences", grid)
    # "aa b" has two pieces and three. Two pieces of the three give only one of its words.
    assert (float(row["ceiling"]), float(row["against_ceiling"])) == (100, pytest.approx(200 / 3))
    assert "| 100.0, 66.7 |" in Path("tables/differences.md").read_text()


def test_finnish_answers_are_capped_more_by_mbert(mirror):
    gold = convert_file(TASKS["qa"], mirror / "qa/tydiqa_goldp/finnish_tydiqa_dev.json")
    found = []
    for name in ("bert-base-multilingual-cased", "bert-base-finnish-cased-v1"):
        tokenizer = load_tokenizer(mirror / "vocab" / name)
        sizes = (map(len, tokenizer.encode(answer.text for answer in q.answers)) for q in gold)
        capped, free = (answer_ceiling(TASKS["qa"], gold, tokenizer, cap)["f1"] for cap in (30, 1000))
        found.append((sum(min(own) > 30 for own in sizes), free - capped))
    assert [count for count, _ in found] == [65, 33] and found[0][1] > found[1][1] > 0


def test_table7_gives_the_share_of_test_items_in_train(mirror):
    grid = study(languages=["zh"], tasks=["sa"])
    write_dataset(
        TASKS["sa"],
        grid.dataset("zh", "sa"),
        mirror / "sa/chnsenticorp",
        Path("results/datasets/zh/sa"),
        True,
    )
    (row,) = build("tables/table7", grid)
    assert round(float(row["test_percent_in_train"]), 1) == 27.6


def test_the_share_is_of_what_is_left_in_train():
    splits = {"train": reviews(0, 1, 0, 1), "test": reviews(0, 1, 0, 1, start=3)}
    assert dataset(as_in_paper=True, **splits)["splits"]["test"]["percent_in_train"] == 25
    assert (
        dataset(settings={"drop_overlap": True}, as_in_paper=True, **splits)["splits"]["test"][
            "percent_in_train"
        ]
        == 0
    )

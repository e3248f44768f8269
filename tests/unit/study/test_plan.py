"""What `plan` counts."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from support import DEMO_CONFIG, ROOT, goodtok, study, write
from support.simulation import simulate_study

from goodtok.config.recipes import Finetuning
from goodtok.files import read_json
from goodtok.study.costs import Estimate
from goodtok.study.forecast import CORPUS_SPEED, TOKENIZER_SPEED
from goodtok.study.sizes import Sizes, item_lengths
from goodtok.study.speeds import CPU_SPEEDS, GPU_SPEEDS
from goodtok.tasks.heads.windows import question_windows
from goodtok.tasks.records import Question, read_examples
from goodtok.training.autotune.record import Candidate, Outcome, Record


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(*options, **selection):
    page = goodtok("plan", "--configfile", ROOT / "config.yaml", *options, "--config", selection)
    rows = re.findall(r"^\| ([\w -]+) \| (\d.*) \|$", page, re.M)
    return {name: [float(text.replace(",", "")) for text in cells.split(" | ")] for name, cells in rows}, page


def test_the_plan_of_the_whole_study():
    rows, page = plan()
    scratch, embeddings = 64 * (900_000 * 128 + 100_000 * 512), 64 * 250_000 * 512
    hours = (10 * scratch / 238_000 + 15 * embeddings / 396_000 + 25 * 25) / 3600
    assert rows["Pretraining"][:4] == [25, 0, 0, round(hours, 1)] and rows["Fine-tuning"][:2] == [762, 0]
    assert "resources/manual/ner/conll2003/eng.train" in page and "one H100" in page


def test_a_plan_takes_the_speeds_that_the_docs_give():
    documented = (ROOT / "docs/speed.md").read_text()
    for gpu, cpu in zip(GPU_SPEEDS[1:], CPU_SPEEDS[1:], strict=True):
        assert f"| {gpu:,} | {cpu:,} |" in documented
    assert f" {CORPUS_SPEED:,} " in documented and f" {TOKENIZER_SPEED:,}" in documented
    assert "2 CPU cores" in plan(cluster={"gpu": "none"}, compute={"training_threads": 2})[1]


@pytest.mark.parametrize("example", ["english-small", "short-runs"])
def test_the_plan_still_fits_the_examples_that_it_was_fitted_to(mirror, example):
    """This notices a change, and says nothing of the error on another study. The next tests do."""
    row = re.search(rf"`examples/{example}` \| (.*) \|", (ROOT / "docs/speed.md").read_text())
    _, hours, _, gigabytes = map(float, row[1].split(" | "))
    rows, _ = plan("--configfile", ROOT / "examples" / example / "config.yaml", mirror=str(mirror))
    assert 1 / 1.5 < rows["Total"][4] / hours < 1.5 and 1 / 1.5 < rows["Total"][5] / gigabytes < 1.5


def planned_over_taken(pack, config, **selection):
    """For the training that a pack records. The plan starts in an empty study, and so knows none of it."""
    grid = study(ROOT / config, cluster={"gpu": "none"}, **selection)
    jobs = [cost.work for cost in Estimate(grid).costs() if cost.label in ("Pretraining", "Fine-tuning")]
    places = [f"/{language}/" for language in grid.config.languages]
    with zipfile.ZipFile(ROOT / pack) as archive:
        taken = [
            json.loads(archive.read(name))["seconds"]
            for name in archive.namelist()
            if name.endswith("/provenance.json") and any(place in name for place in places)
        ]
    assert len(jobs) == len(taken) and not any(job.timed_by for job in jobs)
    # A record leaves out the start of its job.
    return sum(job.cpu_seconds / job.cores - CPU_SPEEDS.start_up for job in jobs) / sum(taken)


# These packs were made after the speeds were set. Never fit to them: measure another study for that.
def reproduction_ratio(language, **selection):
    folder = Path("examples/reproduction")
    models = ["mbert", "adapter-task"]
    return planned_over_taken(
        folder / "pack.zip", folder / "config.yaml", languages=[language], models=models, **selection
    )


@pytest.mark.parametrize("language", ["ko", "tr"])
def test_an_unseen_run_of_mbert_is_planned_within_15_percent(mirror, language):
    assert reproduction_ratio(language, mirror=str(mirror)) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("language", ["ko", "tr"])
def test_without_its_data_an_unseen_run_is_planned_at_most_60_percent_too_long(language):
    assert 1 < reproduction_ratio(language) < 1.6


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("demo", "examples/demo/config.yaml"),
        ("every-stage", "examples/every-stage/config.yaml"),
        ("causal", "tests/golden/causal.yaml"),
    ],
)
def test_an_unseen_tiny_study_is_planned_within_a_factor_of_3(name, config):
    """Their steps take milliseconds, on a machine that had other work."""
    assert 1 / 3 < planned_over_taken(f"tests/golden/{name}/pack.zip", config) < 3


def test_a_plan_has_no_hours_for_a_model_that_equals_another():
    selection = {"languages": ["tr"], "models": ["monomodel-monotok"]}
    once, twice = plan(**selection)[0], plan(**selection, vary={"equal": ["steps", "text"]})[0]
    for stage in ("Pretraining", "Fine-tuning"):
        assert twice[stage][0] == 2 * once[stage][0] and twice[stage][3] == once[stage][3] > 0


def test_a_plan_counts_what_is_done_and_takes_its_speed():
    selection = {"languages": ["tr"], "models": ["mono", "mbert"], "tasks": ["pos"]}
    simulate_study(study(**selection, seeds=[1]), Path())
    for file in Path("results/runs").rglob("provenance.json"):
        write(file, json.dumps(read_json(file) | {"seconds": 7200, "device": "Abacus"}))
    rows, page = plan(**selection)
    assert rows["Fine-tuning"][:4] == [6, 2, 0, 8.0] and "Abacus" in page and "H100" not in page
    rows, page = plan(**selection, recipes={"finetuning": {"default": {"epochs": 1}}})
    assert rows["Fine-tuning"][:3] == [6, 0, 2] and "Abacus" not in page


def test_a_plan_takes_the_speeds_of_the_trial():
    selection = {"languages": ["tr"], "models": ["monomodel-monotok", "mbert"], "tasks": ["pos"]}
    grid, record = study(**selection), Record(device="Abacus", torch="2")
    sizes, plain = Sizes(grid), Candidate(tokens_per_pass=8192)
    record.add(
        sizes.pretraining("tr", "monomodel-monotok"), Outcome(candidate=plain, step_seconds=[0.36, 3.6])
    )
    tagging = sizes.finetuning(next(iter(grid.cells())))
    record.add(tagging, Outcome(candidate=Candidate(), step_seconds=[4]))
    rows, page = plan(**selection)
    assert rows["Pretraining"][3] == 90 + 100 and "Abacus" in page
    record.add(tagging, Outcome(candidate=Candidate(runs=2), step_seconds=[2]))
    assert plan(**selection)[0]["Fine-tuning"][3] == pytest.approx(rows["Fine-tuning"][3] / 2, rel=0.02)


def test_a_plan_counts_the_examples_that_are_at_hand(datasets):
    grid = study(DEMO_CONFIG)
    for cell in grid.cells():
        lines = {file.stem: file.read_bytes().count(b"\n") for file in (datasets / cell.task).glob("*.jsonl")}
        assert Sizes(grid).data(cell).examples == lines


@pytest.mark.parametrize(("length", "stride"), [(16, 4), (32, 64), (64, 16)])
def test_a_plan_counts_the_windows_that_training_makes(datasets, tokenizer, length, stride):
    recipe = Finetuning(learning_rate=1, batch=1, epochs=1, length=length, stride=stride)
    questions = read_examples(datasets / "qa/train.jsonl", Question)
    made = [window.tokens for window in question_windows(questions, tokenizer, recipe)]
    assert [size for question in questions for size in item_lengths(question, tokenizer, recipe)] == made

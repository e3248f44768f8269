"""A language with several datasets for one task."""

from pathlib import Path

import pytest
from support import DEMO_DATA, build, study
from support.simulation import simulate_study

from goodtok.artifacts import registry
from goodtok.errors import InputError
from goodtok.study.jobs import Jobs
from goodtok.study.stages import DATASET, FINETUNING

FURTHER = {
    "treebank-web": str(DEMO_DATA / "demo-ud-train.conllu"),
    "datasets": {"sa-hotels": {"train": str(DEMO_DATA / "reviews.csv")}},
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def turkish(entry=FURTHER, **config):
    return study(**{"languages": ["tr"], "catalog": {"languages": {"tr": entry}}} | config)


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        (["pos", "sa"], ["sa", "sa-hotels", "pos", "pos-web"]),
        (["udp-web", "ner"], ["ner", "udp-web"]),
    ],
)
def test_a_task_selects_all_its_datasets_and_a_name_selects_one(asked, found):
    assert turkish(tasks=asked).tasks("tr", "mbert") == found


def test_the_papers_jobs_stay_as_they_are():
    def trainings(grid):
        return {
            job.output: (job.command_line(), job.settings_digest)
            for job in Jobs(grid).selected()
            if job.training
        }

    assert trainings(turkish()).items() > trainings(turkish({"name": "Turkish"})).items()


def test_each_has_its_own_files_and_recipe_on_top_of_its_tasks():
    recipes = {"finetuning": {"tasks": {"pos": {"epochs": 2, "batch": 3}, "pos-web": {"epochs": 5}}}}
    jobs = Jobs(turkish(recipes=recipes))
    plain, further = (jobs.of(FINETUNING, "tr", "mbert", task, "1") for task in ("pos", "pos-web"))
    assert [(job.options["recipe"].epochs, job.options["recipe"].batch) for job in (plain, further)] == [
        (2, 3),
        (5, 3),
    ]
    assert further.output == "results/runs/tr/mbert/pos-web/seed1/predictions"
    assert "--task pos " in further.command_line() and "datasets/tr/pos-web " in further.command_line()
    assert [given.path for given in jobs.of(DATASET, "tr", "pos-web").inputs] == [FURTHER["treebank-web"]]
    assert jobs.catalog.languages["tr"].treebanks == ["tr-imst", "tr-treebank-web"]


def test_all_are_kept_out_of_the_corpus():
    grid = turkish(FURTHER | {"as_in_paper": False}, tasks=["pos"])
    assert {"pos", "pos-web", "sa-hotels"} <= set(grid.kept_out("tr"))


@pytest.mark.parametrize(
    ("entry", "config", "fault"),
    [
        ({"datasets": {"sa": ["a", "b"]}}, {}, "a key of its own, such as sa-news"),
        ({"datasets": {"hotels": "imdb"}}, {}, "unknown task 'hotels'"),
        (FURTHER, {"tasks": ["pos-wbe"]}, "pos-web"),
    ],
)
def test_a_slip_is_named(entry, config, fault):
    with pytest.raises(InputError, match=fault):
        turkish(entry, **config)


@pytest.mark.slow
def test_every_artifact_shows_them_and_the_papers_counts_leave_them_out():
    selection = {"tasks": ["pos", "sa"], "seeds": [1, 2], "figures": {"dpi": 30}}
    simulate_study(grid := turkish(**selection), Path())
    for name in (
        "tables/table3",
        "tables/spread",
        "figures/gains",
        "figures/curves",
        "figures/pieces",
        "verdict",
    ):
        assert "pos-web" in str(build(name, grid))
    for name in {*registry.BY_PATH} - {"tables/bits", "tables/averages", "design", "tokenizer", "model"}:
        build(name, grid, registry.BY_PATH[name].sources[0])
    plain = turkish({"name": "Turkish"}, **selection)
    for name in ("claims", "tables/comparison", "figures/fig6a"):
        assert build(name, grid) == build(name, plain)

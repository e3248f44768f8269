"""The pack that the repository ships, and what the README and the manual quote from it."""

import zipfile

import numpy as np
import pytest
from matplotlib.image import imread
from support import ROOT, planned_jobs, read_csv, study
from support.offline import make_offline

from goodtok.packs.reading import opened_pack
from goodtok.study import setups
from goodtok.study.jobs import Jobs

EXAMPLE = ROOT / "examples/reproduction"
METRICS = {"fertility": 3, "continued": 3, "unknown": 4}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """From the README's command, with neither torch nor a network."""
    top = tmp_path_factory.mktemp("reproduction")
    make_offline("reproduction", "REPRODUCTION", top)
    assert not (top / "study/resources").exists()
    return top / "study/results"


def table_under(heading):
    section = (ROOT / "docs/results.md").read_text().split(f"\n### {heading}\n")[1].split("\n#")[0]
    lines = [line for line in section.splitlines() if line.startswith("|")]
    return sorted(line.strip("| ").split(" | ") for line in lines[2:])


def test_the_manual_gives_the_packs_scores(results):
    names = study().catalog.languages
    rows = [
        [
            *(
                names[row["language"]].name,
                f"{row['task']} {row['metric']}",
                f"`{row['model']}`",
                row["split"],
            ),
            *(f"{float(row['ours']):.2f}", f"{float(row['published']):.1f}"),
        ]
        for row in read_csv(results / "tables/comparison.csv")
    ]
    assert rows and table_under("Scores") == sorted(rows)
    assert "left out" not in (results / "tables/comparison.md").read_text()


def test_the_manual_gives_the_packs_tokenizer_metrics(results):
    names = study().catalog.languages
    rows = [
        [
            *(names[row["language"]].name, f"`{row['tokenizer']}`", f"{int(row['words']):,}"),
            *(f"{float(row[metric]):.{places}f}" for metric, places in METRICS.items()),
        ]
        for row in read_csv(results / "tokenizer_metrics.csv")
    ]
    assert rows and table_under("Tokenizers") == sorted(rows)


def test_the_readme_quotes_the_packs_scores(results):
    text = " ".join((ROOT / "README.md").read_text().split())
    tested = [row for row in read_csv(results / "tables/comparison.csv") if row["split"] == "test"]
    assert tested and "make reproduction" in text
    for row in tested:
        assert f"{float(row['ours']):.1f} (the paper has {float(row['published']):.1f})" in text


@pytest.mark.parametrize("name", ["comparison", "fig1b"])
def test_the_readme_shows_the_packs_figures(results, name):
    assert f'src="docs/{name}.png"' in (ROOT / "README.md").read_text()
    shown, drawn = (imread(folder / f"{name}.png") for folder in (ROOT / "docs", results / "figures"))
    np.testing.assert_allclose(shown, drawn, atol=0.25)


def test_the_figures_name_treebanks_that_are_not_the_papers(results):
    for name in ("fig1b", "fig1c"):
        origin = read_csv(results / f"figures/{name}.csv")[0]["origin"]
        assert "treebanks: en (LinES, ParTUT), ko (GSD), ru (Taiga). " in origin


def test_the_pack_is_of_the_examples_config():
    jobs = Jobs(study(EXAMPLE / "config.yaml"))
    with opened_pack(EXAMPLE / "pack.zip") as pack:
        packed = {output: job.stamp.settings for output, job in pack.manifest.jobs.items()}
    assert packed == {job.output: job.settings_digest for job in jobs.selected()}


def test_the_pack_holds_neither_text_nor_a_copied_vocabulary(results):
    with zipfile.ZipFile(EXAMPLE / "pack.zip") as archive:
        held = {name: archive.read(name) for name in archive.namelist() if name.startswith("results/")}
    assert {name.split("/")[1] for name in held} == {"runs", "datasets", "tokenizer_metrics"}
    assert not [name for name, content in held.items() if "predictions/" in name or not content.isascii()]
    assert "finetune_model" not in planned_jobs(results.parent, "table2", "curves", "provenance")


def test_the_arabic_example_is_the_papers_cell():
    grid = study(EXAMPLE / "arabic-ner.yaml")
    (cell,) = grid.cells()
    assert cell == ("ar", "mbert", "ner") and not setups.departures(grid, cell)


def test_the_three_languages_are_redrawn_as_the_manual_and_the_readme_give_them(results):
    folder = results.parents[1] / "study-three-languages"
    assert not (folder / "resources").exists()
    np.testing.assert_allclose(
        imread(ROOT / "docs/gains.png"), imread(folder / "results/figures/gains.png"), atol=0.25
    )
    manual = (ROOT / "docs/three-languages.md").read_text().replace("−", "-")
    readme, rows = (
        " ".join((ROOT / "README.md").read_text().split()),
        read_csv(folder / "results/figures/gains.csv"),
    )
    assert len(rows) == 6 and not any(row["winner"] for row in read_csv(folder / "results/verdict.csv"))
    for row in rows:
        keys = ("fertility_gap", "score", "against_score", "gain", "low", "high")
        gap, own, other, gain, low, high = (float(row[key]) for key in keys)
        assert f"| {gap:.2f} | {own:.1f} | {other:.1f} | {gain:.2f} | {low:.2f} to {high:.2f} |" in manual
    parsing = [float(row["gain"]) for row in rows if row["task"] == "udp"]
    assert (
        "{:.1f} points better in Hungarian, {:.1f} in Russian and {:.1f} in English".format(*parsing)
        in readme
    )


def test_the_three_languages_pack_is_of_its_config():
    example = ROOT / "examples/three-languages"
    jobs = Jobs(study(example / "config.yaml"))
    with opened_pack(example / "pack.zip") as pack:
        packed = {output: job.stamp.settings for output, job in pack.manifest.jobs.items()}
    assert sum(output.endswith("/predictions") for output in packed) == 48
    assert packed == {output: jobs.find(output).settings_digest for output in packed}

"""What the paper's own numbers give."""

import re
from pathlib import Path

import pytest
from support import build, read_csv, snakemake, study

from goodtok import paper
from goodtok.study import setups

FIVE = {"ar", "fi", "id", "ko", "tr"}
NEW = {f"{body}model-{tokenizer}tok" for body in ("mono", "mbert") for tokenizer in ("mono", "mbert")}
ADAPTERS = {"adapter-task", "adapter-task-lang", "adapter-task-lang-monotok"}
MODELS = {2: {"mono", "mbert"}, 3: {"mono", "mbert", *NEW}, 4: {"mbert", *ADAPTERS}}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    snakemake(folder, "published")
    assert [path.name for path in (folder / "results").iterdir()] == ["published"]
    assert not (folder / "resources").exists()
    return folder / "results/published"


def cells_of(table):
    return {
        (row["language"], row["model"], *column.split("_")): float(value)
        for row in read_csv(table)
        for column, value in row.items()
        if "_" in column and value
    }


@pytest.mark.parametrize("number", [2, 3, 4, 8, 9, 10])
def test_a_table_holds_every_printed_cell_and_no_other(published, number):
    base = number if number < 8 else number - 6
    wanted = {
        (row["language"], row["model"], row["task"], row["split"], row["metric"]): float(row["value"])
        for row in paper.rows("scores")
        if row["model"] in MODELS[base]
        and (base == 2 or row["language"] in FIVE)
        and (number >= 8 or row["split"] == "test" or row["task"] == "qa")
    }
    cells = cells_of(published / f"tables/table{number}.csv")
    assert {key: value for key, value in cells.items() if key[0] != "mean"} == wanted
    printed = re.findall(
        r"\d+\.\d(?=[*<| ])", (published / f"tables/table{number}.md").read_text().split("\n\n")[0]
    )
    assert list(map(float, printed)) == list(cells.values())


def test_means_match_but_for_the_misprints_which_are_reported(published):
    tables = {n: cells_of(published / f"tables/table{n}.csv") for n in "23489"}
    apart = {
        tuple(row.values())
        for row in paper.rows("averages")
        if abs(tables[row["table"]][("mean", *list(row.values())[1:5])] - float(row["value"])) > 0.11
    }
    assert apart == {
        *((table, "mono", "sa", "test", "accuracy", "92.4") for table in "28"),
        *((table, "mbert", "sa", "test", "accuracy", "91.0") for table in "28"),
        ("9", "monomodel-mberttok", "udp", "dev", "uas", "83.0"),
    }
    checked = read_csv(published / "tables/averages.csv")
    assert len(checked) == len(paper.rows("averages"))
    assert {tuple(row.values())[:6] for row in checked if row["misprinted"] == "True"} == apart
    assert "the paper prints 83.0" in (published / "tables/table9.md").read_text()


def test_a_mean_of_fewer_languages_is_no_misprint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not build("tables/averages", study(languages=["tr", "ko"]), "published")


def test_the_claims(published):
    assert (published / "claims.csv").read_text().startswith("claim,printed,wins,ties,losses,total,")
    rows = read_csv(published / "claims.csv")
    assert [list(row.values())[1:6] for row in rows[:5]] == [
        ["38/48", "33", "5", "10", "48"],
        ["20/24", "18", "2", "4", "24"],
        ["18/24", "17", "1", "6", "24"],
        ["18/24", "15", "3", "6", "24"],
        ["13/24", "13", "2", "9", "24"],
    ]
    assert [row["verdict"] for row in rows[:5]] == ["holds if ties count as wins"] * 3 + [
        "does not hold",
        "holds",
    ]
    named = {row["claim"]: row for row in rows}
    assert (named["small-losses"]["losses"], named["small-losses"]["found"]) == ("1", "0.90 in fi ner")
    assert named["small-losses"]["verdict"] == "does not hold"
    assert not any("other comparisons" in row["verdict"] for row in rows)
    assert named["largest-qa-em-gain"]["found"].startswith("id 6.10")
    assert named["mbert-splits-more"]["verdict"] == "not enough data"
    assert "may hide a real win" in (published / "claims.md").read_text()


def test_a_claim_gets_no_plain_verdict_from_other_data(tmp_path, monkeypatch):
    def verdict(claim, **selection):
        return {row["claim"]: row["verdict"] for row in build("claims", study(**selection), "published")}[
            claim
        ]

    monkeypatch.chdir(tmp_path)
    assert verdict("corpus-size-without-id", languages=["ar", "fi", "ko", "tr"]) == "not enough data"
    assert "other comparisons" in verdict("corpus-size-without-id", languages=["ar", "id", "ko", "tr"])
    assert "other comparisons" in verdict("mono-gains-most", tasks=["pos"])


def test_a_users_checkpoint_is_never_shown_as_the_papers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grid = study(languages=["tr"], catalog={"checkpoints": {"berturk": {"hub": "me/mine"}}})
    assert build("tables/table1", grid, "published")[0]["model"] == "BERTurk"
    assert build("tables/table1", grid)[0]["model"] == "me/mine"


def test_every_file_says_whose_numbers_it_holds(published):
    files = [file for file in published.rglob("*.*") if file.suffix in (".csv", ".md", ".tex", ".html")]
    assert {file.stem for file in files} == {
        *(f"table{number}" for number in range(1, 11)),
        *("fig1a", "fig2", "claims", "averages", "scores"),
    }
    assert all("Published by" in file.read_text() and "Measured" not in file.read_text() for file in files)


def test_corpus_sizes_have_sources_and_gaps(published):
    rows = read_csv(published / "figures/fig1a.csv")
    assert len(rows) == 18 and all(row["source"] for row in rows)
    assert [(row["language"], row["model"]) for row in rows if not row["words"]] == [
        (language, "mono") for language in ("ja", "ru", "zh")
    ]
    assert [row["language"] for row in rows if row["words"] and row["estimate"] == "False"] == ["id"]


@pytest.mark.parametrize(
    ("figure", "rhos"), [("fig6b", [-0.07, 0.29, 0.19, 0.29, 0.19]), ("fig3", [0.11, 0.39, 0.57, 0.63, 0.56])]
)
def test_corpus_size_correlations_are_the_protocols(simulated, tmp_path, monkeypatch, figure, rhos):
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir()
    Path("results/tokenizer_metrics").symlink_to(simulated / "results/tokenizer_metrics")
    rows = [row for row in build(f"figures/{figure}", study(), "published") if row["factor"] == "corpus_size"]
    assert [round(float(row["rho"]), 2) for row in rows] == rhos
    assert "joined to tokenizer metrics measured" in rows[0]["origin"]


def test_the_default_config_is_the_papers_experiment():
    """If config.yaml was corrected, run tests/support/pin_paper_setups.py."""
    grid = study()
    assert set(grid.cells()) == paper.scores().keys()
    assert not any(setups.departures(grid, cell) for cell in grid.cells())

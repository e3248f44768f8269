import json
from pathlib import Path

import pytest
from support import HOSTILE, goodtok, read_csv, study, write

from goodtok.artifacts import registry
from goodtok.artifacts.render.markup import latex_text
from goodtok.artifacts.scores import combine_seeds
from goodtok.study.grid import Cell

PAIR = ["monomodel-monotok", "monomodel-mberttok"]


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, accuracy, **selection):
    """Build a table of pos scores, where `accuracy` has each language's value for each model."""
    spec = registry.TABLES[name](study(**{"tasks": ["pos"], "seeds": [1]} | selection))
    for cell in spec.cells():
        value = accuracy[cell.language][cell.model]
        metrics = {"dev": {"accuracy": 1.0}, "test": {"accuracy": value}}
        write(Path(spec.metrics_file(cell, 1)), json.dumps(metrics))
    goodtok("artifact", f"tables/{name}", "--spec", spec.as_dict(), "--output", "t")
    return read_csv(Path("t.csv")), Path("t.md").read_text(), Path("t.tex").read_text()


def test_dev_is_the_mean_and_test_is_the_best_dev_seeds():
    def run(dev_uas, dev_las, test):
        return {"dev": {"uas": dev_uas, "las": dev_las}, "test": {"uas": test + 1, "las": test}}

    runs = {3: run(80, 72, 50), 1: run(90, 69, 99), 2: run(70, 72, 60)}
    found = {
        (s.split, s.metric): (s.value, s.chosen_seed) for s in combine_seeds(Cell("tr", "mbert", "udp"), runs)
    }
    assert found == {
        ("dev", "uas"): (80, None),
        ("dev", "las"): (71, None),
        ("test", "uas"): (61, 2),
        ("test", "las"): (60, 2),
    }


def test_table3_marks_the_best_and_the_better_of_a_pair():
    models = [*PAIR, "mbert"]
    accuracy = {"tr": dict(zip(models, (90.0, 80.0, 95.0), strict=True))}
    accuracy["fi"] = dict(zip(models, (70.04, 69.96, 60.0), strict=True))
    rows, markdown, latex = table("table3", accuracy, languages=["tr", "en", "fi"], models=models)
    assert [row["language"] for row in rows] == ["tr"] * 3 + ["fi"] * 3 + ["mean"] * 3
    assert [row["pos_test_accuracy"] for row in rows[-3:]] == ["80.0", "75.0", "77.5"]
    assert [line.split(" | ")[-1].rstrip(" |") for line in markdown.splitlines()[2:8]] == [
        *("<ins>90.0</ins>", "80.0", "**95.0**"),
        *("<ins>**70.0**</ins>", "<ins>**70.0**</ins>", "60.0"),
    ]
    assert r"Turkish & MonoModel-MonoTok & \underline{90.0} \\" in latex


def test_a_mean_never_covers_fewer_languages_for_one_model():
    accuracy = {"tr": {"mono": 90.0, "mbert": 80.0}, "en": {"mbert": 70.0}}
    catalog = {"languages": {"en": {"models": ["mbert"]}}}
    rows, _, _ = table("table2", accuracy, languages=["tr", "en"], catalog=catalog)
    assert {r["model"]: r["pos_test_accuracy"] for r in rows if r["language"] == "mean"} == {
        "mono": "",
        "mbert": "75.0",
    }


def test_a_label_stays_text():
    catalog = {"models": {"mbert": {"label": HOSTILE}}}
    rows, markdown, latex = table(
        "table2", {"tr": {"mbert": 1.0}}, languages=["tr"], models=["mbert"], catalog=catalog
    )
    assert rows[0]["label"] == "'" + HOSTILE
    assert r"=my\_model \& \<b\>50%\</b\> \| \$\\x\$" in markdown
    assert (
        r"=my\_model \& \textless{}b\textgreater{}50\%\textless{}/b\textgreater{}"
        r" \textbar{} \$\textbackslash{}x\$" in latex
    )


def test_a_figure_holds_its_values_and_is_the_same_bytes_each_time():
    grid = study(
        languages=["tr", "id"], notice="Only a test.", catalog={"tokenizers": {"mono": {"label": HOSTILE}}}
    )
    spec = registry.FIGURES["fig1c"](grid)
    for number, file in enumerate(spec.inputs()):
        write(Path(file), json.dumps({"fertility": 9, "continued": number / 10}))
    for stem in ("first", "second"):
        goodtok("artifact", "figures/fig1c", "--spec", spec.as_dict(), "--output", stem)
    assert [list(row.values()) for row in read_csv(Path("first.csv"))] == [
        [*values.split(), "Measured with goodtok. Only a test."]
        for values in ("tr mono 0.0", "tr mbert 0.1", "id mono 0.2", "id mbert 0.3")
    ]
    for suffix in ("pdf", "png"):
        assert Path(f"first.{suffix}").read_bytes() == Path(f"second.{suffix}").read_bytes()


def test_an_options_two_hyphens_stay_two_in_latex():
    assert latex_text("upgrade --redo, held-out") == "upgrade -{}-redo, held-out"

"""Every artifact, from simulated predictions for the whole study."""

import json
import re
import shutil
import subprocess
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean, stdev

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats
from support import HOSTILE, build, snakemake, spec_of, study, write
from support.causal import causal_contenders, simulate_bits
from support.simulation import simulate_study

from goodtok import paper
from goodtok.artifacts import registry
from goodtok.files import read_json
from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Jobs

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, booktabs and Times")
OURS = [
    folder + name
    for folder, named in registry.FOLDERS.items()
    for name, artifact in named.items()
    if "measured" in artifact.sources and name not in ("bits", "design")  # The paper has neither.
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def results(simulated):
    Path("results").symlink_to(simulated / "results")


@pytest.fixture(autouse=True)
def no_label_is_clipped_or_overlaps(monkeypatch):
    save, draw, drawn = Figure.savefig, Text.draw, []

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            drawn.append(text)

    def check(figure, file, **options):
        drawn.clear()
        save(figure, file, **options)
        if options["format"] == "png":
            figure.set_dpi(options["dpi"])
            boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in set(drawn)]
            assert boxes
            assert not [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
            assert not [(a[0], b[0]) for a, b in combinations(boxes, 2) if a[1].overlaps(b[1])]

    monkeypatch.setattr(Text, "draw", record)
    monkeypatch.setattr(Figure, "savefig", check)


def metric(language, model, task, split, name):
    runs = (Path(f"results/runs/{language}/{model}/{task}/seed{seed}/metrics.json") for seed in (1, 2, 3))
    return [read_json(file)[split][name] for file in runs]


def best_seeds_test_score(language, model):
    dev, test = (metric(language, model, "pos", split, "accuracy") for split in ("dev", "test"))
    return test[dev.index(max(dev))]


def only(rows, **wanted):
    (row,) = [row for row in rows if wanted.items() <= row.items()]
    return row


@pytest.mark.parametrize("name", OURS)
def test_an_artifact_builds_from_its_own_inputs_alone(simulated, name):
    for path in map(Path, spec_of(name, study()).inputs()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(simulated / path)
    rows = build(name, study())
    assert len(rows) >= 9 and all(row["origin"] for row in rows)


@needs_latex
@pytest.mark.parametrize("name", [name for name in registry.TABLES if name != "bits"])
def test_a_table_compiles_and_fits_the_page(results, name):
    build(f"tables/{name}", study(), registry.TABLES[name].sources[0])
    assert_compiles(Path(f"tables/{name}.tex"))


@needs_latex
def test_the_table_of_bits_compiles_and_fits_the_page():
    simulate_bits(grid := causal_contenders({"b": {"label": HOSTILE}}), {"a": 2.0, "b": 2.4})
    build("tables/bits", grid)
    assert_compiles(Path("tables/bits.tex"))


def assert_compiles(table, fits=True):
    preamble = r"\documentclass[11pt]{article}\usepackage{booktabs}\textwidth=16cm\textheight=24.7cm"
    write(
        Path("paper.tex"),
        preamble + rf"\renewcommand\rmdefault{{ptm}}\begin{{document}}\input{{{table}}}\end{{document}}",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, text=True, input=""
    )
    assert done.returncode == 0, done.stdout
    assert not (fits and re.search(r"Overfull|too large", done.stdout)), done.stdout


def test_no_target_pulls_in_a_job_that_it_does_not_need(tmp_path):
    targets = sorted({name.split("/")[-1] for name in OURS})
    joined = "results/published/figures/fig3.pdf"
    graph = snakemake(tmp_path, *targets, "published", joined, "--dag")
    jobs = {number: label.split(r"\n") for number, label in re.findall(r'(\d+)\[label = "(.*?)"', graph)}
    needs = {number: set() for number in jobs}
    for before, after in re.findall(r"(\d+) -> (\d+)", graph):
        needs[after].add(before)

    @cache
    def upstream(job):
        return needs[job].union(*map(upstream, needs[job]))

    def counts(*label):
        (job,) = [number for number, lines in jobs.items() if set(label) <= set(lines)]
        found = Counter(jobs[number][0] for number in upstream(job))
        rules = ("finetune_model", "pretrain_model", "measure_tokenizer", "convert_dataset", "extract_dump")
        return (*(found[rule] for rule in rules), found["fetch_checkpoint"])

    # The last number counts vocabularies and weights. The five have 24 tasks, and 19 without id.
    nothing, measured = (0, 0, 0, 0, 0, 0), (0, 0, 18, 0, 0, 10)
    baselines, pretrained, adapters = (
        (86 * 3, 0, 0, 43, 0, 20),
        (24 * 18, 20, 0, 24, 5, 12),
        (24 * 12, 5, 0, 24, 5, 6),
    )
    everything = (762, 25, 0, 43, 5, 20)
    expected = {
        **dict.fromkeys(("table1", "fig1a", "published"), nothing),
        **dict.fromkeys(("fig1b", "fig1c", "fig4", "fig5"), measured),
        **dict.fromkeys(("table2", "table8"), baselines),
        **dict.fromkeys(("table3", "table9"), pretrained),
        **dict.fromkeys(("table4", "table10"), adapters),
        **dict.fromkeys(("spread", "comparison", "curves", "provenance"), everything),
        "pieces": (3 * 3 * (9 * 2 + 5 * 7), 25, 0, 27, 5, 20),
        "table5": (0, 0, 0, 0, 0, 10),
        "table6": (0, 0, 9, 0, 0, 1),
        "table7": (0, 0, 0, 34, 0, 0),
        "fig2": (24 * 15, 5, 0, 24, 5, 12),
        "fig3": (19 * 18, 16, 8, 19, 4, 10),
        "fig6a": (762, 25, 23, 43, 5, 20),
        "fig6b": (24 * 18, 20, 10, 24, 5, 12),
        "claims": (762, 25, 23, 43, 5, 20),
        **dict.fromkeys(("differences", "verdict"), (48 * 6, 20, 0, 24, 5, 6)),
        "gains": (48 * 6, 20, 10, 24, 5, 6),
    }
    assert {target: counts(target) for target in [*targets, "published"]} == expected
    (published,) = {line for lines in jobs.values() for line in lines if line.endswith(": published/")}
    assert counts("artifact: fig3", published) == (0, 0, 8, 0, 0, 5)


def test_values_are_those_of_the_runs(results):
    grid, five = study(), ("ar", "fi", "id", "ko", "tr")
    scores = metric("fi", "mono", "udp", "dev", "las")
    row = only(build("tables/spread", grid), language="fi", model="mono", split="dev", metric="las")
    assert [float(row[key]) for key in ("mean", "sd", "max")] == pytest.approx(
        [fmean(scores), stdev(scores), max(scores)]
    )

    row = only(build("figures/fig2", grid), task="pos", model="adapter-task")
    mean = fmean(best_seeds_test_score(language, "adapter-task") for language in five)
    assert float(row["low"]) < float(row["mean"]) == pytest.approx(mean) and row["languages"] == " ".join(
        five
    )

    rows = build("tables/differences", grid)
    row = only(rows, language="ko", task="qa", model="mbertmodel-monotok", against="mbertmodel-mberttok")
    first, second = (fmean(metric("ko", row[side], "qa", "dev", "f1")) for side in ("model", "against"))
    assert len(rows) == 48 and float(row["difference"]) == pytest.approx(first - second, abs=1e-5)

    gain = only(build("figures/gains", grid), **{key: row[key] for key in ("language", "task", "model")})
    own, other = (
        read_json(Path(f"results/tokenizer_metrics/ko/{name}.json"))["fertility"]
        for name in ("monotok", "mberttok")
    )
    assert float(gain["fertility_gap"]) == pytest.approx(other - own, abs=1e-5)
    assert (gain["gain"], gain["low"], gain["high"]) == (row["difference"], row["low"], row["high"])

    row = only(build("tables/table5", grid), language="ko")
    assert list(row.values())[3:7] == ["100", "16424", "25.0", "47.4"]


def test_a_correlation_is_scipys_on_the_protocols_points(results):
    points = []
    for language in ("ar", "fi", "ko", "tr"):
        mono, mbert = (
            read_json(Path(f"results/tokenizer_metrics/{language}/{n}.json")) for n in ("monotok", "mbert")
        )
        for model in ("mbert", *(f"{a}model-{b}tok" for a in ("mono", "mbert") for b in ("mono", "mbert"))):
            own, base = (best_seeds_test_score(language, name) for name in (model, "mbert"))
            decrease = (mbert["fertility"] - mono["fertility"]) / mbert["fertility"]
            points.append((decrease * model.endswith("monotok"), (own - base) / base))
    row = only(build("figures/fig3", study()), factor="fertility", task="pos")
    assert (float(row["rho"]), row["n"]) == (pytest.approx(stats.spearmanr(points).statistic, abs=1e-6), "20")


def test_every_claim_gets_the_papers_number_of_comparisons(results):
    rows = build("claims", study())
    assert [row["total"] for row in rows] == [row["printed"].split("/")[1] for row in rows]
    assert not any("other comparisons" in row["verdict"] for row in rows)
    first = build("claims", study(languages=["tr"], tasks=["pos"]))[0]
    assert (first["total"], first["p_value"]) == ("2", "not enough data") and "other comparisons" in first[
        "verdict"
    ]


def test_one_seed_gives_no_interval(results):
    grid = study(seeds=[1], languages=["tr"])
    for name, column in {
        "tables/spread": "sd",
        "figures/differences": "corrected_p_value",
        "figures/comparison": "flagged",
        "figures/fig2": "low",
        "figures/fig6a": "rho",
    }.items():
        assert {row[column] for row in build(name, grid)} == {"not enough data"}


@pytest.mark.parametrize(
    ("edit", "compared"),
    [
        (
            {"recipes": {"finetuning": {"default": {"keep_weights": True, "version": 2}}}},
            {"mono", "mbertmodel-monotok"},
        ),
        ({"recipes": {"finetuning": {"tasks": {"pos": {"epochs": 1}}}}}, set()),
        ({"recipes": {"pretraining": {"embeddings": {"batch": 8}}}}, {"mono"}),
        ({"catalog": {"checkpoints": {"berturk": {"hub": "me/mine"}}}}, set()),
        ({"catalog": {"datasets": {"tr-imst": {"sample": {"train": 10}}}}}, set()),
    ],
)
def test_only_the_papers_experiment_is_compared(results, edit, compared):
    grid = study(languages=["tr"], tasks=["pos"], models=["mono", "mbertmodel-monotok"], **edit)
    assert {row["model"] for row in build("figures/comparison", grid)} == compared
    build("tables/comparison", grid)
    assert ("left out" in Path("tables/comparison.md").read_text()) == (len(compared) < 2)


def test_far_scores_are_flagged_and_other_dumps_marked():
    selection = {"languages": ["tr"], "tasks": ["pos"], "models": ["mono", "monomodel-monotok"]}
    simulate_study(grid := study(**selection), Path())
    for cell, shift in zip(grid.cells(), (0.1, 2), strict=True):
        for seed in (1, 2, 3):
            value = paper.scores()[cell]["dev", "accuracy"] + shift + (seed - 2) / 10
            file = Path(f"results/runs/tr/{cell.model}/pos/seed{seed}/metrics.json")
            write(file, json.dumps({"dev": {"accuracy": value}}))
    rows = build("tables/comparison", grid)
    assert [(row["difference"], row["flagged"], row["other_dump"]) for row in rows] == [
        ("0.1", "False", "False"),
        ("2.0", "True", "True"),
    ]
    old = study(**selection, catalog={"corpora": {"trwiki": {"dump": "20200720"}}})
    assert [row["other_dump"] for row in build("tables/comparison", old)] == ["False"] * 2
    write(Path("results/datasets/tr/pos/report.json"), json.dumps({"splits": {"train": {"written": 500}}}))
    assert not build("tables/comparison", grid)


def crowded_study(count):
    """Copies of Turkish, with labels that are long or look like markup."""
    turkish = study().catalog.languages["tr"].as_dict() | {"name": "Norwegian Nynorsk"}
    languages = {f"l{number:02}": turkish for number in range(count - 1)}
    labels = {
        "mono": {"label": HOSTILE},
        "mbert": {"label": "A multilingual model with a very long label indeed, 2"},
    }
    catalog = {"languages": languages, "models": labels, "tokenizers": labels}
    selection = {"languages": ["tr", *languages], "seeds": [1, 2], "tasks": ["pos"]}
    return study(**selection, catalog=catalog, figures={"dpi": 100})


@pytest.mark.parametrize("count", [1, 20])
def test_figures_stay_legible(count):
    simulate_study(grid := crowded_study(count), Path())
    for name in registry.FIGURES:
        if name not in ("fig1c", "fig3", "fig6b"):  # They are drawn as their neighbours are.
            assert build(f"figures/{name}", grid) or name == "comparison"


@needs_latex
def test_labels_stay_text_in_every_table():
    simulate_study(grid := crowded_study(1), Path())
    for name in ("table2", "spread", "comparison"):
        build(f"tables/{name}", grid)
        assert "=my_model &amp; &lt;b&gt;50%&lt;/b&gt;" in Path(f"tables/{name}.html").read_text()
        assert_compiles(Path(f"tables/{name}.tex"), fits=False)


def test_a_model_looks_the_same_in_every_figure_and_selection():
    catalog = {"models": {"adapter-task": {"colour": None}, "mbert": {"colour": "#123456"}}}
    grid, fewer = study(catalog=catalog), study(catalog=catalog, models=["adapter-task"])
    looks = spec_of("figures/curves", grid).models
    assert len({look.colour for look in looks.values()}) == len({look.marker for look in looks.values()}) == 9
    for name, selection in (("fig2", grid), ("fig2", fewer), ("fig1a", grid), ("differences", grid)):
        assert spec_of(f"figures/{name}", selection).models.items() <= looks.items()
    bars = spec_of("figures/fig4", grid).tokenizers
    assert [bars[name].colour for name in bars] == [looks["mono"].colour, "#123456"]


def test_a_printed_word_count_stands_only_beside_the_papers_treebanks():
    grid = study(languages=["en", "ko"], catalog={"languages": {"en": {"treebanks": ["en-partut"]}}})
    assert [row.printed for row in spec_of("tables/table6", grid).rows] == [[None], [390369]]


def test_claims_train_no_model_that_they_do_not_name():
    row = {"architecture": "bert-base", "tokenizer": "monotok", "pretraining": "scratch"}
    grid = study(models=["mine", "mono", "mbert"], languages=["tr"], catalog={"models": {"mine": row}})
    assert {Path(file).parts[3] for file in spec_of("claims", grid).run_files("metrics.json")} == {
        "mono",
        "mbert",
    }
    assert not any("mine" in file for file in spec_of("claims", grid).inputs())


def test_fetch_gets_the_vocabulary_that_table5_compares_with():
    needed = Downloads(Jobs(study(languages=["tr"], models=["mono"]))).needed()
    assert "resources/vocab/bert-base-multilingual-cased" in needed

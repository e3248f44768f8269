"""A newcomer's first hour, with goodtok as a wheel, away from the checkout."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import DEMO_DATA, REPORT, ROOT, goodtok, read_csv, run_program, study, write

from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.installation import snakemake_command
from goodtok.tokenizer.loading import load_tokenizer

HINDI, ARABIC = "हिन्दी की किताबें", "كتب اللغة العربية"


def test_the_demo_finds_the_planted_winner_and_says_little_else(first_run):
    folder, printed = first_run
    (row,) = read_csv(folder / "results/verdict.csv")
    # A verb or a noun is half of 5.5 words in 6.5, and a guess gets half of those wrong.
    assert row["winner"] == "Cased" and float(row["low"]) < 100 * 5.5 / 6.5 / 4 < float(row["high"])
    assert row["caveats"] == "one pretraining seed; small budget"
    assert "Cased wins by" in printed and "Fine-tuning 6/6" in printed and printed.count("\n") < 50
    assert "rule finetune_model" in next(folder.glob(".snakemake/log/*")).read_text()
    assert not (folder / "resources").exists()


def test_the_demo_builds_no_empty_figure(first_run):
    figures = list(first_run[0].glob("results/figures/*.csv"))
    assert len(figures) == 8
    for figure in figures:
        values = [row[key] for row in read_csv(figure) for key in row.keys() - {"seed", "seeds", "words"}]
        assert "not enough data" not in values and any(re.fullmatch(r"\d+\.\d*[1-9]", v) for v in values), (
            figure
        )


def test_later_runs_and_slips_are_brief_too(command, first_run, tmp_path):
    folder = shutil.copytree(first_run[0], tmp_path / "my study", symlinks=True)

    def says(*words, succeeds=True):
        return run_program(command, "run", *words, "--cores", "1", cwd=folder, succeeds=succeeds)

    assert "Cased wins by" in says("verdict")
    assert "Building DAG" in says("verdict", "--full-output")
    assert says("verdit", succeeds=False) == "goodtok: unknown target 'verdit'; did you mean 'verdict'?\n"
    assert "Fine-tuning" in says("plan")
    assert "Fine-tuning" in run_program(
        command, "run", "-c1", "--config", "seeds=[1]", "--", "plan", cwd=folder
    )
    assert "site-packages/goodtok/workflow" in says("--profile", "slurm", "--dry-run")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_hindi_and_arabic_in_the_report_and_the_comparison(command, first_run, tmp_path):
    def shown(page):
        """The page once its scripts have run, without them."""
        options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/browser", "--dump-dom"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        dom = run_program("chromium", *options, *offline, "--virtual-time-budget=10000", page.as_uri())
        return re.sub(r"(?s)<script.*?</script>", "", dom[dom.index("<body") :])

    folder = shutil.copytree(first_run[0], tmp_path / "study", symlinks=True)
    labels = {"models": {"cased": {"label": HINDI}, "lowercased": {"label": ARABIC}}}
    run_program(
        command, "run", "verdict", "-c1", *REPORT, "--config", f"catalog={json.dumps(labels)}", cwd=folder
    )
    report = shown(folder / "report.html")
    assert f"{HINDI} wins by" in report and ARABIC in report

    text = write(tmp_path / "text.txt", f"{HINDI} {HINDI}\n{ARABIC} {ARABIC}\n")
    for size in (280, 330):
        training = {"size": size, "family": "byte-bpe"}
        goodtok("train-tokenizer", text, "--training", training, "--output", tmp_path / str(size))
    goodtok("compare", text, "-t", tmp_path / "280", "-t", tmp_path / "330", "--output", tmp_path / "c.html")
    page = shown(tmp_path / "c.html")
    rows = [re.sub(r"<sub>\d+|<.*?>", "", row) for row in re.findall('<td dir="auto".*?</td>', page)]
    assert rows == [words.replace(" ", "") * 2 for words in (HINDI, HINDI, ARABIC, ARABIC)]


def test_a_flawed_study_gets_its_caveats_and_that_of_init_is_free_of_them(command, checkpoint, tmp_path):
    """The corpus is the treebank's own text."""
    treebank = write(tmp_path / "all.conllu", "".join(map(Path.read_text, DEMO_DATA.glob("*.conllu"))))
    text = write(tmp_path / "text.txt", "\n".join(re.findall("# text = (.*)", treebank.read_text()) * 2))
    said = run_program(command, "init", "--text", text, "--treebank", treebank, cwd=tmp_path)
    assert "unlikely to give an answer" in said
    offline = {"catalog": {"checkpoints": {"mbert": {"hub": None, "local": str(checkpoint)}}}}
    flaws = {
        **{"keep_out_of_corpus": [], "budget": 0.1, "tasks": ["pos"], "vary": {"pretraining_seed": [1]}},
        "catalog": {"tokenizers": {"own": {"same_size_as": None, "train": {"size": 300}}}},
        "recipes": {"finetuning": {"default": {"epochs": 1, "learning_rate": 1e-6}}},
    }
    sound = ["--cores", "2", "--configfile", write(tmp_path / "offline.yaml", json.dumps(offline))]
    run_program(
        command, "run", "verdict", *sound, write(tmp_path / "flaws.yaml", json.dumps(flaws)), cwd=tmp_path
    )
    (row,) = read_csv(tmp_path / "results/verdict.csv")
    caveats = {"unequal vocabulary sizes", "model at the floor", "test sentences in the corpus"}
    assert not row["winner"] and caveats <= set(row["caveats"].split("; "))
    assert "unequal text" not in row["caveats"]
    untrained = read_json(tmp_path / "results/runs/xx/own-untrained/pos/seed1/metrics.json")
    assert float(row["first_untrained_score"]) == pytest.approx(untrained["test"]["accuracy"], abs=1e-5)

    overlap = "results/overlap/xx/pos.json"
    run_program(command, "run", "tokenizers", overlap, *sound, cwd=tmp_path)
    sizes = {
        len(load_tokenizer(tmp_path / "results/tokenizers/xx" / name)) for name in ("own", "multilingual")
    }
    assert len(sizes) == 1 and read_json(tmp_path / overlap)["found"] == 0

    write(text, b"Fine.\n\xff\xfe\n")
    lines = run_program(command, "run", "corpora", *sound, cwd=tmp_path, succeeds=False).splitlines()
    assert "text.txt:2: not UTF-8" in lines[-3] and "extract_dump failed" in lines[-2] and len(lines) < 6


def test_init_writes_a_valid_config_and_overwrites_nothing(tmp_path):
    goodtok("init", tmp_path)
    assert len(study(tmp_path / "goodtok.yaml").cells()) == 2
    with pytest.raises(InputError, match="would be overwritten"):
        goodtok("init", "--demo", tmp_path)
    assert not (tmp_path / "data").exists()


def test_a_users_own_profile_wins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for spelling in (["--profile", "slurm"], ["--profile=profiles/slurm"]):
        assert snakemake_command(spelling)[-2:] == ["--profile", str(ROOT / "profiles/slurm")]
    Path("slurm").mkdir()
    assert snakemake_command(["--profile", "slurm"])[-1] == "slurm"

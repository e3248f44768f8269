"""What a newcomer types, mistakes included."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, goodtok, study, wait_for, write

import goodtok as package
from goodtok.commands.traps import refuse_slips
from goodtok.errors import InputError
from goodtok.progress import CLEAR_LINE
from goodtok.study.jobs import Jobs
from goodtok.study.stages import EXTRACTION
from goodtok.wiring.stage_progress import StageProgress

DATA = ROOT / "examples/demo/data"
TREEBANK = DATA / "kamisu-train.conllu"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_version():
    assert goodtok("--version") == f"goodtok {package.__version__}\n"


def test_the_help_sets_the_steps_apart():
    for_people, steps = goodtok("--help").split("─ Steps of the workflow")
    assert "│ compare" in for_people and "│ finetune" in steps and "│ finetune" not in for_people


@pytest.mark.parametrize(
    ("file", "words", "hint"),
    [
        ("goodtok.yml", [], "is named goodtok.yaml"),
        ("GoodTok.yaml.txt", ["-n"], "is named goodtok.yaml"),
        ("s/goodtok.yml", ["--directory=s"], "is named goodtok.yaml"),
        ("a.yaml", ["--config", "seeds=[1]", "fig2", "-c1"], "Put a target before it"),
        ("a.yaml", ["--configfile", "a.yaml", "fig2"], "goodtok run fig2 --configfile"),
    ],
)
def test_a_slip_gets_a_hint(file, words, hint):
    write(Path(file), "")
    with pytest.raises(InputError, match=hint):
        refuse_slips(words)


def test_a_subfolder_of_a_study_is_no_study_unless_the_user_says_so(monkeypatch):
    write(Path("goodtok.yaml"), "")
    monkeypatch.chdir(write(Path("results/tables/goodtok.yml"), "").parents[1])
    with pytest.raises(InputError, match="subfolder of the study"):
        refuse_slips(["fig2", "--cores", "1"])
    with pytest.raises(InputError, match="subfolder of the study"):
        refuse_slips(["fig2", "--directory", "results"])
    for words in (["-d", "."], ["published"], ["--configfile", "tables/goodtok.yml"], ["--help"]):
        refuse_slips([*words, "--config", "seeds=[1]", "--", "fig2"])


@pytest.mark.parametrize(
    ("options", "code"),
    [([], "xx"), (["--language", "NO", "--name", 'a: "b" {c}'], "no"), (["--language", "en"], "en")],
)
def test_init_writes_twins_that_learn_from_the_users_files(options, code, unhurried_init):
    text = write(Path("my study/it's: a #text.txt"), "Some words in a row.\n" * 400)
    goodtok("init", "my study", "--text", text, "--treebank", TREEBANK, *options)
    grid = study(Path("my study").rename("moved") / "goodtok.yaml")
    twins = [f"{name}-s{seed}" for name in ("own", "multilingual") for seed in (1, 2, 3)]
    assert grid.paired_cells() == [(code, name, task) for name in twins for task in ("udp", "pos")]
    own = {given.path for job in Jobs(grid).selected() for given in job.inputs if given.is_own}
    assert own == {str(Path("moved", text.name).absolute()), str(TREEBANK)}


def test_init_reads_a_tables_column_as_its_study_will(unhurried_init):
    table = write(
        Path("news.csv"), ("title,story\n" + "A café,Some words in a row.\n" * 400).encode("cp1252")
    )
    goodtok("init", "s", "--text", table, "--treebank", TREEBANK, "--field", "story", "--encoding", "cp1252")
    options = Jobs(study(Path("s/goodtok.yaml"))).of(EXTRACTION, "xx").options
    assert options == {"encoding": "cp1252", "field": "story", "mixture": None}


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        (["--text", "long"], "both --text and --treebank"),
        (["--text", "short", "--treebank", TREEBANK], "at least 5,000"),
        (["--text", "long", "--treebank", "long"], "long:1"),
        (["--text", "lnog", "--treebank", TREEBANK], "lnog does not exist"),
        (["--text", "long", "--treebank", TREEBANK, "--language", "Old Norse"], "short code"),
    ],
)
def test_init_names_a_fault_and_writes_nothing(words, fault):
    write(Path("long"), "Some words.\n" * 1000), write(Path("short"), "Some words.\n")
    with pytest.raises(InputError, match=fault):
        goodtok("init", *words)
    assert not Path("goodtok.yaml").exists()


def test_a_terminal_gets_one_line_that_redraws_itself(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    progress = StageProgress(["pretrain_model", "finetune_model", "finetune_model", "all"])
    progress.start(1, "pretrain_model", "")
    progress.end(1, succeeded=True)
    progress.start(2, "finetune_model", str(write(Path("log"), "step 5/9, 0:01:02 left\nmore\n")))
    wait_for(lambda: "1 of 3 jobs done | Fine-tuning 0/2 | oldest job: 0:01:02 left" in terminal.getvalue())
    progress.close()
    assert terminal.getvalue().startswith(CLEAR_LINE) and terminal.getvalue().count("\n") == 1


def test_the_demos_data_is_what_its_script_writes(tmp_path):
    subprocess.run([sys.executable, DATA.with_name("make_data.py"), tmp_path], check=True)
    written = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert written == {file.name: file.read_text() for file in DATA.glob("kamisu*")}

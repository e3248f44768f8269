"""A cheap stage reruns when the code that it runs changes, and for no other edit."""

import json
import shutil
import subprocess
import sys

import pytest
from support import DEMO_CONFIG, ROOT, write

from goodtok.study import code

DIGESTS = f"""
import json, pathlib
from goodtok.study.config import load_config
from goodtok.study.grid import Grid
from goodtok.study.jobs import Jobs
grid = Grid(load_config(map(pathlib.Path, [{str(ROOT / "config.yaml")!r}, {str(DEMO_CONFIG)!r}])))
print(json.dumps({{job.command.split(":")[1]: job.code for job in Jobs(grid).selected()}}))
"""


def digests_in(folder):
    return json.loads(subprocess.check_output([sys.executable, "-c", DIGESTS], cwd=folder))


@pytest.fixture(scope="module")
def before():
    return digests_in(code.PACKAGE.parent)


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(code.PACKAGE, tmp_path / "goodtok", ignore=shutil.ignore_patterns("__pycache__"))


def changed(package, before):
    return {command for command, digest in digests_in(package.parent).items() if digest != before[command]}


@pytest.mark.parametrize(
    ("module", "commands"),
    [
        (
            "formats/articles.py",
            {"extract", "segment", "train-tokenizer", "prune-tokenizer", "tokenize", "find-overlap"},
        ),
        ("corpus/markup.py", {"extract"}),
        ("tasks/__init__.py", {"convert-dataset", "score-run"}),
        ("tasks/readers/treebank.py", {"convert-dataset"}),
        (
            "formats/conllu.py",
            {
                "convert-dataset",
                "train-segmenter",
                "measure",
                "train-tokenizer",
                "prune-tokenizer",
                "tokenize",
            },
        ),
        ("tasks/metrics.py", {"score-run"}),
        ("artifacts/render/bars.py", set()),
    ],
)
def test_an_edit_reaches_the_stages_that_run_it(package, before, module, commands):
    write(package / module, (package / module).read_text() + "EDITED = True\n")
    assert changed(package, before) == commands


def test_comments_docstrings_and_paths_do_not_count(package, before):
    (package / "formats/articles.py").rename(package / "formats/renamed.py")
    for file in package.rglob("*.py"):
        text = (
            file.read_text()
            .replace("formats.articles", "formats.renamed")
            .replace(':\n    """', ':\n    """More. ')
        )
        write(file, f"# A comment.\n\n{text}")
    assert not changed(package, before)

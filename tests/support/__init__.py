"""Helpers that several test files share."""

import csv
import json
import logging
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from typer.testing import CliRunner

from goodtok.artifacts import registry
from goodtok.cli import app_of
from goodtok.config.recipes import Architecture
from goodtok.study.checks import check_study
from goodtok.study.config import load_config
from goodtok.study.grid import Grid

app = app_of()
ROOT = Path(__file__).parents[2]
DEMO_CONFIG = ROOT / "examples/every-stage/config.yaml"
DEMO_DATA = ROOT / "examples/every-stage/data"
HOSTILE = r"=my_model & <b>50%</b> | $\x$"
REPORT = ["--report", "report.html", "--report-after-run"]
TINY = Architecture(layers=2, width=32, heads=2, feed_forward=64, positions=64)


def edit_seed():
    """That of the commit, so that the random edits vary and a failure can be repeated."""
    if "GOODTOK_EDIT_SEED" in os.environ:
        return os.environ["GOODTOK_EDIT_SEED"]
    try:
        commit = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True)
    except FileNotFoundError:
        return "0"
    return commit.stdout[:7] if commit.returncode == 0 else "0"


def run_program(*command, succeeds=True, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


def words_of(arguments):
    return [json.dumps(value) if isinstance(value, dict) else str(value) for value in arguments]


def goodtok(*arguments):
    """Run a command in this process and return what it printed. An InputError is raised."""
    try:
        result = CliRunner().invoke(app, words_of(arguments), catch_exceptions=False)
    finally:
        logging.getLogger("goodtok").handlers.clear()  # They write to the runner's closed streams.
    assert result.exit_code == 0, result.output
    return result.stdout


def goodtok_command(*arguments):
    return [sys.executable, "-m", "goodtok", *words_of(arguments)]


def snakemake_command(folder, *arguments):
    cores = [] if "--profile" in arguments else ["--cores", "2"]
    return [sys.executable, "-m", "snakemake", *words_of(arguments), *cores, "--directory", folder]


def wait_for(condition, process=None, seconds=600):
    """While `process` lives. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert (not process or process.poll() is None) and time.monotonic() < deadline
        time.sleep(0.2)
    return found


def snakemake(folder, *arguments, succeeds=True):
    return run_program(*snakemake_command(folder, *arguments), succeeds=succeeds, cwd=ROOT)


def planned_jobs(folder, *arguments):
    """The number of jobs of each rule, from a dry run."""
    output = snakemake(folder, *arguments, "--dry-run", "--quiet", "rules")
    return {
        rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.M) if rule != "total"
    }


def study(*files, **command_line):
    grid = Grid(load_config([ROOT / "config.yaml", *files], command_line))
    check_study(grid)
    return grid


def spec_of(name, grid, source="measured"):
    """`name` is the artifact's path under results/, such as tables/table2."""
    return registry.BY_PATH[name](grid, source)


def build(name, grid, source="measured"):
    """Make an artifact as its rule would, but at `name` in the current folder. Returns its CSV's rows."""
    spec = spec_of(name, grid, source)
    goodtok("artifact", name, "--spec", spec.as_dict(), "--output", name)
    return read_csv(Path(f"{name}.csv"))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def conllu(*rows):
    """Each row is "id form upos head relation", or empty for the end of a sentence."""
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n"
    return "".join(line.format(*row.split(" ")) if row else "\n" for row in rows)


def is_tree(heads):
    reached = {0}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads, 1) if head in reached}
    return list(heads).count(0) == 1 and len(reached) == len(heads) + 1

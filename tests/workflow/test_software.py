"""--sdm apptainer and --sdm env-modules, with stand-ins for both programs."""

import csv
import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from support import ROOT, goodtok, planned_jobs, run_program, snakemake, tiny_study, write

from goodtok.paths import PACKAGE

RUN = "results/runs/xx/monomodel-monotok/sa/seed1"
# It notes its arguments, and runs what follows the image with this Python.
APPTAINER = f"""#!{sys.executable}
import json, os, sys
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
command = sys.argv[next(place for place, word in enumerate(sys.argv) if word.endswith(".sif")) + 1 :]
os.execvpe(command[0], command, os.environ | {{"PATH": "{Path(sys.executable).parent}:/usr/bin:/bin"}})
"""
# With the message and the status of Environment Modules 5.
MODULES = """module() {
    for name in "${@:2}"; do
        [ "$name" = cuda/13.0 ] || { echo "ERROR: Unable to locate a modulefile for '$name'" >&2; return 1; }
        echo "$name" >> "$MODULESHOME/loaded"
    done
}
"""


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "a, b: $c", symlinks=True)


def test_jobs_run_in_the_image_with_all_their_places_bound(copy, tmp_path, monkeypatch):
    write(tmp_path / "bin/apptainer", APPTAINER).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    states, reviews = tmp_path / "scratch", tmp_path / "inputs/reviews.csv"
    (copy / "results/states").rename(states)
    (copy / "results/states").symlink_to(states)
    os.renames(copy / "data/reviews.csv", reviews)
    moved = {"languages": {"xx": {"datasets": {"sa": {"train": str(reviews)}}}}}
    tiny_study.configure(copy, {"cluster": {"image": "secret.sif"}, "catalog": moved})
    options = ["--sdm", "apptainer", "--apptainer-args=--bind /opt"]
    image = write(copy / "secret.sif", "")
    before = tiny_study.results(copy)
    assert planned_jobs(copy, "scores", *options) == {}
    snakemake(copy, f"{RUN}/predictions", "--force", *options)
    assert tiny_study.results(copy) == before

    call = json.loads((tmp_path / "bin/apptainer.calls").read_text().splitlines()[-1])
    outside, inside = call[: call.index(str(image))], call[call.index(str(image)) :]
    assert "--nv" in outside and outside[-2:] == ["--bind", "/opt"] and "finetune" in inside
    mounts = csv.reader(word for word in outside if word.startswith("type=bind"))
    bound = {Path(source.removeprefix("source=")) for _, source, _ in mounts}
    assert {copy, states, reviews.parent} <= bound and any(map(PACKAGE.is_relative_to, bound))

    monkeypatch.chdir(copy)
    goodtok("pack", "--output", "pack.zip")
    with zipfile.ZipFile("pack.zip") as pack:
        assert not any(b"secret.sif" in pack.read(name) for name in pack.namelist())


def test_jobs_load_the_modules_and_a_missing_one_stops_the_run_before_any_job(copy, tmp_path, monkeypatch):
    write(tmp_path / "init/bash", MODULES)
    monkeypatch.setenv("MODULESHOME", str(tmp_path))
    for name in ("BASH_FUNC_module%%", "BASH_ENV"):
        monkeypatch.delenv(name, raising=False)
    # --no-hooks must not turn off what we do before a run.
    arguments = ["results/scores.csv", "--force", "--sdm", "env-modules", "--no-hooks"]
    tiny_study.configure(copy, {"cluster": {"modules": ["cuda/99"]}})
    assert "Unable to locate a modulefile for 'cuda/99'" in snakemake(copy, *arguments, succeeds=False)
    before = (copy / "results/scores.csv").read_text()
    tiny_study.configure(copy, {"cluster": {"modules": ["cuda/13.0"]}})
    assert re.search(r"^total +1$", snakemake(copy, *arguments), re.M)
    # For the try before the run, and for its one job.
    assert (tmp_path / "loaded").read_text().split() == ["cuda/13.0"] * 2
    assert (copy / "results/scores.csv").read_text() == before


def test_the_definition_file_installs_both_environments(tmp_path):
    script = (ROOT / "envs/goodtok.def").read_text().partition("%post")[2]
    for name in ("general.yaml", "training.yaml"):
        shutil.copy(ROOT / "envs" / name, tmp_path)
    script = script.replace("cd /opt", "pip() { cat requirements.txt; }").replace("{{ TORCH_BUILD }}", "cpu")
    lines = run_program("sh", "-ec", script, cwd=tmp_path).splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("--extra-index-url"))
    assert pins["torch"].endswith("+cpu") and {"matplotlib", "transformers"} <= pins.keys()

"""goodtok as a wheel, away from the checkout."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import ROOT, goodtok, read_csv, study, write

from goodtok.errors import InputError
from goodtok.installation import snakemake_command


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def test_the_demo_runs_from_a_wheel_in_a_folder_with_a_space(tmp_path):
    pip, environment, folder = [sys.executable, "-m", "pip"], tmp_path / "venv", tmp_path / "my study"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", tmp_path, ROOT)
    venv.create(environment, symlinks=True)
    run(
        *pip,
        "--python",
        environment / "bin/python",
        "install",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    )
    # The libraries are borrowed. That does not bring along the .pth file that points at the checkout.
    (packages,) = environment.glob("lib/python*/site-packages")
    write(packages / "libraries.pth", sysconfig.get_path("purelib"))
    command = environment / "bin/goodtok"
    run(command, "init", "--demo", folder)
    targets = ["table2", "plan", "results/scores.csv"]
    run(
        command, "run", "--cores", "2", "--config", "models=[mono]", "tasks=[pos]", "--", *targets, cwd=folder
    )
    assert (
        "DEMO" in (folder / "results/tables/table2.md").read_text() and (folder / "results/plan.md").exists()
    )
    assert float(read_csv(folder / "results/scores.csv")[0]["value"]) > 60
    assert str(packages / "goodtok/workflow") in run(
        command, "run", "--profile", "slurm", "--dry-run", cwd=folder
    )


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

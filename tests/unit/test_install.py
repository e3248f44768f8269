"""`make install`, with stand-ins for the programs that it calls."""

import shutil
import subprocess

import pytest
from ruamel.yaml import YAML
from support import ROOT, write

from goodtok.installation import training_environment

# It logs its arguments, and makes an environment of copies of itself.
FITTING = """#!/bin/sh
echo "$*" >> calls
[ "$2" != venv ] || { mkdir -p .venv/bin; cp "$0" .venv/bin/python; }
"""


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt", "envs/install.sh"):
        write(tmp_path / name, (ROOT / name).read_bytes()).chmod(0o755)
    write(tmp_path / "bin/python3", "#!/bin/sh\nexit 1").chmod(0o755)
    for tool in ("make", "cat", "cp", "dirname", "grep", "mkdir", "rm", "touch", "tr", "xargs"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    def run(*arguments):
        write(tmp_path / "calls", "")
        environment = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)}
        done = subprocess.run(
            ["make", "install", *arguments], cwd=tmp_path, env=environment, capture_output=True
        )
        return (tmp_path / "calls").read_text() if done.returncode == 0 else done.stderr.decode()

    return run


@pytest.mark.parametrize(("tool", "place"), [("uv", "cpython-3.11.9/bin"), ("conda", "bin")])
def test_an_old_python_gets_a_fitting_one_or_the_command_to_run(make, tmp_path, tool, place):
    assert "astral.sh/uv/install.sh" in make()
    write(tmp_path / "fitting", FITTING).chmod(0o755)
    script = f"#!/bin/sh\nmkdir -p .python/{place}; cp fitting .python/{place}/python3"
    write(tmp_path / "bin" / tool, script).chmod(0o755)
    assert "--editable .[dev]\n" in make()


def test_the_build_of_torch_is_remembered_until_another_is_named(make, tmp_path):
    write(tmp_path / "bin/python3.12", FITTING).chmod(0o755)
    wanted = "+cu126 --extra-index-url https://download.pytorch.org/whl/cu126"
    assert wanted in make("TORCH_BUILD=cu126")
    assert make() == make("TORCH_BUILD=cu126") == ""
    assert wanted in make("--what-if=constraints.txt")
    assert "expected default" in make("TORCH_BUILD=12.6")
    calls = make("TORCH_BUILD=default")
    assert "uninstall" in calls and "cu126" not in calls


def test_conda_gets_the_same_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    monkeypatch.delenv("TORCH_BUILD", raising=False)

    def pins():
        return set(YAML(typ="safe").load(tmp_path / training_environment(ROOT))["dependencies"][-1]["pip"])

    default = pins()
    write(tmp_path / "torch-build", "cu126\n")
    (torch,) = default - pins()
    assert pins() - default == {f"{torch}+cu126", "--extra-index-url https://download.pytorch.org/whl/cu126"}
    monkeypatch.setenv("TORCH_BUILD", "default")
    assert pins() == default

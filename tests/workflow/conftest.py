import sys
import sysconfig
import venv

import pytest
from support import DEMO_CONFIG, REPORT, ROOT, run_program, snakemake, study, tiny_study, write
from support.simulation import simulate_study


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The finished demo. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("demo") / "a study's folder"
    snakemake(folder, "--configfile", DEMO_CONFIG)
    return folder


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The whole study, with simulated predictions. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("simulated")
    simulate_study(study(), folder)
    return folder


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    """goodtok, installed from a wheel."""
    tmp_path = tmp_path_factory.mktemp("wheel")
    pip, environment = [sys.executable, "-m", "pip"], tmp_path / "venv"
    run_program(
        *pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", tmp_path, ROOT
    )
    venv.create(environment, symlinks=True)
    run_program(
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
    return environment / "bin/goodtok"


@pytest.fixture(scope="session")
def first_run(command, tmp_path_factory):
    """The folder of a newcomer's demo, and what its run printed. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("first") / "my study"
    run_program(command, "init", "--demo", folder)
    return folder, run_program(command, "run", "--cores", "2", *REPORT, cwd=folder)


@pytest.fixture(scope="session")
def planted_demo(first_run):
    """The finished demo of the made-up language."""
    return first_run[0]


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The finished tiny study. Tests that change it work on a copy.

    Its name holds what Snakemake and a shell would read as a wildcard, a variable or a redirection.
    """
    folder = tiny_study.start(tmp_path_factory.mktemp("tiny") / "b {x} <b> $y")
    tiny_study.build(folder)
    return folder


@pytest.fixture(scope="session")
def causal_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causal")
    snakemake(folder, "--configfile", ROOT / "tests/golden/causal.yaml")
    return folder

import pytest
from support import DEMO_CONFIG, ROOT, snakemake, study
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
def planted_demo(tmp_path_factory):
    """The finished demo of the made-up language."""
    folder = tmp_path_factory.mktemp("planted")
    snakemake(folder, "--configfile", ROOT / "examples/demo/config.yaml")
    return folder


@pytest.fixture(scope="session")
def causal_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causal")
    snakemake(folder, "--configfile", ROOT / "tests/golden/causal.yaml")
    return folder

"""`make gpu-test` never passes without having tested, and always leaves its results."""

import os
import sys

import pytest
from gpu import run
from support import run_program, write

from goodtok.files import read_json

pytestmark = pytest.mark.slow

TESTS = """
import os, pytest
@pytest.fixture
def gpu(): pass
def test_passes(gpu): pass
def test_lacks(gpu): pytest.skip("this machine lacks a second GPU")
def test_skips(gpu): pytest.skip("for no good reason")
def test_fails(gpu): raise RuntimeError("CUDA error: misaligned address")
def test_is_not_chosen(): pass
def test_crashes(gpu): os._exit(1)
"""


def test_without_a_gpu_it_fails_and_says_why(tmp_path):
    environment, file = os.environ | {"CUDA_VISIBLE_DEVICES": ""}, tmp_path / "results.json"
    output = run_program(sys.executable, run.__file__, "--output", file, env=environment, succeeds=False)
    assert "This test needs a GPU, but torch" in output
    assert (read_json(file)["outcome"], read_json(file)["tests"]) == ("failed", {})


def test_only_what_the_machine_lacks_may_be_skipped(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # Its own pytest is no worker of this one.
    session, file = run.Session(tmp_path, 60, rehearses=False), write(tmp_path / "test_some.py", TESTS)
    assert session.python(["-m", "pytest", "-p", "gpu.recording", file], 1) == "ended with status 1."
    results = session.results()
    tests = {name.partition("::test_")[2]: found for name, found in results["tests"].items()}
    assert {name: found["outcome"] for name, found in tests.items()} == {
        **{"passes": "passed", "lacks": "skipped", "crashes": "unfinished"},
        **dict.fromkeys(("skips", "fails"), "failed"),
    }
    assert results["outcome"] == "failed" and "misaligned address" in tests["fails"]["why"]
    assert session.python(["-c", "import time; time.sleep(3600)"], 0).startswith("ran out of time")

"""pytest's plugin for run.py. It selects the tests, and records each at once, so that a kill loses none."""

import json
import os
from pathlib import Path

import pytest
from gpu.run import LACKS, OUTCOMES, REHEARSAL, STAND_INS

UNFINISHED = {"outcome": "unfinished"}


def _is_chosen(item):
    if "device" in item.fixturenames:
        return item.callspec.params["device"] == ("cpu" if REHEARSAL in os.environ else "cuda")
    if any(mark.kwargs.get("reason") == "needs a GPU" for mark in item.iter_markers("skipif")):
        return REHEARSAL not in os.environ
    return "gpu" in item.fixturenames or item.path.name in STAND_INS


def _record(outcomes):
    with Path(os.environ[OUTCOMES]).open("a") as file:
        file.write(json.dumps(outcomes) + "\n")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items[:] = filter(_is_chosen, items)
    if os.environ.get("PYTEST_XDIST_WORKER", "gw0") == "gw0":
        _record({item.nodeid: UNFINISHED for item in items})


def pytest_collectreport(report):
    if not report.passed:
        _record({report.nodeid: {"outcome": "failed", "why": report.longreprtext[-4000:]}})


def pytest_runtest_logreport(report):
    if "PYTEST_XDIST_WORKER" in os.environ or (report.passed and report.when != "call"):
        return
    found = {"outcome": report.outcome, "seconds": round(report.duration, 1)}
    if report.skipped:
        why = report.longrepr[2].removeprefix("Skipped: ")
        found |= {"why": why, "outcome": "skipped" if why.startswith(LACKS) else "failed"}
    elif report.failed:
        found["why"] = report.longreprtext[-4000:]
    _record({report.nodeid: found})

"""The fence around the SLURM plugin's insides. test_slurm.py has what they are used for."""

import re
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest
import snakemake_executor_plugin_slurm as slurm_plugin
from snakemake_executor_plugin_slurm import Executor
from support import ROOT

from goodtok.wiring.invocation import Invocation
from goodtok.wiring.slurm import executor
from goodtok.wiring.slurm.members import FIELDS, FUNCTIONS, METHODS, WORKING


def start(name, plugin_class):
    """Gives the executor that Snakemake would build."""
    plugin, built = SimpleNamespace(name=name, executor=plugin_class), []
    invocation = SimpleNamespace(supervisor=object(), grid=None)
    Invocation._execute(invocation, lambda plugin: built.append(plugin.executor), executor_plugin=plugin)
    return built[0]


def test_a_slurm_run_gets_our_executor():
    assert start("slurm", Executor) is executor.SlurmExecutor


def test_a_local_run_does_not_import_it(monkeypatch):
    monkeypatch.delitem(sys.modules, executor.__name__)
    assert start("local", object) is object and executor.__name__ not in sys.modules


def test_every_function_that_we_call_is_checked():
    source = "".join(file.read_text() for file in Path(executor.__file__).parent.glob("*.py"))
    assert set(re.findall(r"plugin\.((?:get|set|validate)_\w+)", source)) == set(FUNCTIONS)


def test_a_missing_method_is_named_with_the_versions_and_the_remedy():
    stand_in = type("Executor", (), dict.fromkeys(set(METHODS) - {"_wait_thread"}))
    with pytest.raises(SystemExit, match=r"lacks _wait_thread\. .*pip install 'snakemake>=") as stop:
        start("slurm", stand_in)
    assert all(f"{name} {version(name)}" in str(stop.value) for name in WORKING)


def test_a_missing_function_is_named(monkeypatch):
    monkeypatch.delattr(slurm_plugin, "get_job_wildcards")
    with pytest.raises(SystemExit, match=r"lacks get_job_wildcards\."):
        start("slurm", Executor)


def test_a_missing_field_is_named(monkeypatch):
    fields = dict.fromkeys(set(FIELDS) - {"_failed_nodes"})
    monkeypatch.setattr(Executor, "__init__", lambda self, *_: vars(self).update(fields))
    monkeypatch.setattr(executor.SlurmExecutor, "grid", None, raising=False)
    local = SimpleNamespace(get_plugin=lambda name: SimpleNamespace(executor=lambda *_: None))
    monkeypatch.setattr(executor, "ExecutorPluginRegistry", lambda: local)
    monkeypatch.setattr(executor, "Sharing", lambda grid: None)
    monkeypatch.setattr(executor, "leave_allocation", lambda: None)
    with pytest.raises(SystemExit, match=r"lacks _failed_nodes\."):
        executor.SlurmExecutor(None, SimpleNamespace(warning=print))


def test_every_private_method_that_we_override_is_checked():
    overridden = [name for name in vars(executor.SlurmExecutor) if hasattr(Executor, name)]
    private = {name for name in overridden if name.startswith("_") and callable(getattr(Executor, name))}
    assert private - {"__init__"} == {name for name in METHODS if name.startswith("_")}


def test_the_remedy_names_the_versions_that_the_package_asks_for():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {name + bounds for name, bounds in WORKING.items()} <= set(wanted)

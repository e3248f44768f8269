"""What `check` must know of Snakemake's own options, to ask of SLURM what a real job would."""

import sys
from collections.abc import Iterable
from typing import Any

from snakemake.iocontainers import InputFiles

from goodtok.study.job import as_options
from goodtok.wiring.names import own_rule


def slurm_options(workflow: Any, rules: Iterable[str]) -> str:
    if workflow.executor_plugin is None or workflow.executor_plugin.name != "slurm":
        return ""
    settings, asked = workflow.executor_settings, {}
    everywhere = {name: value for name in ("qos", "reservation") if (value := getattr(settings, name))}
    for rule in rules:
        resources = own_rule(workflow, rule).expand_resources({}, InputFiles(), 1)
        asked[rule] = dict(resources.items()) | {"cores": resources["_cores"]} | everywhere
    return as_options({"slurm": {"python": sys.executable, "resources": asked}})

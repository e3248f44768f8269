"""The names that all rule files share."""

import re
from pathlib import Path

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import min_version

# Before our own imports, which would fail in an older release.
min_version("9.18.1")

from goodtok import paths
from goodtok.config.base import ID_PATTERN
from goodtok.installation import training_environment
from goodtok.study import stages
from goodtok.study.job import as_options
from goodtok.wiring.invocation import Invocation
from goodtok.wiring.jobs import JobWiring

invocation = Invocation(workflow)
study, grid, jobs, wiring = invocation.config, invocation.grid, invocation.jobs, JobWiring(invocation)

GENERAL_ENV, TRAINING_ENV = f"{workflow.basedir}/envs/general.yaml", training_environment(Path(workflow.basedir))
# Snakemake tracks neither resources nor what a shell command takes from these names, so they rerun nothing.
GOODTOK = invocation.command(DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method)
ACCESS = as_options({"mirror": study.mirror, "contact": study.contact})
COMPUTE = as_options({"compute": study.compute})
CORES, GPUS = study.compute.corpus_threads, study.compute.pretraining_gpus
PRETRAINING_ALLOCATION, FINETUNING_ALLOCATION = wiring.allocation(GPUS), wiring.allocation(1)


wildcard_constraints:
    language=ID_PATTERN,
    model=ID_PATTERN,
    tokenizer=ID_PATTERN,
    task=ID_PATTERN,
    seed=r"\d+",
    piece=r"\d+-of-\d+",


onstart:
    invocation.start()


onsuccess:
    invocation.end(succeeded=True)


onerror:
    invocation.end(succeeded=False)

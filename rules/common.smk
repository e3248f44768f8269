"""The names that all rule files share."""

import re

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

invocation = Invocation.of(workflow)
study, grid, jobs, wiring = invocation.config, invocation.grid, invocation.jobs, JobWiring(invocation)

GENERAL_ENV, TRAINING_ENV = f"{invocation.root}/envs/general.yaml", training_environment(invocation.root)
CORES = study.compute.corpus_threads
# Snakemake does not track a params function that takes `input`, so these rerun nothing.
goodtok_command = lambda w, input: invocation.software.command
access_options = lambda w, input: as_options({"mirror": study.mirror, "contact": study.contact})
study_options = lambda w, input: invocation.study_options


def in_report(path, category):
    heading = lambda w: category + (" from the paper's numbers" if w.subfolder else "")
    return report(path, caption="../report/caption.rst", category=heading, labels={"name": "{artifact}"})


wildcard_constraints:
    language=ID_PATTERN,
    model=ID_PATTERN,
    tokenizer=ID_PATTERN,
    task=ID_PATTERN,
    bytes=r"\d+",
    seed=r"\d+",
    piece=r"\d+-of-\d+",

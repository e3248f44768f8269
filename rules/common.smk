"""Loads and checks the config, and holds the few helpers that all stages share."""

import gc
import json
import os
import re
import shlex
import sys
from functools import cache
from pathlib import Path

from snakemake.io import IOFile
from snakemake.settings.types import DeploymentMethod
from snakemake.utils import min_version

from goodtok.errors import InputError
from goodtok.files import json_digest, read_json, write_json
from goodtok.installation import expose_package
from goodtok.study import layout
from goodtok.study.base import ID_PATTERN
from goodtok.study.checks import check_study
from goodtok.study.code import code_digest
from goodtok.study.config import STUDY_CONFIG, Config, load_config
from goodtok.study.downloads import Downloads
from goodtok.study.grid import RELEASED, Grid
from goodtok.study.jobs import Jobs, as_options
from goodtok.study.stamps import Stamps, stamped_command

min_version("9.0")
# Building the DAG makes many objects and frees few, so collecting them often only costs time.
gc.set_threshold(200_000)

FROZEN_CONFIG = "GOODTOK_FROZEN_CONFIG"
WILDCARD_ORDER = ("language", "segmenter", "tokenizer", "model", "task", "seed")

try:
    # Not Snakemake's merged `config`, which no longer knows which file a relative path came from.
    given = workflow.config_settings
    own = [file for file in [Path(STUDY_CONFIG)] if file.exists()]
    CONFIG_FILES = [Path(workflow.basedir) / "config.yaml", *own, *given.configfiles]
    frozen = workflow.remote_exec and os.environ.get(FROZEN_CONFIG)
    study = Config.parse(read_json(Path(frozen))) if frozen else load_config(CONFIG_FILES, given.config)
    grid = Grid(study)
    check_study(grid)
    paths = layout.Layout(grid)
    jobs = Jobs(grid)
    downloads = Downloads(paths, jobs)
    if study.mirror and workflow.is_main_process and not Path(study.mirror).is_dir():
        raise InputError(f"mirror: {study.mirror} is not a folder")
except InputError as error:
    sys.exit(f"Invalid config. {error}")

catalog, stamps = study.catalog, Stamps()


def freeze_config():
    """A cluster job parses this workflow anew at each start, and must not see edits made since it was planned."""
    file = Path(f".snakemake/configs/{json_digest(study.as_dict())[:20]}.json")
    if not file.exists():
        write_json(file, study.as_dict())
    os.environ[FROZEN_CONFIG] = str(file.absolute())


def options(**values):
    return as_options(values)


def as_json(settings):
    return json.dumps(settings.as_dict(), ensure_ascii=False)


def job_of(describe, wildcards):
    return describe(*(wildcards[name] for name in WILDCARD_ORDER if name in wildcards.keys()))


def inputs_of(describe):
    """The user's own files are left out, since Snakemake would judge them by their dates and paths."""

    def inputs(wildcards):
        job = job_of(describe, wildcards)
        if not workflow.remote_exec:
            try:
                job.require_own_inputs()
            except InputError as error:
                sys.exit(f"Missing input. {error}")
            change = stamps.change(job)
            if change and (change.part == "input" or is_forgotten(job.output)):
                force(job.output)
        return [given.path for given in job.inputs if not given.is_own]

    return inputs


def params_of(describe):
    """Snakemake does not track a function that takes `input`, so a path in the command reruns nothing."""
    return {
        "settings": lambda w: f"{job_of(describe, w).settings} (code {job_of(describe, w).code or 'not tracked'})",
        "command": lambda w, input: stamped_command(job_of(describe, w)),
    }


def is_forgotten(output):
    """Without its records, as after .snakemake was deleted, Snakemake notices no change of params."""
    return workflow.persistence.metadata(IOFile(output)) is None


def force(output):
    workflow.dag.forcefiles.add(output)


GENERAL_ENV, TRAINING_ENV = (f"{workflow.basedir}/envs/{name}.yaml" for name in ("general", "training"))


def python_command():
    """Snakemake's own interpreter or, under conda, the environment's with only our package added."""
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return shlex.quote(sys.executable)
    return f"PYTHONPATH={shlex.quote(str(expose_package(Path('.snakemake/package'))))} python"


# Snakemake does not track what a shell command takes from these names, so changing them reruns nothing.
GOODTOK = f"{python_command()} -m goodtok"
ACCESS = options(mirror=study.mirror, contact=study.contact)
COMPUTE = options(compute=as_json(study.compute))
STUDY = " ".join([*(options(configfile=file) for file in CONFIG_FILES), options(config=json.dumps(given.config))])


wildcard_constraints:
    language=ID_PATTERN,
    model=ID_PATTERN,
    tokenizer=ID_PATTERN,
    task=ID_PATTERN,
    seed=r"\d+",

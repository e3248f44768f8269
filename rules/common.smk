"""Loads and checks the config, and holds the few helpers that all stages share."""

import json
import os
import re
import shlex
import sys
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import min_version

from goodtok.errors import InputError
from goodtok.files import file_digest, json_digest, read_json, write_json
from goodtok.installation import PACKAGE, expose_package
from goodtok.study import layout, setups
from goodtok.study.base import ID_PATTERN
from goodtok.study.checks import check_study
from goodtok.study.config import STUDY_CONFIG, Config, load_config
from goodtok.study.downloads import Downloads
from goodtok.study.grid import RELEASED, Cell, Grid

min_version("9.0")

FROZEN_CONFIG = "GOODTOK_FROZEN_CONFIG"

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
    downloads = Downloads(paths)
    if study.mirror and workflow.is_main_process and not Path(study.mirror).is_dir():
        raise InputError(f"mirror: {study.mirror} is not a folder")
except InputError as error:
    sys.exit(f"Invalid config. {error}")

catalog = study.catalog


def freeze_config():
    """A cluster job parses this workflow anew at each start, and must not see edits made since it was planned."""
    file = Path(f".snakemake/configs/{json_digest(study.as_dict())[:20]}.json")
    if not file.exists():
        write_json(file, study.as_dict())
    os.environ[FROZEN_CONFIG] = str(file.absolute())


def options(**values):
    """Quoted command-line options. None is left out."""
    return " ".join(
        f"--{name.replace('_', '-')} {shlex.quote(str(value))}"
        for name, value in values.items()
        if value is not None
    )


def as_json(settings):
    return json.dumps(settings.as_dict(), ensure_ascii=False)


def present(**files):
    """Named inputs, without those that are None."""
    return {name: path for name, path in files.items() if path}


@cache
def within_local(*inputs):
    """The files in the user's own folders. Snakemake looks only at a folder's time, which edits leave as it is."""
    folders = [Path(path) for path in inputs if Path(path).is_absolute() and Path(path).is_dir()]
    return sorted({str(file) for folder in folders for file in folder.rglob("*") if _is_visible_file(file, folder)})


def _is_visible_file(file, folder):
    return not any(part.startswith(".") for part in file.relative_to(folder).parts) and file.is_file()


def input_options(wildcards, input):
    """Each named input as the option of that name."""
    return options(**dict(input.items()))


def named_paths(input):
    return {name: Path(path) for name, path in input.items()}


@cache
def code(*patterns):
    """A param that changes with these modules, so that a cheap stage reruns when they are edited."""
    files = [file for pattern in patterns for file in sorted(PACKAGE.glob(pattern))]
    return json_digest([file_digest(file) for file in files])[:12]


TOKENIZER_CODE = [f"tokenizer/{name}.py" for name in ("base", "loading", "mecab", "pipeline", "wordpiece")]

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

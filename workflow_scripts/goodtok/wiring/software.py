"""The command that starts goodtok in a job, under each of Snakemake's --sdm methods.

The rules have no `container:` or `envmodules:`. With those, another image or module would rerun every job,
a module that fails to load would pass unnoticed, and the user would have to name each folder to bind.
"""

import csv
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod

from goodtok.cluster.allocation import Allocation
from goodtok.cluster.notes import JOB_END
from goodtok.config.schema import Cluster
from goodtok.errors import InputError
from goodtok.installation import JOB_COMMAND, OWN_COMMAND, expose_package
from goodtok.paths import PACKAGE, WORKFLOW

# A batch script that /bin/sh runs may have lost the function `module`.
LOAD = '{{ type module &> /dev/null || . "$MODULESHOME/init/bash"; }} && module load {} && exec "$@"'
# Jobs get their GPUs and their notes through the environment, and are stopped by their process ids.
ISOLATING = re.compile(r"--(cleanenv|containall|compat|pid)(=true)?|-[a-zA-Z]*[eCp][a-zA-Z]*")
# Variables that may name a place which a job needs.
PLACES = ("HF_HOME", "XDG_CACHE_HOME", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "REQUESTS_CA_BUNDLE")


class Software:
    def __init__(self, workflow: Any, cluster: Cluster, inputs: Iterable[Path]) -> None:
        self.workflow, self.cluster, self.inputs = workflow, cluster, list(inputs)
        self.methods = workflow.deployment_settings.deployment_method
        self.image = cluster.image if DeploymentMethod.APPTAINER in self.methods else None
        self.modules = cluster.modules if DeploymentMethod.ENV_MODULES in self.methods else []
        self.apptainer_args = workflow.deployment_settings.apptainer_args or ""

    @cached_property
    def command(self) -> str:
        """Snakemake's own interpreter or else the environment's or the image's, with our package added."""
        command = OWN_COMMAND
        if self.image or DeploymentMethod.CONDA in self.methods:
            package = shlex.quote(str(expose_package(Path(".snakemake/package"))))
            command = f"PYTHONPATH={package} python -m goodtok"
        if self.image:
            command = f"{self._container(self.image)} env PYTHONNOUSERSITE=1 {command}"
        if self.modules:
            command = f"bash -c {shlex.quote(LOAD.format(shlex.join(self.modules)))} goodtok {command}"
        return command

    def training_command(self) -> str:
        """An image has none of SLURM's commands, so the time limit is asked for outside it."""
        if self.image and self.workflow.remote_exec:
            return f"{JOB_END}={time.time() + Allocation.current(0).seconds_left()} {self.command}"
        return self.command

    def check_command(self) -> str:
        """On a cluster, `check` needs SLURM's commands, and it is its test jobs that must run as ours do."""
        if (self.image or self.modules) and self.workflow.executor_plugin and self.workflow.non_local_exec:
            return f"{JOB_COMMAND}={shlex.quote(self.command)} {OWN_COMMAND}"
        return self.command

    def _container(self, image: str) -> str:
        program = (
            "singularity" if shutil.which("singularity") and not shutil.which("apptainer") else "apptainer"
        )
        named = (Path(os.environ[name]) for name in PLACES if os.environ.get(name))
        places = _with_link_targets([Path.cwd(), *self.inputs], [PACKAGE, WORKFLOW, *named])
        # --silent, since --nv warns on each host that has no GPU.
        words = [program, "--silent", "exec", "--nv", "--no-eval", "--pwd", str(Path.cwd())]
        words += [word for place in places for word in ("--mount", _mount(place))]
        # Only the job's shell knows TMPDIR. The user's arguments are for a shell, as they are in Snakemake.
        return f'{shlex.join(words)} ${{TMPDIR:+--bind "$TMPDIR"}} {self.apptainer_args} {shlex.quote(image)}'

    def refuse_faults(self) -> None:
        """A method may also be meant for the rules of a workflow that imports ours."""
        rules = self.workflow.rules
        for method, key, others in (
            (DeploymentMethod.APPTAINER, "image", any(rule.container_img for rule in rules)),
            (DeploymentMethod.ENV_MODULES, "modules", any(rule.env_modules for rule in rules)),
        ):
            option, is_named = f"--sdm {method.item_to_choice()}", getattr(self.cluster, key)
            if method not in self.methods:
                if is_named:
                    print(f"cluster.{key} is not used without {option}.", file=sys.stderr)
            elif not (is_named or others):
                raise InputError(f"{option} needs cluster.{key} in the config: see docs/install.md.")
            elif is_named and DeploymentMethod.CONDA in self.methods:
                raise InputError(f"--sdm conda cannot be combined with {option}. Give one of them.")
        if self.image and not Path(self.image).exists():
            remedy = f"Build it from {WORKFLOW / 'envs/goodtok.def'}, or get yours with `apptainer pull`"
            raise InputError(f"cluster.image: {self.image} does not exist. {remedy}.")
        for word in filter(ISOLATING.fullmatch, self.apptainer_args.split() if self.image else ()):
            raise InputError(
                f"--apptainer-args {word} is not supported: jobs need the host's environment and process ids."
            )

    def try_out(self) -> None:
        """Once, before every job fails in the same way and loses its earlier output."""
        if self.image or self.modules:
            done = subprocess.run(["bash", "-c", f"{self.command} --version"], capture_output=True, text=True)
            if done.returncode:
                keys = " and ".join(f"cluster.{key}" for key in ("image", "modules") if getattr(self, key))
                raise InputError(f"No job can start with this {keys}:\n{done.stderr.strip()}")


def _with_link_targets(searched: list[Path], others: list[Path]) -> list[Path]:
    """Such as results/states on a scratch disk, or a model in the hub's cache. None lies within another."""
    near = (file for folder in searched for pattern in ("*", "*/*") for file in folder.glob(pattern))
    targets = [link.parent / link.readlink() for link in (*searched, *near) if link.is_symlink()]
    named = {Path(os.path.normpath(place.absolute())) for place in (*searched, *others, *targets)}
    places = {form for place in named if place.exists() for form in (place, place.resolve())} - {Path("/")}
    return sorted(place for place in places if places.isdisjoint(place.parents))


def _mount(place: Path) -> str:
    """--bind would split a name at its commas and colons."""
    csv.writer(text := io.StringIO(), lineterminator="").writerow(
        ["type=bind", f"source={place}", f"destination={place}"]
    )
    return text.getvalue()

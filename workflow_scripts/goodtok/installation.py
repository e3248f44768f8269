"""The workflow's own files, in a checkout or in an installed copy."""

import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from goodtok.files import atomic_file
from goodtok.paths import PACKAGE, SNAKEFILE, WORKFLOW
from goodtok.progress import BRIEF

OWN_COMMAND = f"{shlex.quote(sys.executable)} -m goodtok"
# Set for `check` if real jobs start otherwise, as in a container.
JOB_COMMAND = "GOODTOK_JOB_COMMAND"


def job_command() -> str:
    return os.environ.get(JOB_COMMAND, OWN_COMMAND)


def snakemake_command(arguments: list[str]) -> list[str]:
    """A packaged profile can be named as it is in a checkout, unless the user has a folder of that name."""
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--profile=") else [word])
    ]
    for place, name in enumerate(words[1:], 1):
        packaged = WORKFLOW / "profiles" / name.removeprefix("profiles/")
        if words[place - 1] == "--profile" and not Path(name).exists() and packaged.is_dir():
            words[place] = str(packaged)
    # What a killed run left half done is made again, unless the user says otherwise.
    resume = [] if {"--ignore-incomplete", "--ii"} & set(words) else ["--rerun-incomplete"]
    return [sys.executable, "-m", "snakemake", *resume, "--snakefile", SNAKEFILE, *words]


def run_workflow(arguments: list[str], brief: bool = False) -> NoReturn:
    if brief:
        os.environ[BRIEF] = "1"
    os.execv(sys.executable, snakemake_command(arguments))


def training_environment(workflow: Path) -> str:
    """The conda environment's file, with the torch of TORCH_BUILD, which `make` remembers."""
    pinned, remembered = workflow / "envs/training.yaml", Path(sys.prefix, "torch-build")
    build = os.environ.get("TORCH_BUILD") or (remembered.read_text().strip() if remembered.exists() else "")
    if build in ("", "default"):
        return str(pinned)
    if not re.fullmatch(r"[a-z][a-z0-9.]*", build):
        sys.exit(f"TORCH_BUILD={build}: expected default, cpu, or a CUDA build such as cu126")
    index = f"--extra-index-url https://download.pytorch.org/whl/{build}"
    text = re.sub(r"( +- )(torch==.*)", rf"\1{index}\n\1\2+{build}", pinned.read_text())
    file = Path(f".snakemake/training-{build}.yaml").absolute()
    if not (file.exists() and file.read_text() == text):
        with atomic_file(file) as written:
            written.write(text)
    return str(file)


def expose_package(folder: Path) -> Path:
    """A folder for PYTHONPATH that holds only this package, and none of the libraries installed beside it."""
    link = folder / PACKAGE.name
    if link.resolve() != PACKAGE.resolve():
        folder.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        with suppress(FileExistsError):  # Another job was faster.
            link.symlink_to(PACKAGE.resolve())
    return folder.absolute()

"""The workflow's own files, in a checkout or in an installed copy."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from goodtok.errors import InputError
from goodtok.paths import PACKAGE, STUDY_CONFIG, WORKFLOW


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
    return [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), *words]


def run_workflow(arguments: list[str]) -> NoReturn:
    os.execv(sys.executable, snakemake_command(arguments))


def start_study(folder: Path, example: str) -> list[Path]:
    """Copy an example's config and data. Nothing is overwritten."""
    source = WORKFLOW / "examples" / example
    copies = {folder / STUDY_CONFIG: source / "config.yaml"}
    copies |= {folder / file.relative_to(source): file for file in sorted(source.glob("data/*"))}
    if existing := [str(place) for place in copies if place.exists()]:
        raise InputError(f"{', '.join(existing)} would be overwritten; use another folder")
    for place, file in copies.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, place)
    return list(copies)


def expose_package(folder: Path) -> Path:
    """A folder for PYTHONPATH that holds only this package, and none of the libraries installed beside it."""
    link = folder / PACKAGE.name
    if link.resolve() != PACKAGE.resolve():
        folder.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        with suppress(FileExistsError):  # Another job was faster.
            link.symlink_to(PACKAGE.resolve())
    return folder.absolute()

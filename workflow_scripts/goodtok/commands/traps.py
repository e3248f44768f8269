"""Slips in `goodtok run` that Snakemake would answer with a traceback, or with the paper's whole study."""

import argparse
import shlex
from pathlib import Path

from goodtok.errors import InputError
from goodtok.paths import RECORDED_CONFIG, STATES, STUDY_CONFIG

CONFIG_ENDINGS = (".yaml", ".yml", ".json")


def refuse_slips(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="goodtok run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    parser.add_argument("--directory", "--dir", "-d")
    parser.add_argument("--help", "-h", "--version", "-v", action="store_true")
    given, _ = parser.parse_known_args(arguments)
    if given.help:
        return
    for word in (word for word in given.config if "=" not in word):
        raise InputError(
            f"--config takes only KEY=VALUE, and got {word!r}. Put a target before it, as in: goodtok run"
            " TARGET --config KEY=VALUE. Put quotes around a value with spaces."
        )
    for word in (word for word in given.configfile if not Path(word).exists()):
        message = f"--configfile {word}: no such file"
        if not word.endswith(CONFIG_ENDINGS):
            message += f". If it is a target, put it first: goodtok run {shlex.quote(word)} --configfile FILE"
        raise InputError(message)
    folder = Path(given.directory or "").absolute()
    if not (given.configfile or (folder / STUDY_CONFIG).exists()):
        _refuse_misnamed_config(folder)
        is_meant = given.directory and (folder.exists() or given.config)
        if not (is_meant or _is_study(folder) or "published" in arguments):
            _refuse_subfolder(folder)


def _is_study(folder: Path) -> bool:
    return any((folder / name).exists() for name in (STUDY_CONFIG, RECORDED_CONFIG, STATES))


def _refuse_misnamed_config(folder: Path) -> None:
    for file in sorted(folder.glob("*")):
        if file.name.lower().removesuffix(".txt") in (STUDY_CONFIG, "goodtok.yml"):
            raise InputError(
                f"{file} is not read, since a study's config is named {STUDY_CONFIG}. Rename it, or give it"
                " with --configfile."
            )


def _refuse_subfolder(folder: Path) -> None:
    if study := next(filter(_is_study, folder.parents), None):
        raise InputError(
            f"{folder} is no study, but a subfolder of the study in {study}. Did you mean --directory"
            f" {shlex.quote(str(study))}? To start the paper's whole study in the subfolder, go there and add"
            " --directory ."
        )

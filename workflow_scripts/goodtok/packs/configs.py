"""A pack's config: one that names nothing on the sender's machine, and can be joined to another."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from goodtok import paths
from goodtok.config.catalog import Catalog
from goodtok.errors import InputError
from goodtok.study.checks import check_study
from goodtok.study.config import parse_config, with_paths
from goodtok.study.grid import Grid
from goodtok.study.recorded import SELECTION, joined

MACHINE_KEYS = ("mirror", "contact", "cluster")
# The sections whose rows a config may gain from another.
ROWS = (
    *(("catalog", name) for name in Catalog.model_fields),
    *(("recipes", "architectures"), ("recipes", "pretraining"), ("recipes", "finetuning", "tunings")),
)

Values = dict[str, Any]


def portable(merged: Mapping[str, Any]) -> Values:
    """The user's own files get places under inputs/. Each keeps its name, which is part of its setup."""

    def place(key: str, path: str) -> str:
        _, section, *names, _ = key.split("/")
        name = [] if section == "sources" else [PurePosixPath(path).name]
        return "/".join([paths.PACKED_INPUTS, section, *names, *name])

    return with_paths({key: value for key, value in merged.items() if key not in MACHINE_KEYS}, place)


def checked_grid(config: Any) -> Grid:
    """Of a stranger's config. It may name no place outside the study, and nothing of the cluster."""

    def check(key: str, path: str) -> str:
        if not path.startswith(f"{paths.PACKED_INPUTS}/") or ".." in re.split(r"[/\\]", path):
            raise InputError(f"{key.replace('/', '.')}: {path!r} lies outside {paths.PACKED_INPUTS}/")
        return path

    grid = Grid(parse_config(config))
    if named := [key for key in MACHINE_KEYS if key in config]:
        raise InputError(f"{named[0]}: a pack may not set this")
    with_paths(grid.config.as_dict(), check)
    check_study(grid)
    return grid


def lacking_rows(config: Mapping[str, Any], other: Mapping[str, Any]) -> Values:
    """The rows of `other` whose names `config` does not have, as a config of their own."""
    found: Values = {}
    for keys in ROWS:
        own, theirs, place = config, other, found
        for key in keys:
            own, theirs = own.get(key, {}), theirs.get(key, {})
        if rows := {name: row for name, row in theirs.items() if name not in own}:
            for key in keys:
                place = place.setdefault(key, {})
            place |= rows
    return found


def joined_selection(config: Mapping[str, Any], other: Mapping[str, Any]) -> Values:
    return {key: joined(key, config[key], other[key]) for key in SELECTION}

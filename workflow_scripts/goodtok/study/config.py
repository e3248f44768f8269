"""The whole config, merged from the defaults, the user's files and the command line."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from goodtok.config.base import absolute_path
from goodtok.config.catalog import DUMP_VERSION
from goodtok.config.schema import Config
from goodtok.errors import InputError
from goodtok.study.entries import expand_entries, prepare_entries
from goodtok.study.kept_text import keep_pretrained_text
from goodtok.study.variations import expand_variations

# Where a path may stand. Elsewhere, as among a dataset's labels, "local" is just a word.
PATH_KEY = re.compile(
    r"mirror|catalog/(corpora/[^/]+|languages/[^/]+/corpus)/dump"
    r"|catalog/((sources|checkpoints|models/[^/]+/released)/[^/]+|languages/[^/]+/monolingual)/local"
    r"|catalog/languages/[^/]+/(treebank|corpus|corpus/segmenter|datasets/[^/]+)/source/local"
)


def load_config(files: Iterable[Path], command_line: Mapping[str, Any] | None = None) -> Config:
    """Later files win, and the command line wins over all. The current folder is the study's."""
    merged: dict[str, Any] = {}
    layers = [(_read_yaml(file), file.absolute().parent) for file in files]
    for values, folder in (*layers, (_restore_nulls(command_line or {}), Path.cwd())):
        prepare_entries(anchored := _anchor_paths(values, folder), folder)
        merged = merge(merged, anchored)
    expand_entries(merged)
    return keep_pretrained_text(expand_variations(Config.parse(merged)))


def merge(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """Merge key by key. A list replaces a list, and null removes an entry."""
    merged = dict(base)
    for name, value in update.items():
        key = str(name)  # YAML reads the label 1 as a number, and the command line as a string.
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, Mapping):
            old = merged.get(key)
            merged[key] = merge(old if isinstance(old, Mapping) else {}, value)
        else:
            merged[key] = value
    return merged


def _read_yaml(file: Path) -> Mapping[str, Any]:
    # YAML 1.2, unlike Snakemake's reader: `no` is Norwegian and 3e-5 is a number.
    try:
        values = YAML(typ="safe", pure=True).load(file) or {}
    except YAMLError as error:
        raise InputError(f"{file}: {error}") from None
    if not isinstance(values, Mapping):
        raise InputError(f"{file}: expected keys with values, such as 'languages: [tr]'")
    return values


def _restore_nulls(value: Any) -> Any:
    """Snakemake hands over the scalars of --config as strings."""
    if isinstance(value, Mapping):
        return {key: _restore_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def _anchor_paths(values: Mapping[str, Any], folder: Path, above: str = "") -> dict[str, Any]:
    anchored = dict(values)
    for key, value in values.items():
        if isinstance(value, Mapping):
            anchored[key] = _anchor_paths(value, folder, f"{above}{key}/")
        elif key == "dump" and DUMP_VERSION.fullmatch(str(value)):
            continue
        elif isinstance(value, str) and PATH_KEY.fullmatch(f"{above}{key}"):
            anchored[key] = absolute_path(value, folder)
    return anchored

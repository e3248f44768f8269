"""The whole config, merged from the defaults, the user's files and the command line."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import DuplicateKeyError

from goodtok import paths
from goodtok.config.base import absolute_path
from goodtok.config.catalog import DUMP_VERSION
from goodtok.config.schema import Config
from goodtok.errors import InputError
from goodtok.paths import WORKFLOW
from goodtok.study.entries import expand_entries, prepare_entries
from goodtok.study.upgrade import upgraded
from goodtok.study.variations import expand_variations

# A file with `complete: true` replaces all that was read before it.
COMPLETE = "complete"
TOP_LEVEL = {*Config.model_fields, COMPLETE}
# On the command line: the files that also hold the keys of a workflow that imports ours.
SHARED_FILES = "shared_configfiles"
# Where a path may stand. Elsewhere, as among a dataset's labels, "local" is just a word.
PATH_KEY = re.compile(
    r"mirror|cluster/image|catalog/(corpora/[^/]+|languages/[^/]+/corpus)/dump"
    r"|catalog/((sources|checkpoints|models/[^/]+/released)/[^/]+|languages/[^/]+/monolingual)/local"
    r"|catalog/languages/[^/]+/(treebank(-[^/]+)?|corpus|corpus/segmenter|datasets/[^/]+)/source/local"
)


def config_files(extra: Iterable[Path] = (), defaults: Path = WORKFLOW / "config.yaml") -> list[Path]:
    own = (Path(paths.PACKS_CONFIG), Path(paths.STUDY_CONFIG))
    return [defaults, *filter(Path.exists, own), *extra]


def load_config(files: Iterable[Path], command_line: Mapping[str, Any] | None = None) -> Config:
    return parse_config(merged_config(files, command_line))


def parse_config(merged: Mapping[str, Any]) -> Config:
    return expand_variations(Config.parse(merged))


def merged_config(files: Iterable[Path], command_line: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Later files win, and the command line wins over all. The current folder is the study's."""
    merged: dict[str, Any] = {}
    last = _restore_nulls(command_line or {})
    shared = {Path(file).resolve() for file in last.pop(SHARED_FILES, ())}
    layers = [(_read_layer(file, file.resolve() in shared), file.absolute().parent) for file in files]
    for values, folder in (*layers, (last, Path.cwd())):
        anchored = anchor_paths(values, folder)
        prepare_entries(anchored, folder)
        merged = merge({} if anchored.pop(COMPLETE, False) is True else merged, anchored)
    expand_entries(merged)
    return upgraded(merged)


def selected_by(files: Iterable[Path]) -> dict[str, Any]:
    """The lists at the top level of these files."""
    return {
        key: value for file in files for key, value in _read_yaml(file).items() if isinstance(value, list)
    }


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


def _read_layer(file: Path, is_shared: bool) -> dict[str, Any]:
    return {key: value for key, value in _read_yaml(file).items() if key in TOP_LEVEL or not is_shared}


def _read_yaml(file: Path) -> Mapping[str, Any]:
    # YAML 1.2, unlike Snakemake's reader: `no` is Norwegian and 3e-5 is a number.
    try:
        values = YAML(typ="safe", pure=True).load(file) or {}
    except DuplicateKeyError as error:
        twice = error.problem.partition(" with value")[0]
        raise InputError(f"{file}:{error.problem_mark.line + 1}: {twice}; keep one of the two") from None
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


def anchor_paths(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    return with_paths(values, lambda _, path: absolute_path(path, folder))


def named_paths(values: Mapping[str, Any]) -> list[Path]:
    found: dict[str, str] = {}
    with_paths(values, found.setdefault)
    return list(map(Path, found.values()))


def with_paths(
    values: Mapping[str, Any], change: Callable[[str, str], str], above: str = ""
) -> dict[str, Any]:
    """A copy in which `change` has made each path anew, from its keys, as in a/b/c, and from the path."""
    changed = dict(values)
    for key, value in values.items():
        if isinstance(value, Mapping):
            changed[key] = with_paths(value, change, f"{above}{key}/")
        elif key == "dump" and DUMP_VERSION.fullmatch(str(value)):
            continue
        elif isinstance(value, str) and PATH_KEY.fullmatch(f"{above}{key}"):
            changed[key] = change(f"{above}{key}", value)
    return changed

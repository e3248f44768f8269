"""A language's entry may describe its data in place. Each such description becomes a named catalog row."""

import os
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field

from goodtok.config.base import Settings, absolute_path, as_list
from goodtok.config.datasets import SPLITS
from goodtok.config.mixture import with_labels
from goodtok.errors import InputError
from goodtok.tasks import TASKS, kind_of

UD_URL = "https://raw.githubusercontent.com/UniversalDependencies"
# The part of a model's row that a language fills with its monolingual checkpoint.
MONOLINGUAL = "mono"
TREEBANK = "treebank"

SPLIT_NAMES = {split: split for split in SPLITS} | dict.fromkeys(("val", "valid", "validation"), "dev")

Values = dict[str, Any]


class UniversalTreebank(Settings):
    ud: str
    release: str = "2.6"
    splits: list[str] = Field(default=list(SPLITS))
    # Its files begin with this, if not with the language's code.
    code: str | None = None


def prepare_entries(config: Values, folder: Path) -> None:
    """Make the entries' own files absolute, while it is known which config file names them."""

    def holds_files(key: str, item: Any) -> bool:
        own_model = key == "segmenter" and isinstance(item, Mapping) and "source" not in item
        return own_model or key in (*SPLITS, "text", "file")

    def anchored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(anchored, value))
        if isinstance(value, Mapping):
            return {key: anchored(item) if holds_files(key, item) else item for key, item in value.items()}
        if isinstance(value, str):
            return absolute_path(value, folder)
        return value

    for code, entry in _entries(config).items():
        if "corpus" in entry:
            entry["corpus"] = with_labels(entry["corpus"])
        treebanks = [key for key in _treebank_keys(entry) if entry[key]]
        if treebanks and isinstance(own := entry.get("datasets") or {}, dict):
            # Here, so that it also overrules the datasets that an earlier file gave the language.
            entry["datasets"] = {
                name + key.removeprefix(TREEBANK): f"{code}-{key}"
                for key in treebanks
                for name, task in TASKS.items()
                if task.uses_treebank
            } | own
        datasets = entry["datasets"] if isinstance(entry.get("datasets"), dict) else {}
        for holder, key in (*product([entry], [*treebanks, "corpus"]), *product([datasets], datasets)):
            value = holder.get(key)
            if "source" not in value if isinstance(value, Mapping) else value and key in treebanks:
                holder[key] = anchored(value)


def expand_entries(config: Values) -> None:
    for code, entry in _entries(config).items():
        _Entry(config["catalog"], code, entry).expand()


def _entries(config: Values) -> dict[str, Values]:
    """Whatever has another shape is left for validation to explain."""
    catalog = config.get("catalog")
    languages = catalog.get("languages") if isinstance(catalog, dict) else None
    entries = languages.items() if isinstance(languages, dict) else ()
    return {code: entry for code, entry in entries if isinstance(entry, dict)}


def _treebank_keys(entry: Values) -> list[str]:
    """`treebank` first, and then further ones, such as `treebank-gsd`."""
    return sorted(key for key in entry if kind_of(str(key)) == TREEBANK)


def files_by_split(folder: Path) -> Values:
    found: Values = {}
    for file in sorted(file for file in folder.glob("[!.]*") if ".conllu" in file.name.lower()):
        splits = {
            SPLIT_NAMES[word] for word in re.findall("[a-z]+", file.name.lower()) if word in SPLIT_NAMES
        }
        if len(splits) != 1:
            raise InputError(
                f"{file}: its name does not tell its split; give the files as train, dev and test"
            )
        found.setdefault(splits.pop(), []).append(str(file))
    if "train" not in found:
        raise InputError(f"{folder} holds no CoNLL-U file for train; name one file, and it will be split")
    return found


class _Entry:
    def __init__(self, catalog: Values, code: str, entry: Values) -> None:
        self.catalog, self.code, self.entry = catalog, code, entry
        self.where = f"catalog.languages.{code}"

    def expand(self) -> None:
        entry = self.entry
        datasets = entry.setdefault("datasets", {})
        if not isinstance(datasets, dict):
            return
        for task, row in datasets.items():
            if isinstance(row, list):
                raise InputError(
                    f"{self.where}.datasets.{task}: give each dataset a key of its own, such as {task}-news"
                    f" and {task}-web"
                )
            if isinstance(row, dict):
                datasets[task] = self._add("datasets", task, self._with_source(row, task, SPLITS))
        for key in _treebank_keys(entry):
            row = self._with_source(self._treebank(entry.pop(key), key), key, SPLITS)
            earlier = [] if key == TREEBANK else as_list(entry.get("treebanks", []))
            entry["treebanks"] = [*earlier, self._add("datasets", key, row)]
        if isinstance(entry.get("corpus"), dict):
            entry["corpus"] = self._add("corpora", "corpus", self._corpus(entry["corpus"]))
        if "monolingual" in entry:
            row = entry.pop("monolingual")
            name = self._add("checkpoints", MONOLINGUAL, {"hub": row} if isinstance(row, str) else row)
            entry["checkpoints"] = entry.get("checkpoints", {}) | {MONOLINGUAL: name}

    def _add(self, section: str, part: str, row: Any) -> str:
        name = f"{self.code}-{part}"
        if name in self.catalog[section]:
            raise InputError(f"{self.where}: its {part} would become catalog.{section}.{name}, which exists")
        self.catalog[section][name] = row
        return name

    def _treebank(self, value: Any, key: str) -> Values:
        if isinstance(value, str) and Path(value).is_dir():
            return files_by_split(Path(value))
        if not isinstance(value, dict):
            return {"train": value}
        if "ud" not in value:
            return value
        if value.get("release") in (2.1, 2.2):
            raise InputError(f'{self.where}.{key}.release: put it in quotes, or YAML reads "2.10" as 2.1')
        row = UniversalTreebank.parse(value, f"{self.where}.{key}")
        if not (named := re.fullmatch(r"UD_\w+-(\w+)", row.ud)):
            raise InputError(
                f"{self.where}.{key}.ud: expected a name such as UD_Italian-ParTUT, got {row.ud!r}"
            )
        folder = f"ud/{row.ud}" if row.release == "2.6" else f"ud/{row.release}/{row.ud}"
        source = {
            "folder": folder,
            "url": f"{UD_URL}/{row.ud}/r{row.release}",
            "licence": "see its LICENSE.txt",
        }
        stem = f"{row.code or self.code}_{named[1].lower()}-ud"
        # A large treebank has train-a, train-b and so on.
        files: Values = {}
        for name in row.splits:
            files.setdefault(name.partition("-")[0], []).append(f"{stem}-{name}.conllu")
        return {"source": source} | {
            split: names if names[1:] else names[0] for split, names in files.items()
        }

    def _corpus(self, row: Values) -> Values:
        if "text" in row or "file" in row:
            row = self._with_source(row, "corpus", ("text", "file"))
        if not str(row.get("wiki", "wiki")).endswith("wiki"):
            row["wiki"] = f"{row['wiki']}wiki".replace("-", "_")
        segmenter, treebanks = row.pop("segmenter", {}), self.entry.get("treebanks")
        if isinstance(segmenter, dict) and "file" in segmenter:
            segmenter = self._add(
                "segmenters", "segmenter", self._with_source(segmenter, "segmenter", ("file",))
            )
        elif isinstance(segmenter, dict) and (treebanks or segmenter):
            own = {"treebank": treebanks[0]} if treebanks else {}
            segmenter = self._add("segmenters", "segmenter", own | segmenter)
        return row | ({"segmenter": segmenter} if segmenter and segmenter != "none" else {})

    def _with_source(self, row: Values, part: str, keys: tuple[str, ...]) -> Values:
        """Without a source, the row's files get the folder that holds them all."""
        if isinstance(row.get("source"), dict):
            return row | {"source": self._add("sources", part, row["source"])}
        if "source" in row:
            return row
        listed = {key: as_list(row[key]) for key in keys if key in row}
        paths = [
            item.get("file") if isinstance(item, dict) else item
            for items in listed.values()
            for item in items
        ]
        if not paths or not all(isinstance(path, str) and Path(path).is_absolute() for path in paths):
            raise InputError(
                f"{self.where}: its {part} needs a file for {keys[0]}, as in {{{keys[0]}: FILE}}"
            )
        folder = os.path.commonpath([Path(str(path)).parent for path in paths])

        def relative(item: Any) -> Any:
            if isinstance(item, list):
                return list(map(relative, item))
            if isinstance(item, dict):
                return item | {"file": relative(item["file"])}
            return os.path.relpath(item, folder)

        return (
            row
            | {key: relative(row[key]) for key in listed}
            | {"source": self._add("sources", part, {"local": folder})}
        )

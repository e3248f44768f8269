"""The files of a folder that hold text, among all else that a real folder holds."""

import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from goodtok.archives import content_suffix, is_archive
from goodtok.decoding import NotText
from goodtok.errors import InputError, first_of
from goodtok.files import refuse_broken_links
from goodtok.formats.fields import NoTextColumn
from goodtok.formats.kinds import kind_by_name

log = logging.getLogger(__name__)

Item = TypeVar("Item")


def folder_files(folder: Path) -> list[Path]:
    """At any depth and in sorted order, without what is hidden and without Python's caches."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    refuse_broken_links(files)
    return sorted(filter(Path.is_file, files))


def read_folder(folder: Path, read: Callable[[Path], Iterator[Item]], field: str | None) -> Iterator[Item]:
    """It passes over binary files, over settings in JSON, and over the data that lies among source files."""
    files, skipped, has_text = folder_files(folder), dict[str, InputError](), False
    is_source = not field and any(
        kind_by_name(file.name) == "whole" and not _is_readme(file) for file in files
    )
    for file in files:
        items = read(file)
        try:
            first = next(items)
        except StopIteration:
            continue
        except InputError as error:
            if not _may_hold_no_text(file, error, is_source):
                raise
            skipped[str(file.relative_to(folder))] = error.with_traceback(None)
            continue
        has_text = has_text or not _is_readme(file)
        yield first
        yield from items
    if skipped and not has_text:
        raise next(iter(skipped.values()))
    if skipped:
        log.warning("%s: skipped files that give no text: %s", folder, first_of(list(skipped), 5))


def _is_readme(file: Path) -> bool:
    return file.stem.lower() == "readme"


def _may_hold_no_text(file: Path, error: InputError, is_source: bool) -> bool:
    kind, suffix = kind_by_name(file.name), content_suffix(file.name)
    if is_source and kind != "whole":
        return True
    if isinstance(error, NotText):
        return kind is None and suffix != ".txt"
    return is_archive(file.name) or (isinstance(error, NoTextColumn) and suffix == ".json")

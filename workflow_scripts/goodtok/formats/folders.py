"""The files of a folder that hold text, among all else that a real folder holds."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from goodtok.archives import content_suffix, is_archive
from goodtok.decoding import NotText
from goodtok.errors import InputError, first_of
from goodtok.files import refuse_broken_links, visible_files
from goodtok.formats.fields import NoTextColumn, OnlySettings
from goodtok.formats.kinds import kind_by_name

log = logging.getLogger(__name__)

Item = TypeVar("Item")
# Files that a folder of data has as well as one of source.
NOTICES = ("readme", "license", "licence")
NAMED_FILES = 5


def folder_files(folder: Path) -> list[Path]:
    refuse_broken_links(files := visible_files(folder))
    return list(filter(Path.is_file, files))


def read_folder(folder: Path, read: Callable[[Path], Iterator[Item]], field: str | None) -> Iterator[Item]:
    """A data file that cannot be read is an error, unless the folder's bytes lie mostly elsewhere."""
    files, has_text = folder_files(folder), False
    source = sum(file.stat().st_size for file in files if _is_source(file))
    data = sum(file.stat().st_size for file in files if _is_data(file))
    no_text, unread, extras = dict[str, InputError](), list[InputError](), 0
    for file in files:
        items = read(file)
        try:
            first = next(items)
        except StopIteration:
            continue
        except InputError as error:
            if _is_no_text(file, error):
                no_text[str(file.relative_to(folder))] = error.with_traceback(None)
                continue
            if kind_by_name(file.name) == "whole":
                raise
            extras += 0 if _is_data(file) else file.stat().st_size
            is_among_source = not field and source > data + extras
            if not (is_among_source or (_may_accompany_data(file, error) and source + data > extras)):
                raise
            unread.append(error.with_traceback(None))
            continue
        has_text = has_text or not _is_notice(file)
        yield first
        yield from items
    if not has_text and (faults := [*unread, *no_text.values()]):
        raise faults[0]
    if no_text:
        names = first_of(list(no_text), NAMED_FILES)
        log.warning(
            "%s: skipped settings, and files that are binary or in another encoding: %s", folder, names
        )
    for fault in unread[:NAMED_FILES]:
        log.warning("skipped a file: %s", fault)
    if len(unread) > NAMED_FILES:
        log.warning("%s: skipped %d more files that could not be read", folder, len(unread) - NAMED_FILES)


def _is_notice(file: Path) -> bool:
    return file.stem.lower() in NOTICES


def _is_source(file: Path) -> bool:
    return kind_by_name(file.name) == "whole" and not _is_notice(file)


def _is_data(file: Path) -> bool:
    """Only reading a .json file shows whether it holds data or settings."""
    suffix = content_suffix(file.name)
    has_data_name = suffix == ".txt" or kind_by_name(file.name) not in (None, "whole")
    return has_data_name and suffix != ".json" and not _is_notice(file)


def _is_no_text(file: Path, error: InputError) -> bool:
    suffix = content_suffix(file.name)
    if isinstance(error, NotText):
        return kind_by_name(file.name) is None and suffix != ".txt" and not is_archive(file.name)
    return isinstance(error, OnlySettings) and suffix == ".json"


def _may_accompany_data(file: Path, error: InputError) -> bool:
    """As the archive that it came in does, or a list of its files."""
    return is_archive(file.name) or (isinstance(error, NoTextColumn) and content_suffix(file.name) == ".json")

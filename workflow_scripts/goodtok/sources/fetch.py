"""Put one file of a source into resources/, from the mirror or from its URL."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import smart_open

from goodtok.config.catalog import Source
from goodtok.digests import remembered_digest
from goodtok.errors import InputError
from goodtok.paths import MANUAL
from goodtok.sources import differences, pins
from goodtok.sources.download import Checksum, NotFoundError, download, verify
from goodtok.sources.records import first_download, record
from goodtok.sources.store import RESOURCES, STORE, link

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Access:
    """Ways to reach inputs. They never change what an input is."""

    mirror: Path | None = None
    contact: str | None = None

    def in_mirror(self, relative: str) -> Path | None:
        # A study's own resources/ holds only links, which the job is about to replace.
        if self.mirror is None or self.mirror.resolve() == RESOURCES.resolve():
            return None
        return find_in(self.mirror, relative)


def find_in(folder: Path, relative: str) -> Path | None:
    return folder / relative if (folder / relative).exists() else None


def fetch_file(source: Source, file: str, access: Access) -> None:
    relative, packed = (f"{source.folder}/{name}" for name in (file, source.packed_name(file)))
    checksum, url = _checksum(source, file), pins.address_of(source, file)
    if found := access.in_mirror(relative) or find_in(Path(MANUAL), relative):
        verify(found, checksum)
    elif source.manual:
        raise InputError(f"{file} must be downloaded by hand and put at {MANUAL}/{relative}. {source.manual}")
    elif url:
        found, mirrored = STORE / relative, access.in_mirror(packed)
        if not mirrored:
            with explaining_a_missing(file):
                url = download(url, STORE / packed, checksum if packed == relative else None, access.contact)
        if packed != relative:
            _recompress(mirrored or STORE / packed, found)
            verify(found, checksum)
    else:
        raise InputError(f"{relative} has no URL, so it must be in the mirror: set mirror=FOLDER")
    place_file(found, relative, url=url, licence=source.licence)
    for difference in differences.of_file(source, file):
        log.warning("%s", difference)


def _checksum(source: Source, file: str) -> Checksum | None:
    if pin := pins.of_file(source, file):
        first, _ = first_download(RESOURCES / f"{source.folder}/{file}")
        remedy = (
            ", which goodtok pins. To use this file all the same, give its checksum in its source's `sha256`"
        )
        return Checksum("sha256", pin, first.get("sha256"), remedy)
    return Checksum("sha256", source.sha256[file]) if file in source.sha256 else None


@contextmanager
def explaining_a_missing(file: str) -> Iterator[None]:
    try:
        yield
    except NotFoundError as error:
        if not file.endswith("-ud-train.conllu"):
            raise
        raise NotFoundError(
            f"{error}. A treebank may have no train file, or several. Name its files as its repository does,"
            " as in `splits: [train-a, train-b, train-c, dev, test]`"
        ) from None


def _recompress(packed: Path, output: Path) -> None:
    """Readers go by a file's ending."""
    output.parent.mkdir(parents=True, exist_ok=True)
    draft = output.with_name(f".partial-{output.name}")
    with smart_open.open(packed, "rb") as given, smart_open.open(draft, "wb") as file:
        shutil.copyfileobj(given, file)
    draft.replace(output)


def place_file(found: Path, relative: str, **facts: object) -> None:
    link(found, RESOURCES / relative)
    is_stored = found.resolve().is_relative_to(STORE.resolve())
    record(RESOURCES / relative, **facts, sha256=remembered_digest(found), downloaded=is_stored)

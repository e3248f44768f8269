"""Put one file of a source into resources/, from the mirror or from its URL."""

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
from goodtok.sources.download import Checksum, NotFoundError, download, verify
from goodtok.sources.store import RESOURCES, STORE, link, record

COMPRESSIONS = {".gz", ".bz2", ".xz"}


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
    relative = f"{source.folder}/{file}"
    checksum = Checksum("sha256", source.sha256[file]) if file in source.sha256 else None
    url = source.url_of(file)
    if found := access.in_mirror(relative) or find_in(Path(MANUAL), relative):
        verify(found, checksum)
    elif source.manual:
        raise InputError(f"{file} must be downloaded by hand and put at {MANUAL}/{relative}. {source.manual}")
    elif url:
        found = STORE / relative
        endings = [Path(name).suffix for name in (file, source.remote_names.get(file, file))]
        repack = endings[0] != endings[1] and COMPRESSIONS.issuperset(endings)
        packed = found.with_suffix(endings[1]) if repack else found
        with explaining_a_missing(file):
            url = download(url, packed, None if repack else checksum, access.contact)
        if repack:
            _recompress(packed, found)
            verify(found, checksum)
    else:
        raise InputError(f"{relative} has no URL, so it must be in the mirror: set mirror=FOLDER")
    place_file(found, relative, url=url, licence=source.licence)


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
    draft = output.with_name(f".partial-{output.name}")
    with smart_open.open(packed, "rb") as given, smart_open.open(draft, "wb") as file:
        shutil.copyfileobj(given, file)
    draft.replace(output)


def place_file(found: Path, relative: str, **facts: object) -> None:
    link(found, RESOURCES / relative)
    is_stored = found.resolve().is_relative_to(STORE.resolve())
    record(RESOURCES / relative, **facts, sha256=remembered_digest(found), downloaded=is_stored)

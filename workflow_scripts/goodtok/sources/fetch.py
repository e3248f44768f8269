"""Put one file of a source into resources/, from the mirror or from its URL."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from goodtok.errors import InputError
from goodtok.files import file_digest
from goodtok.sources.download import Checksum, download
from goodtok.sources.store import RESOURCES, STORE, is_stored, link, record
from goodtok.study.catalog import Source
from goodtok.study.layout import MANUAL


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
    url = f"{source.url.rstrip('/')}/{quote(source.remote_names.get(file, file))}" if source.url else None
    if found := access.in_mirror(relative) or find_in(Path(MANUAL), relative):
        if checksum:
            checksum.verify(found, found)
    elif source.manual:
        raise InputError(f"{file} must be downloaded by hand and put at {MANUAL}/{relative}. {source.manual}")
    elif url:
        found = STORE / relative
        url = download(url, found, checksum, access.contact)
    else:
        raise InputError(f"{relative} has no URL, so it must be in the mirror: set mirror=FOLDER")
    place_file(found, relative, url=url, licence=source.licence)


def place_file(found: Path, relative: str, **facts: object) -> None:
    link(found, RESOURCES / relative)
    record(RESOURCES / relative, **facts, sha256=file_digest(found), downloaded=is_stored(found))

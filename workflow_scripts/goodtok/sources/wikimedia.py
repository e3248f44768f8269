"""Wikipedia dumps by date. `latest` is resolved once and stays that date."""

import re
from pathlib import Path
from typing import NamedTuple

from goodtok.config.catalog import Source
from goodtok.errors import InputError
from goodtok.paths import dump_name
from goodtok.sources.download import Checksum, NotFoundError, download
from goodtok.sources.fetch import Access, find_in, place_file
from goodtok.sources.store import STORE

GONE = "Wikimedia deletes old dumps: use dump: latest, or the path of a copy."


class Dump(NamedTuple):
    file: Path
    date: str | None
    url: str | None


def fetch_dump(source: Source, wiki: str, version: str, access: Access) -> None:
    relative = f"{source.folder}/{dump_name(wiki, version)}"
    if found := access.in_mirror(relative) or find_in(STORE, relative):
        # The mirror may be another study's resources/, whose link names the date.
        dated = re.search(r"-(\d{8})-", found.resolve().name)
        dump = Dump(found, dated[1] if dated else None, None)
    else:
        dump = _from_wikimedia(source, wiki, version, access)
    place_file(dump.file, relative, date=dump.date, url=dump.url, licence=source.licence)


def _from_wikimedia(source: Source, wiki: str, version: str, access: Access) -> Dump:
    listing = STORE / f"{source.folder}/{wiki}-{version}-sha1sums.txt"
    try:
        download(f"{source.url}/{wiki}/{version}/{listing.name}", listing, contact=access.contact)
        date, checksum = _read_listing(listing, wiki)
        url = f"{source.url}/{wiki}/{date}/{dump_name(wiki, date)}"
        return Dump(_obtain(url, f"{source.folder}/{dump_name(wiki, date)}", checksum, access), date, url)
    except NotFoundError as error:
        if version == "latest":
            raise InputError(f"{error}. Check the wiki's name, or delete {listing} to resolve anew") from None
        if source.archive_url is None:
            raise InputError(f"{error}. {GONE}") from None
    return _from_archive(source, wiki, version, access)


def _from_archive(source: Source, wiki: str, date: str, access: Access) -> Dump:
    url = f"{source.archive_url}/{wiki}-{date}/{wiki}-{date}-pages-articles-multistream.xml.bz2"
    try:
        return Dump(_obtain(url, f"{source.folder}/{dump_name(wiki, date)}", None, access), date, url)
    except NotFoundError:
        raise InputError(f"neither {source.url} nor {url} has that dump. {GONE}") from None


def _obtain(url: str, relative: str, checksum: Checksum | None, access: Access) -> Path:
    if found := access.in_mirror(relative):
        if checksum:
            checksum.verify(found, found)
        return found
    download(url, STORE / relative, checksum, access.contact)
    return STORE / relative


def _read_listing(listing: Path, wiki: str) -> tuple[str, Checksum]:
    """The date and checksum of the articles file, from a dump's list of checksums."""
    pattern = rf"^([0-9a-f]{{40}})\s+{re.escape(wiki)}-(\d{{8}})-pages-articles\.xml\.bz2$"
    entry = re.search(pattern, listing.read_text(encoding="utf-8"), re.MULTILINE)
    if entry is None:
        listing.unlink()
        raise InputError(f"{listing.name} lists no pages-articles file: that dump is not finished yet")
    return entry[2], Checksum("sha1", entry[1])

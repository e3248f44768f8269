"""Wikipedia dumps by date. `latest` is resolved once and stays that date."""

import re
from pathlib import Path

from goodtok.errors import InputError
from goodtok.sources.download import Checksum, NotFoundError, download
from goodtok.sources.fetch import Access, place_file
from goodtok.sources.store import STORE
from goodtok.study.catalog import Source
from goodtok.study.layout import dump_name


def fetch_dump(source: Source, wiki: str, version: str, access: Access) -> None:
    relative = f"{source.folder}/{dump_name(wiki, version)}"
    listing = STORE / f"{source.folder}/{wiki}-{version}-sha1sums.txt"
    if found := access.in_mirror(relative):
        # The mirror may be another study's resources/, whose link names the date.
        dated = re.search(r"-(\d{8})-", found.resolve().name)
        place_file(found, relative, date=dated and dated[1], licence=source.licence)
        return
    try:
        if not (version != "latest" and (STORE / relative).exists()):
            download(f"{source.url}/{wiki}/{version}/{listing.name}", listing, contact=access.contact)
        date, checksum = _read_listing(listing, wiki) if listing.exists() else (version, None)
        url = f"{source.url}/{wiki}/{date}/{dump_name(wiki, date)}"
        found = _obtain(url, f"{source.folder}/{dump_name(wiki, date)}", checksum, access)
    except NotFoundError as error:
        if version == "latest":
            raise InputError(f"{error}. Check the wiki's name, or delete {listing} to resolve anew") from None
        date, url = version, _archive_url(source, wiki, version, error)
        try:
            found = _obtain(url, relative, None, access)
        except NotFoundError:
            raise InputError(f"{error}, and so did {url}. {GONE}") from None
    place_file(found, relative, date=date, url=url, licence=source.licence)


GONE = "Wikimedia deletes old dumps: use dump: latest, or the path of a copy."


def _archive_url(source: Source, wiki: str, date: str, error: NotFoundError) -> str:
    if source.archive_url is None:
        raise InputError(f"{error}. {GONE}")
    return f"{source.archive_url}/{wiki}-{date}/{wiki}-{date}-pages-articles-multistream.xml.bz2"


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

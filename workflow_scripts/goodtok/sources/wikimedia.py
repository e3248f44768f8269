"""Wikipedia dumps by date. `latest` is resolved once and stays that date."""

import logging
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from goodtok.config.catalog import Source
from goodtok.errors import InputError
from goodtok.files import atomic_file
from goodtok.paths import dump_name
from goodtok.sources.differences import since_first_download
from goodtok.sources.download import Checksum, NotFoundError, download, look_at, verify
from goodtok.sources.fetch import Access, find_in, place_file
from goodtok.sources.store import RESOURCES, STORE

log = logging.getLogger(__name__)

KEPT_DAYS = 210
GONE = "Wikimedia deletes old dumps after about seven months: use dump: latest, or the path of a copy."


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
    for difference in since_first_download(RESOURCES / relative):
        log.warning("%s", difference)


def _from_wikimedia(source: Source, wiki: str, version: str, access: Access) -> Dump:
    listing = STORE / f"{source.folder}/{wiki}-{version}-sha1sums.txt"
    try:
        download(listing_url(source, wiki, version), listing, contact=access.contact)
        entry = _articles_entry(listing.read_text(encoding="utf-8"), wiki)
        if entry is None:
            listing.unlink()
            if version != "latest":
                raise InputError(
                    f"{listing.name} lists no pages-articles file: that dump is not finished yet"
                )
            # Wikimedia points `latest` at a run as soon as it has begun.
            entry = _last_finished(source, wiki, access)
            with atomic_file(listing) as file:
                file.write(entry.string)
        date, checksum = entry[2], Checksum("sha1", entry[1])
        url = dump_url(source, wiki, date)
        return Dump(_obtain(url, f"{source.folder}/{dump_name(wiki, date)}", checksum, access), date, url)
    except NotFoundError as error:
        if version == "latest":
            raise InputError(f"{error}. Check the wiki's name, or delete {listing} to resolve anew") from None
        if source.archive_url is None:
            raise InputError(f"{error}. {GONE}") from None
    return _from_archive(source, wiki, version, access)


def _from_archive(source: Source, wiki: str, date: str, access: Access) -> Dump:
    url = archive_url(source, wiki, date)
    try:
        return Dump(_obtain(url, f"{source.folder}/{dump_name(wiki, date)}", None, access), date, url)
    except NotFoundError:
        raise InputError(f"neither {source.url} nor {url} has that dump. {GONE}") from None


def _obtain(url: str, relative: str, checksum: Checksum | None, access: Access) -> Path:
    if found := access.in_mirror(relative):
        verify(found, checksum)
        return found
    download(url, STORE / relative, checksum, access.contact)
    return STORE / relative


def look_for_dump(source: Source, wiki: str, version: str, access: Access) -> None:
    """Raises what fetching it would, without a download."""
    try:
        look_at(listing_url(source, wiki, version), access.contact)
    except NotFoundError as error:
        if version == "latest":
            raise InputError(f"{error}. Check the wiki's name") from None
        try:
            look_at(archive_url(source, wiki, version), access.contact)
        except InputError:
            raise InputError(f"{error}. {GONE}") from None


def dump_url(source: Source, wiki: str, version: str) -> str:
    return f"{source.url}/{wiki}/{version}/{dump_name(wiki, version)}"


def listing_url(source: Source, wiki: str, version: str) -> str:
    return f"{source.url}/{wiki}/{version}/{wiki}-{version}-sha1sums.txt"


def archive_url(source: Source, wiki: str, date: str) -> str:
    return f"{source.archive_url}/{wiki}-{date}/{wiki}-{date}-pages-articles-multistream.xml.bz2"


def _last_finished(source: Source, wiki: str, access: Access) -> re.Match[str]:
    for date in _dates_of_runs(source, wiki, access):
        with suppress(NotFoundError):
            listing = look_at(listing_url(source, wiki, date), access.contact, is_page=True)
            if entry := _articles_entry(listing, wiki):
                log.warning("the latest dump of %s is not finished yet, so this takes that of %s", wiki, date)
                return entry
    raise InputError(f"no recent dump of {wiki} at {source.url} is finished yet; give a date as `dump`")


def _dates_of_runs(source: Source, wiki: str, access: Access) -> list[str]:
    """Newest first. Where the folder is not listed, the days on which Wikimedia begins its runs."""
    try:
        dates = re.findall(r"\b(\d{8})/", look_at(f"{source.url}/{wiki}/", access.contact, is_page=True))
    except InputError:
        days = (datetime.now(UTC) - timedelta(back) for back in range(KEPT_DAYS))
        dates = [f"{day:%Y%m%d}" for day in days if day.day in (1, 20)]
    return sorted(set(dates), reverse=True)


def _articles_entry(listing: str, wiki: str) -> re.Match[str] | None:
    """The checksum and date of the articles file, from a dump's list of checksums."""
    pattern = rf"^([0-9a-f]{{40}})\s+{re.escape(wiki)}-(\d{{8}})-pages-articles\.xml\.bz2$"
    return re.search(pattern, listing, re.MULTILINE)

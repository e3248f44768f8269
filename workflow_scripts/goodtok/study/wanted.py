"""What a selection still has to download, as the lines that sources/downloads.sh fills a mirror from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from huggingface_hub import constants, hf_hub_url

from goodtok import paths
from goodtok.config.catalog import Checkpoint, Corpus, Source
from goodtok.files import atomic_file
from goodtok.sources import hub, pins, wikimedia
from goodtok.sources.download import user_agent
from goodtok.sources.fetch import Access, find_in
from goodtok.sources.store import RESOURCES, STORE
from goodtok.study.downloads import Downloads

LIST, SCRIPT = Path("results/downloads.tsv"), Path("results/downloads.sh")


class Wanted(NamedTuple):
    # "part" is one of a checkpoint's files, "hub" a checkpoint whose files only the hub can name, and
    # "manual" a file that no program can get.
    kind: Literal["file", "dump", "part", "hub", "manual"]
    # In a mirror.
    place: str
    address: str | None
    sha256: str | None = None
    details: str | None = None


def access_of(downloads: Downloads) -> Access:
    config = downloads.layout.grid.config
    return Access(Path(config.mirror) if config.mirror else None, config.contact)


def is_at_hand(path: str, downloads: Downloads) -> bool:
    names = [path.removeprefix("resources/")]
    if path in downloads.files:
        source, file = downloads.files[path]
        names.append(f"{source.folder}/{source.packed_name(file)}")
    folders = (RESOURCES, STORE, Path(paths.MANUAL))
    return any(map(access_of(downloads).in_mirror, names)) or any(find_in(one, names[0]) for one in folders)


def still_wanted(downloads: Downloads) -> Iterator[Wanted]:
    for path in sorted(path for path in downloads.needed() if not is_at_hand(path, downloads)):
        place = path.removeprefix("resources/")
        if path in downloads.checkpoints:
            yield from _of_checkpoint(place, *downloads.checkpoints[path])
        elif corpus := downloads.dumps.get(path):
            source = downloads.layout.catalog.sources[corpus.source]
            yield _dump(place, source, corpus, access_of(downloads))
        else:
            yield _file(place, *downloads.files[path])


def write_list(wanted: list[Wanted]) -> None:
    with atomic_file(LIST) as file:
        # A shell would skip an empty field.
        file.writelines("\t".join(field or "-" for field in row) + "\n" for row in (Wanted._fields, *wanted))
    with atomic_file(SCRIPT) as file:
        file.write((paths.PACKAGE / "sources" / SCRIPT.name).read_text())


def _file(place: str, source: Source, file: str) -> Wanted:
    checksum, packed = pins.checksum_of(source, file), source.packed_name(file)
    if source.manual or not source.url:
        return Wanted("manual", place, None, checksum, " ".join((source.manual or "It has no URL.").split()))
    if packed != file:
        checksum = None  # It is that of the file after it has been compressed anew.
    return Wanted("file", f"{source.folder}/{packed}", pins.address_of(source, file), checksum)


def _dump(place: str, source: Source, corpus: Corpus, access: Access) -> Wanted:
    dump = source, str(corpus.wiki), corpus.dump
    archive = wikimedia.archive_url(*dump) if source.archive_url and corpus.dump != "latest" else "-"
    details = f"{wikimedia.listing_url(*dump)} {archive} {user_agent(access.contact, 'curl')}"
    return Wanted("dump", place, wikimedia.dump_url(*dump), details=details)


def _of_checkpoint(place: str, row: Checkpoint, part: str) -> Iterator[Wanted]:
    pin, revision = pins.of_checkpoint(row), hub.exact_revision(row)
    if pin.sha256 and revision == pin.commit:
        for name in (names := sorted(hub.choose(pin.sha256, part, row.hub))):
            address = hf_hub_url(str(row.hub), name, revision=revision)
            yield Wanted("part", f"{place}/{name}", address, pin.sha256[name], " ".join(names))
    else:
        address = f"{constants.ENDPOINT}/{row.hub}/tree/{quote(revision, safe='')}"
        yield Wanted(
            "hub", place, address, details=" ".join([str(row.hub), row.revision, *hub.CANDIDATES[part]])
        )

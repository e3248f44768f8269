"""Where the inputs of some jobs came from: for a pack's description and for a model's card."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from goodtok.digests import chosen_files, remembered_digest
from goodtok.sources import pins
from goodtok.sources.records import recorded
from goodtok.study.downloads import Downloads
from goodtok.study.job import Input, Job, with_upstream

NOT_STATED = "not stated"


class Origin(NamedTuple):
    name: str
    # None for a user's own file.
    address: str | None
    licence: str
    # By file. It is empty if the input is no longer at hand.
    sha256: dict[str, str]


class Stated(NamedTuple):
    """What the config says of an input, which need not be there yet."""

    name: str
    address: str | None
    licence: str
    # A download's path, and the date or revision that is asked for. Its address has {} for that.
    download: str | None = None
    version: str | None = None

    def exact_address(self) -> str | None:
        """With the date or the commit that the download turned out to have."""
        if not (self.address and self.download):
            return self.address
        record = recorded(Path(self.download))
        return self.address.replace("{}", str(record.get("date") or record.get("commit") or self.version))


def origins(jobs: Iterable[Job], downloads: Downloads) -> list[Origin]:
    """No path of this machine is among them."""
    inputs = (
        given for job in with_upstream(jobs) for given in job.inputs if not isinstance(given.origin, Job)
    )
    return [_origin(given, downloads) for given in {given.path: given for given in inputs}.values()]


def stated(given: Input, downloads: Downloads) -> Stated:
    path, catalog = Path(given.path), downloads.layout.catalog
    name = path.name if given.is_own else given.path.removeprefix("resources/")
    if given.path in downloads.files:
        source, file = downloads.files[given.path]
        return Stated(name, source.url_of(file) or source.manual, source.licence or NOT_STATED)
    if given.path in downloads.dumps:
        source = catalog.sources[(corpus := downloads.dumps[given.path]).source]
        address = f"{source.url}/{corpus.wiki}/{{}}/"
        return Stated(name, address, source.licence or NOT_STATED, given.path, corpus.dump)
    if given.path in downloads.checkpoints:
        row = downloads.checkpoints[given.path][0]
        address = f"https://huggingface.co/{row.hub}/tree/{{}}"
        return Stated(name, address, row.licence or NOT_STATED, given.path, row.revision)
    return Stated(name, None, _own_licences(downloads).get(given.path) or NOT_STATED)


@cache
def _own_licences(downloads: Downloads) -> dict[str, str | None]:
    """By path. Several sources may share a folder, so each file has that of the row that names it."""
    layout, catalog = downloads.layout, downloads.layout.catalog
    released = (row for model in catalog.models.values() for row in model.released.values())
    licences = {
        layout.checkpoint(row, "weights"): row.licence
        for row in (*catalog.checkpoints.values(), *released)
        if row.local
    }
    return licences | {
        layout.source_file(name, file): catalog.sources[name].licence for name, file in downloads.named
    }


def _origin(given: Input, downloads: Downloads) -> Origin:
    said = stated(given, downloads)
    checksums = {
        file.name: remembered_digest(file) for file in chosen_files(Path(given.path), given.patterns)
    }
    if not checksums and given.path in downloads.files:
        source, file = downloads.files[given.path]
        checksums = {file: checksum} if (checksum := pins.checksum_of(source, file)) else {}
    return Origin(said.name, said.exact_address(), said.licence, checksums)

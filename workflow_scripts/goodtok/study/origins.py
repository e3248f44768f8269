"""Where the inputs of some jobs came from: for a pack's description and for a model's card."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from goodtok.config.catalog import Checkpoint, Source
from goodtok.digests import chosen_files, remembered_digest
from goodtok.files import read_json
from goodtok.sources.store import record_file
from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Input, Job, with_upstream

NOT_STATED = "not stated"


class Origin(NamedTuple):
    name: str
    # None for a user's own file.
    address: str | None
    licence: str
    # By file. It is empty if the input is no longer at hand.
    sha256: dict[str, str]


def origins(jobs: Iterable[Job], downloads: Downloads) -> list[Origin]:
    """No path of this machine is among them."""
    inputs = (
        given for job in with_upstream(jobs) for given in job.inputs if not isinstance(given.origin, Job)
    )
    return [_origin(given, downloads) for given in {given.path: given for given in inputs}.values()]


def _origin(given: Input, downloads: Downloads) -> Origin:
    path, catalog = Path(given.path), downloads.layout.catalog
    record = read_json(record_file(path)) if not given.is_own and record_file(path).exists() else {}
    checksums = {file.name: remembered_digest(file) for file in chosen_files(path, given.patterns)}
    if given.path in downloads.files:
        source, file = downloads.files[given.path]
        address, licence = source.url_of(file) or source.manual, source.licence
        checksums = checksums or {name: digest for name, digest in source.sha256.items() if name == file}
    elif given.path in downloads.dumps:
        source = catalog.sources[(corpus := downloads.dumps[given.path]).source]
        address, licence = f"{source.url}/{corpus.wiki}/{record.get('date') or corpus.dump}/", source.licence
    elif given.path in downloads.checkpoints:
        row = downloads.checkpoints[given.path][0]
        address, licence = (
            f"https://huggingface.co/{row.hub}/tree/{record.get('commit') or row.revision}",
            row.licence,
        )
    else:
        rows: list[Source | Checkpoint] = [*catalog.sources.values(), *catalog.checkpoints.values()]
        address, licence = (
            None,
            next((row.licence for row in rows if row.local and path.is_relative_to(row.local)), None),
        )
    name = path.name if given.is_own else given.path.removeprefix("resources/")
    return Origin(name, address, licence or NOT_STATED, checksums)

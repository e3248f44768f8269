"""How an input differs from its pin, or from what the study first got in its place."""

from collections.abc import Iterator
from pathlib import Path

from goodtok.config.catalog import Checkpoint, Source
from goodtok.digests import remembered_digest
from goodtok.paths import hub_folder
from goodtok.sources import pins
from goodtok.sources.records import first_download, recorded
from goodtok.sources.store import RESOURCES, STORE


def of_file(source: Source, file: str) -> Iterator[str]:
    place = RESOURCES / f"{source.folder}/{file}"
    if file in source.sha256 or not place.exists():
        return
    yield from since_first_download(place)
    if (pin := pins.of_file(source, file)) and (found := remembered_digest(place)) != pin:
        yield (
            f"{place} is not the file that goodtok pins: its SHA-256 is {found}, not {pin}. The study goes on"
            f" with its own copy. To get the pinned one, delete it there, in {STORE} and in any mirror."
        )


def of_checkpoint(row: Checkpoint, part: str) -> Iterator[str]:
    place, pin = RESOURCES / hub_folder(str(row.hub), part), pins.of_checkpoint(row)
    record = recorded(place)
    # The next run replaces a folder that was filled for another row.
    if not place.exists() or (record.get("hub"), record.get("revision")) != (row.hub, row.revision):
        return
    yield from since_first_download(place)
    other = _other_contents(place, pin.sha256)
    if pin.commit and not pin.sha256 and record["commit"] not in (None, pin.commit):
        other = f"it is of commit {record['commit']}"
    if other:
        yield (
            f"{place} is not {row.hub} as goodtok pins it: {other}. The study goes on with its own copy."
            f" To get the pinned one, set `revision: {pin.commit}`, and delete it in any mirror."
        )


def since_first_download(place: Path) -> Iterator[str]:
    first, holder = first_download(place)
    if first and (other := _other_contents(place, first["sha256"])):
        yield (
            f"{place} differs from what this study first got, on {first['recorded'][:10]}: {other}. Results"
            f" that rest on it are made again. Put the first one back, or accept this one by correcting the"
            f" checksum in {holder}."
        )


def _other_contents(place: Path, expected: str | dict[str, str]) -> str:
    """A folder has a checksum for each name. Only the files that it holds count."""
    checksums = {"": expected} if isinstance(expected, str) else expected
    return "; ".join(
        f"the SHA-256 of {(place / name).name} is {found}, not {checksum}"
        for name, checksum in checksums.items()
        if (place / name).is_file() and (found := remembered_digest(place / name)) != checksum
    )

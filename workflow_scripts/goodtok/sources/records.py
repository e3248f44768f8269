"""Where each input came from: now, beside it, and at the study's first download, in one file."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from goodtok.files import atomic_file, check_format, read_json, write_json
from goodtok.sources.store import RESOURCES, STORE

# Not under resources/, which people delete to free the disk.
FIRST_DOWNLOADS, FIRST_FORMAT = Path("downloads.lock.json"), 1


def record_file(place: Path) -> Path:
    return place.with_name(f"{place.name}.source.json")


def recorded(place: Path) -> dict[str, Any]:
    return read_json(record_file(place)) if record_file(place).exists() else {}


def record(place: Path, **facts: object) -> None:
    facts["recorded"] = datetime.now(UTC).isoformat(timespec="seconds")
    STORE.mkdir(parents=True, exist_ok=True)
    with FileLock(STORE / "first.lock"):
        first, _ = first_download(place)
        # A config that names another model asks for other files.
        is_same = first and all(first.get(key) == facts.get(key) for key in ("hub", "revision"))
        entries = _first_downloads() | {place.relative_to(RESOURCES).as_posix(): first if is_same else facts}
        with atomic_file(FIRST_DOWNLOADS) as file:
            json.dump({"format": FIRST_FORMAT, "downloads": entries}, file, indent=2, sort_keys=True)
    write_json(record_file(place), facts)


def first_download(place: Path) -> tuple[dict[str, Any], Path]:
    """The record of what the study first got there, if anything, and the file that holds it."""
    if first := _first_downloads().get(place.relative_to(RESOURCES).as_posix()):
        return first, FIRST_DOWNLOADS
    # An older study has only this one. That of downloads.sh has no checksums.
    beside = recorded(place)
    return beside if "sha256" in beside else {}, record_file(place)


def _first_downloads() -> dict[str, Any]:
    if not FIRST_DOWNLOADS.exists():
        return {}
    stored = read_json(FIRST_DOWNLOADS)
    check_format(stored.get("format"), FIRST_FORMAT, FIRST_DOWNLOADS)
    return stored["downloads"]

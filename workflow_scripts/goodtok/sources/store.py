"""Downloads are kept in resources/.store and linked into place.

Snakemake deletes a job's outputs before it starts and after it fails. It can only ever delete the link.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

from goodtok.files import write_json

RESOURCES = Path("resources")
STORE = RESOURCES / ".store"


def link(target: Path, place: Path) -> None:
    """Links within resources/ are relative, so that a study's folder can be moved."""
    target = target.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    inside = target.is_relative_to(RESOURCES.resolve())
    place.symlink_to(os.path.relpath(target, place.parent.resolve()) if inside else target)


def record_file(place: Path) -> Path:
    return place.with_name(f"{place.name}.source.json")


def record(place: Path, **facts: object) -> None:
    """Write down, beside an input, where it came from."""
    facts["recorded"] = datetime.now(UTC).isoformat(timespec="seconds")
    write_json(record_file(place), facts)

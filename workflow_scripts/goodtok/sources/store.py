"""Downloads are kept in resources/.store and linked into place.

Snakemake deletes a job's outputs before it starts and after it fails. It can only ever delete the link.
"""

import os
from pathlib import Path

RESOURCES = Path("resources")
STORE = RESOURCES / ".store"


def link(target: Path, place: Path) -> None:
    """Links within resources/ are relative, so that a study's folder can be moved."""
    target = target.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    inside = target.is_relative_to(RESOURCES.resolve())
    place.symlink_to(os.path.relpath(target, place.parent.resolve()) if inside else target)

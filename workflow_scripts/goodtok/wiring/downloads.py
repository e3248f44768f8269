"""What the rules that download need. Their wildcard `path` lies under resources/."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from goodtok.errors import InputError
from goodtok.study.downloads import Downloads
from goodtok.wiring.invocation import Invocation

Row = TypeVar("Row")


def by_wildcard(rows: dict[str, Row]) -> dict[str, Row]:
    return {path.removeprefix("resources/"): row for path, row in rows.items()}


def any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


def earlier_checksum(invocation: Invocation, path: str) -> str | None:
    """The param that Snakemake remembers, so that a checksum that has left the config reruns nothing."""
    record = invocation.recorded(f"resources/{path}")
    found = re.search(r"'([0-9a-f]{64})'", " ".join(record.params or ())) if record else None
    return found[1] if found else None


def announce_differences(downloads: Downloads) -> None:
    try:
        for difference in downloads.differences():
            print(difference, file=sys.stderr)
    except InputError as error:
        sys.exit(str(error))


@cache
def obtainable(downloads: Downloads) -> list[str]:
    """The downloads of the selection that a program can get. The others are announced."""
    if missing := downloads.missing_manual(needed := downloads.needed()):
        print(downloads.instructions(missing), file=sys.stderr)
    return [path for path in needed if path not in missing]

"""What the rules that download need. Their wildcard `path` lies under resources/."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from goodtok.study.downloads import Downloads

Row = TypeVar("Row")


def by_wildcard(rows: dict[str, Row]) -> dict[str, Row]:
    return {path.removeprefix("resources/"): row for path, row in rows.items()}


def any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


@cache
def obtainable(downloads: Downloads) -> list[str]:
    """The downloads of the selection that a program can get. The others are announced."""
    if missing := downloads.missing_manual(needed := downloads.needed()):
        print(downloads.instructions(missing), file=sys.stderr)
    return [path for path in needed if path not in missing]

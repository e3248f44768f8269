"""Corpus files: a paragraph or a sentence per line, and a blank line after each article."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import IO

from goodtok.files import numbered_lines
from goodtok.formats.text import read_documents
from goodtok.parallel import shards
from goodtok.progress import Progress

BATCH_CHARACTERS = 1_000_000


def read_articles(path: Path) -> Iterator[list[str]]:
    return as_articles(line for _, line in numbered_lines(path))


def as_articles(lines: Iterable[str]) -> Iterator[list[str]]:
    return (list(article) for has_text, article in groupby(map(str.strip, lines), key=bool) if has_text)


def write_article(file: IO[str], lines: list[str]) -> None:
    file.write("\n".join(lines) + "\n\n")


def line_batches(paths: Iterable[Path]) -> Iterator[list[str]]:
    """The non-blank lines of the files, or the documents of JSON Lines, about a megabyte at a time."""
    paths = list(paths)
    lines = (line for path in paths for line in _texts(path))
    with Progress("byte", sum(path.stat().st_size for path in paths)) as progress:
        for batch in shards(lines, len, BATCH_CHARACTERS):
            yield batch
            progress.tick(size_in_bytes(batch))


def _texts(path: Path) -> Iterator[str]:
    if path.suffix == ".jsonl":
        return read_documents(path)
    return (line for _, line in numbered_lines(path) if line)


def size_in_bytes(lines: list[str]) -> int:
    return len("\n".join(lines).encode()) + 1

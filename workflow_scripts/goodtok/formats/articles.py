"""Corpus files: a paragraph or a sentence per line, and a blank line after each article."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import IO

from goodtok.files import numbered_lines
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.parallel import shards
from goodtok.progress import Progress

BATCH_CHARACTERS = 1_000_000
SPLIT_FILES = ("train.txt", "heldout.txt")


def read_articles(path: Path) -> Iterator[list[str]]:
    return as_articles(line for _, line in numbered_lines(path))


def as_articles(lines: Iterable[str]) -> Iterator[list[str]]:
    groups = groupby(lines, key=lambda line: bool(line.strip()))
    return (list(article) for has_text, article in groups if has_text)


def write_article(file: IO[str], lines: list[str]) -> None:
    file.write("\n".join(lines) + "\n\n")


def line_batches(
    paths: Iterable[Path], encoding: str = "utf-8", field: str | None = None
) -> Iterator[list[str]]:
    """The documents of the files and folders, about a megabyte at a time."""
    paths = list(paths)
    refuse_unused_field(paths, encoding, field)
    lines = chain.from_iterable(_texts(path, encoding, field) for path in paths)
    # Other files' sizes say little about their text.
    is_sized = all(path.suffix in (".txt", ".jsonl") for path in paths)
    with Progress("byte", sum(path.stat().st_size for path in paths) if is_sized else None) as progress:
        for batch in shards(lines, len, BATCH_CHARACTERS):
            yield batch
            progress.tick(size_in_bytes(batch))


def _texts(path: Path, encoding: str, field: str | None) -> Iterator[str]:
    """The pair of files that `segment` writes holds sentences, whatever they look like, and may be empty."""
    if path.name in SPLIT_FILES and all(path.with_name(name).is_file() for name in SPLIT_FILES):
        return (line for _, line in numbered_lines(path) if line)
    return read_documents(path, encoding, field)


def size_in_bytes(lines: list[str]) -> int:
    return len("\n".join(lines).encode()) + 1

"""A chunk of a file, which a job can read without what comes before it. The option for it is --piece."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from goodtok.errors import InputError
from goodtok.progress import Progress


class Chunk(NamedTuple):
    # From 1.
    number: int = 1
    of: int = 1

    @classmethod
    def parse(cls, text: str | None) -> "Chunk":
        if not text:
            return WHOLE
        found = re.fullmatch(r"(\d+)-of-(\d+)", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"--piece {text}: expected a piece such as 3-of-8, counted from 1")
        return cls(int(found[1]), int(found[2]))

    def span(self, path: Path) -> tuple[int, int]:
        """Its share of the file's bytes. A reader moves both ends on to the next article."""
        size = path.stat().st_size
        return size * (self.number - 1) // self.of, size * self.number // self.of


WHOLE = Chunk()


def chunk_lines(path: Path, chunk: Chunk) -> Iterator[str]:
    """The lines of this chunk of a corpus file, which is cut only after blank lines."""
    with path.open("rb") as file:

        def next_article(place: int) -> int:
            file.seek(place)
            if place:
                file.readline()
                while file.readline().strip():
                    pass
            return file.tell()

        place, end = map(next_article, chunk.span(path))
        file.seek(place)
        with Progress("byte", end - place) as progress:
            while place < end and (data := file.readline()):
                try:
                    text = data.decode("utf-8" if place else "utf-8-sig")
                except UnicodeDecodeError as error:
                    raise InputError(f"{path}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
                yield from text.removesuffix("\n").removesuffix("\r").split("\r")
                place += len(data)
                progress.tick(len(data))

"""A dump's XML, whole or as chunks. Each chunk is a dump of its own, and each page is in exactly one."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, takewhile
from pathlib import Path

from smart_open.compression import compression_wrapper

from goodtok.corpus.bzip2_blocks import read_blocks
from goodtok.corpus.chunks import Chunk
from goodtok.progress import Progress

# Inside a page's text, < is escaped.
PAGE, CLOSING = b"<page>", b"</mediawiki>"
READ_BYTES = 2**16


def can_be_cut(path: Path) -> bool:
    """Only plain XML and bzip2 can be entered in the middle."""
    with path.open("rb") as file:
        return file.read(3) == b"BZh" if _is_bzip2(path) else path.suffix.lower() == ".xml"


def xml_of(path: Path, chunk: Chunk) -> Iterator[bytes]:
    """Of a file that cannot be cut, the first chunk has all."""
    if chunk.of > 1 and can_be_cut(path):
        yield from _chunk(path, chunk)
    elif chunk.number == 1:
        yield from _whole(path)


def _whole(path: Path) -> Iterator[bytes]:
    with (
        path.open("rb") as raw,
        compression_wrapper(raw, "rb", filename=path.name.lower()) as xml,
        Progress("byte", path.stat().st_size) as progress,
    ):
        for data in iter(partial(xml.read, READ_BYTES), b""):
            yield data
            progress.tick(raw.tell() - progress.done)


def _chunk(path: Path, chunk: Chunk) -> Iterator[bytes]:
    start, end = chunk.span(path)

    def up_to_next_chunk() -> Iterator[bytes]:
        with Progress("byte", end - start) as progress:
            for place, data in takewhile(lambda block: block[0] < end, _blocks(path, start)):
                yield data
                progress.tick(place - start - progress.done)
        for data in _with_tag_apart(data for _, data in _blocks(path, end)):
            if data == PAGE:
                yield CLOSING
                return
            yield data

    own = _with_tag_apart(up_to_next_chunk())
    if chunk.number > 1:
        # Looking for the tag skips the end of the page before.
        if PAGE not in own:
            return
        yield from takewhile(PAGE.__ne__, _with_tag_apart(data for _, data in _blocks(path, 0)))
        yield PAGE
    yield from own


def _with_tag_apart(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, cut so that the first page's tag stands by itself."""
    held = b""
    for data in blocks:
        before, tag, after = (held + data).partition(PAGE)
        if tag:
            yield from chain([before, tag, after], blocks)
            return
        yield before[: -len(PAGE)]
        held = before[-len(PAGE) :]
    yield held


def _blocks(path: Path, start: int) -> Iterator[tuple[int, bytes]]:
    """Those that begin at or after this byte of the file, and where each does."""
    if _is_bzip2(path):
        yield from read_blocks(path, start)
        return
    with path.open("rb") as file:
        for place in range(start + -start % READ_BYTES, path.stat().st_size, READ_BYTES):
            file.seek(place)
            yield place, file.read(READ_BYTES)


def _is_bzip2(path: Path) -> bool:
    return path.suffix.lower() == ".bz2"

"""A bzip2 file from any place in it.

Its blocks are compressed apart from each other. Each begins with a fixed mark, though at any bit of a byte.
"""

import bz2
import mmap
from collections.abc import Iterator
from itertools import islice, tee
from pathlib import Path

BLOCK, END_OF_STREAM = 0x314159265359, 0x177245385090
MARK_BITS, CHECKSUM_BITS = 48, 32
SEARCHED_BYTES = 2**20
# Compressed data holds a mark by chance about once in 18 TB, so a block may reach past the next one.
ENDS_TRIED = 3


def read_blocks(path: Path, start: int) -> Iterator[tuple[int, bytes]]:
    """The blocks that begin at or after the byte `start`: where each does, and what it holds."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        marks, read_up_to = _marks(data, start), 0
        while mark := next(marks, None):
            first, kind = mark
            if kind == BLOCK and first >= read_up_to:
                marks, later = tee(marks)
                content, read_up_to = _block(data, first, [bit for bit, _ in islice(later, ENDS_TRIED)])
                yield first // 8, content


def _marks(data: mmap.mmap, start: int) -> Iterator[tuple[int, int]]:
    """The first bit of each mark, and the mark."""
    for place in range(start, len(data), SEARCHED_BYTES):
        part, found = data[place : place + SEARCHED_BYTES + 6], []
        for mark in (BLOCK, END_OF_STREAM):
            for shift in range(8):
                # Five whole bytes of the mark follow the byte in which it begins.
                middle, at = (mark << 8 - shift).to_bytes(7)[1:6], 0
                while 0 < (at := part.find(middle, at + 1)) <= SEARCHED_BYTES:
                    first = 8 * (place + at - 1) + shift
                    if _bits(data, first, MARK_BITS) == mark:
                        found.append((first, mark))
        yield from sorted(found)


def _bits(data: mmap.mmap, first: int, count: int) -> int:
    end = first + count
    return int.from_bytes(data[first // 8 : (end + 7) // 8]) >> -end % 8 & (1 << count) - 1


def _block(data: mmap.mmap, first: int, ends: list[int]) -> tuple[bytes, int]:
    """Wraps the block as a stream of its own, whose checksum is then the block's."""
    checksum = _bits(data, first + MARK_BITS, CHECKSUM_BITS)
    for end in ends:
        stream = (_bits(data, first, end - first) << MARK_BITS | END_OF_STREAM) << CHECKSUM_BITS | checksum
        length = end - first + MARK_BITS + CHECKSUM_BITS
        try:
            return bz2.decompress(b"BZh9" + (stream << -length % 8).to_bytes((length + 7) // 8)), end
        except (OSError, ValueError):
            continue
    raise OSError(f"the bzip2 block at byte {first // 8:,} cannot be read")

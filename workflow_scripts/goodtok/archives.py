"""Input files wherever they lie: alone, in a folder, or inside a zip or tar archive."""

import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from goodtok.decoding import decoded_lines, decoded_text, with_line_feeds
from goodtok.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

# Files are read whole. The study's largest, SynTagRus, has under 100 MB.
MAX_BYTES = 2**30
TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
NAMES_SHOWN = 8
DECOMPRESSION_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, ZstdError)


class Blob(NamedTuple):
    name: str
    data: bytes

    def lines(self, encoding: str = "utf-8") -> Iterator[str]:
        return decoded_lines(io.BytesIO(self.data), self.name, encoding)

    def text(self, encoding: str = "utf-8") -> str:
        """Without a byte-order mark, and with LF for every line end."""
        return with_line_feeds(decoded_text(self.data, self.name, encoding))


def content_suffix(name: str) -> str:
    """In lower case, and .csv for a.csv.gz."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in COMPRESSIONS else path.suffix


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *TAR_ENDINGS))


def decompressed(file: IO[bytes], name: str) -> IO[bytes]:
    if not name.lower().endswith(COMPRESSIONS):
        return file
    # Here, since it imports a client for every kind of remote storage.
    from smart_open.compression import compression_wrapper

    return compression_wrapper(file, "rb", filename=name)


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError):
        raise
    except (tarfile.TarError, zipfile.BadZipFile, *DECOMPRESSION_ERRORS) as error:
        raise InputError(f"{path} is truncated or damaged: {error}") from None


def read_blobs(path: Path, members: str | None = None, without: Sequence[str] = ()) -> list[Blob]:
    """The file itself or, sorted by name, the members that match a pattern at any depth."""
    blobs, names, room = [], [], MAX_BYTES
    with naming_damage(path):
        for member, file in _members(path):
            if member is not None:
                names.append(member)
                if not _matches(member, members or "*") or any(_matches(member, other) for other in without):
                    continue
            name = str(path) if member is None else f"{path}/{member}"
            blobs.append(Blob(name, decompressed(file, name).read(room + 1)))
            if (room := room - len(blobs[-1].data)) < 0:
                raise InputError(f"{path} holds more than {MAX_BYTES:,} bytes, the limit for task data")
    if not blobs or (members is None and len(blobs) > 1):
        problem = f"no member matches {members!r}" if members else "choose its members by a pattern"
        raise InputError(f"{path}: {problem}; it holds {', '.join(names[:NAMES_SHOWN]) or 'nothing'}")
    return sorted(blobs)


def _matches(member: str, pattern: str) -> bool:
    # macOS and editors leave hidden companions beside the real files.
    hidden = any(part.startswith(".") and part != "." for part in member.split("/"))
    return not hidden and fnmatchcase(f"/{member}", f"*/{pattern}")


def _members(path: Path) -> Iterator[tuple[str | None, IO[bytes]]]:
    name = path.name.lower()
    if path.is_dir():
        for inner in sorted(filter(Path.is_file, path.rglob("*"))):
            with inner.open("rb") as opened:
                yield inner.relative_to(path).as_posix(), opened
    elif name.endswith(".zip"):
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as unzipped:
                        yield entry.filename, unzipped
    elif name.endswith(TAR_ENDINGS):
        with tarfile.open(path) as tarred:
            for info in tarred:
                if info.isfile() and (untarred := tarred.extractfile(info)):
                    yield info.name, untarred
    else:
        with path.open("rb") as raw:
            yield None, raw

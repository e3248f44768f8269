"""Reading text, and writing files so that a crash never leaves half of one."""

import glob
import hashlib
import json
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from goodtok.errors import InputError

# These may lead to a plain file, which is then the shell's to manage.
OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def atomic_file(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Open a file that gets its name only once it is complete and on disk. A link or a pipe stays one."""
    encoding = None if "b" in mode else "utf-8"
    if str(path).startswith(OPEN_STREAMS) or (path.exists() and not path.is_file()):
        with path.open(mode.replace("w", "a"), encoding=encoding) as file:
            yield file
        return
    path = path.resolve() if path.is_symlink() else path
    path.parent.mkdir(parents=True, exist_ok=True)
    # A killed writer leaves its file behind. One that still lives will fail, and mix no bytes with ours.
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.????????-partial"):
        leftover.unlink(missing_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}-partial")
    try:
        with partial.open(mode, encoding=encoding) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def text_output(path: Path | None) -> Iterator[IO[str]]:
    """The named file, or standard output."""
    if path is None:
        yield sys.stdout
    else:
        with atomic_file(path) as file:
            yield file


def follow_umask(file: Path) -> None:
    """safetensors writes through a temporary file, whose mode lets only its owner read it."""
    if file.stat().st_mode & 0o777 == 0o600:
        os.umask(umask := os.umask(0o077))
        file.chmod(0o666 & ~umask)


def refuse_broken_links(files: Iterable[Path]) -> None:
    """Such a link shows in a listing, but would pass for a file that was left out on purpose."""
    for file in files:
        if file.is_symlink() and not file.exists():
            raise InputError(
                f"{file} is a link to {file.resolve()}, which does not exist. Put that file back. If the"
                " link's folder is a download, you can also delete it and fetch it again"
            )


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a UTF-8 file without their ends. U+2028 and its kin do not end a line."""
    with path.open(encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(file, 1):
                yield number, line.rstrip("\n")
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: not UTF-8 text ({error.reason}); save it as UTF-8") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def write_json(path: Path | None, value: Any) -> None:
    write_json_lines(path, [value])


def write_json_lines(path: Path | None, values: Iterable[Any]) -> None:
    with text_output(path) as file:
        for value in values:
            line = json.dumps(value, ensure_ascii=False)
            # Legal in JSON, but str.splitlines() and many editors would break the line there.
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator, f"\\u{ord(separator):04x}")
            file.write(line + "\n")


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def json_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def check_format(found: object, supported: int, path: Path) -> None:
    if found != supported:
        raise InputError(f"{path} has format version {found!r}, but this goodtok reads version {supported}")

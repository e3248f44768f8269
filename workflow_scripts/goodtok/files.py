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


@contextmanager
def atomic_file(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Open a file that gets its name only once it is complete and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A killed writer leaves its file behind. One that still lives will fail, and mix no bytes with ours.
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.????????-partial"):
        leftover.unlink(missing_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}-partial")
    try:
        with partial.open(mode, encoding=None if "b" in mode else "utf-8") as file:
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
        raise InputError(f"{path} has format version {found}, but this goodtok reads version {supported}")

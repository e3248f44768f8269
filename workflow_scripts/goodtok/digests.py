"""Digests of what files hold. In a study's folder, a large file is read again only if it changed."""

import time
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from goodtok.files import file_digest, json_digest, read_json, visible_files, write_json

REMEMBERED = Path(".snakemake/digests")
REMEMBERED_BYTES = 2**17
# A second change within one tick of the file system's clock would leave the times as they are.
SETTLED_NANOSECONDS = 2 * 10**9


def remembered_digest(file: Path) -> str:
    """No program can set a file's ctime, so this also notices a replacement that keeps the date."""
    now = file.stat()
    settled = time.time_ns() - now.st_ctime_ns > SETTLED_NANOSECONDS
    if now.st_size < REMEMBERED_BYTES or not REMEMBERED.parent.is_dir():
        return file_digest(file)
    version = [now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns]
    note = REMEMBERED / f"{json_digest(str(file.resolve()))[:32]}.json"
    if note.exists() and (known := read_json(note))["version"] == version:
        return known["sha256"]
    digest = file_digest(file)
    if settled:
        with suppress(OSError):  # The study may be someone else's, and read-only.
            write_json(note, {"version": version, "sha256": digest})
    return digest


def content_digest(path: Path, patterns: tuple[str, ...] = ("*",)) -> str:
    if not path.is_dir():
        return remembered_digest(path)[:20]
    files = chosen_files(path, patterns)
    digests = {f"/{file.relative_to(path).as_posix()}": remembered_digest(file) for file in files}
    return json_digest(digests)[:20]


def chosen_files(path: Path, patterns: tuple[str, ...]) -> list[Path]:
    """The file itself, or the visible files in a folder whose path from there, as /a/b, matches a pattern."""
    if path.is_file():
        return [path]
    names = {file: f"/{file.relative_to(path).as_posix()}" for file in visible_files(path) if file.is_file()}
    return [file for file, name in names.items() if any(fnmatchcase(name, pattern) for pattern in patterns)]

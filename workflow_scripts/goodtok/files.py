"""Reading text, and writing files and folders so that a crash never leaves half of one."""

import ctypes
import glob
import hashlib
import json
import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from goodtok.decoding import decoded_lines
from goodtok.errors import InputError

# These may lead to a plain file, which is then the shell's to manage.
OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
# Linux's constants for renameat2, which Python does not wrap.
AT_FDCWD, RENAME_EXCHANGE = -100, 2
# The files that wait for each other, each with its draft once it is written.
_waiting: ContextVar[dict[Path, Path | None]] = ContextVar("waiting")


@contextmanager
def atomic_file(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Open a file that gets its name only once it is complete and on disk. A link or a pipe stays one."""
    encoding = None if "b" in mode else "utf-8"
    if str(path).startswith(OPEN_STREAMS) or (path.exists() and not path.is_file()):
        with path.open(mode.replace("w", "a"), encoding=encoding) as file:
            yield file
        return
    path, waiting = path.resolve(), _waiting.get({})
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial(path)
    try:
        with partial.open(mode, encoding=encoding) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path in waiting:
            waiting[path] = partial
        else:
            partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


@contextmanager
def appearing_together(files: Iterable[Path]) -> Iterator[None]:
    """Within the block, `atomic_file` holds these back, so that a failure leaves the earlier ones."""
    waiting: dict[Path, Path | None] = dict.fromkeys(map(Path.resolve, files))
    token, ended = _waiting.set(waiting), False
    try:
        yield
        ended = True
    except InputError:
        # A command may write all that it can, and then name what it had to leave out.
        ended = all(waiting.values())
        raise
    finally:
        _waiting.reset(token)
        with _uninterrupted():
            for path, partial in waiting.items():
                if partial and ended:
                    partial.replace(path)
                elif partial:
                    partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files all appear in `path` at once when the block ends.

    Of the other files in `path`, those named in `stale` go and the rest stay. For a folder that the user
    names, take `artifacts.owned.owned_folder`, which also knows what is stale and what must not be replaced.
    """
    path = path.resolve()
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, and the result is a folder; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    stays = path.exists() and (
        Path.cwd().is_relative_to(path) or path.is_mount() or not os.access(path.parent, os.W_OK)
    )
    scratch = _partial(path / path.name if stays else path)
    draft, claim = scratch / "new", scratch / "claim"
    try:
        draft.mkdir(parents=True)
        claim.touch()
        yield draft
        if not claim.exists():
            raise InputError(f"another command has begun to write {path}")
        names = files_in(draft)
        for name in names:
            with (draft / name).open("rb") as file:
                os.fsync(file.fileno())
        replaced = [*names, *sorted(set(stale) - set(names))]
        if not path.exists():
            draft.rename(path)
        elif stays or not _swap(draft, path, replaced):
            move_in(draft, path, replaced)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def files_in(folder: Path) -> list[str]:
    """At any depth, by their paths within it."""
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*") if not file.is_dir())


def visible_files(folder: Path) -> list[Path]:
    """At any depth and in sorted order, without what is hidden and without Python's caches."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)


def _partial(path: Path) -> Path:
    """A killed writer leaves its work behind. One that still lives will fail, and mix no bytes with ours."""
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.????????-partial"):
        if leftover.is_dir():
            shutil.rmtree(leftover, ignore_errors=True)
        else:
            leftover.unlink(missing_ok=True)
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}-partial")


def _swap(draft: Path, folder: Path, replaced: list[str]) -> bool:
    """In one step. Not on every file system, and not around folders in which someone else may be working."""
    ours = {str(place) for name in replaced for place in (Path(name), *Path(name).parents)}
    kept = []
    for entry in folder.rglob("*"):
        if (name := str(entry.relative_to(folder))) not in ours:
            kept.append(name)
        if entry.is_dir() and (name not in ours or entry.is_symlink() or name in replaced):
            return False
    if kept and not any((folder / name).exists() for name in replaced):
        return False
    try:
        for name in kept:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            os.link(folder / name, draft / name, follow_symlinks=False)
        shutil.copymode(folder, draft)
        rename = ctypes.CDLL(None).renameat2
    except (OSError, AttributeError):
        return False
    return bool(rename(AT_FDCWD, bytes(draft), AT_FDCWD, bytes(folder), RENAME_EXCHANGE) == 0)


def move_in(draft: Path, folder: Path, names: list[str]) -> None:
    """In this order. A file that the draft lacks is deleted. Signals wait, and an error undoes all."""
    if in_the_way := next((folder / name for name in names if (folder / name).is_dir()), None):
        raise InputError(f"{in_the_way} is a folder, and the result has a file of that name; move it")
    backup = draft / ".replaced"
    for name in names:
        if os.path.lexists(folder / name):
            link_or_copy(folder / name, backup / name)
    with _uninterrupted():
        try:
            for name in names:
                _move_or_delete(draft, folder, name)
        except BaseException:
            for name in names:
                _move_or_delete(backup, folder, name)
            raise


def _move_or_delete(source: Path, folder: Path, name: str) -> None:
    place = folder / name
    if os.path.lexists(source / name):
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source / name, place)
    elif os.path.lexists(place):
        place.unlink()
        with suppress(OSError):  # It holds more.
            for emptied in Path(name).parents[:-1]:
                (folder / emptied).rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C or a scheduler's signal takes effect when the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    kinds = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {kind: signal.signal(kind, lambda number, _: caught.append(number)) for kind in kinds}
    try:
        yield
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler or signal.SIG_DFL)
        for number in caught:
            signal.raise_signal(number)


def link_or_copy(file: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(file, place, follow_symlinks=False)
    except OSError:
        shutil.copy2(file, place, follow_symlinks=False)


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
    with path.open("rb") as file:
        for number, line in enumerate(decoded_lines(file, str(path)), 1):
            yield number, line.rstrip("\r\n")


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

"""Files that goodtok puts among a user's own. It replaces only those that it wrote and nobody has edited."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from goodtok.errors import InputError
from goodtok.files import atomic_folder, file_digest, files_in, link_or_copy, read_json, write_json

# That of an export or a snapshot.
LISTING = ".goodtok-files.json"
LISTING_FORMAT = 1


def listing_of(kind: str) -> str:
    """Each kind of result has its own, so that one never takes another's files for its stale ones."""
    return f".goodtok-{kind}.json"


@contextmanager
def owned_folder(folder: Path, also_own: Iterable[str] = (), listing: str = LISTING) -> Iterator[Path]:
    """Yield an empty folder. Its files become, all at once, those that goodtok has in `folder`."""
    stale: list[str] = []
    with atomic_folder(folder, stale) as draft:
        yield draft
        new = {name: file_digest(draft / name) for name in files_in(draft)}
        own = own_files(folder, listing) | set(also_own)
        if own and not listed(folder, listing).keys() & new.keys() and not also_own:
            raise InputError(f"{folder} holds the result of another command; choose another folder")
        for name in sorted(new.keys() - own):
            place = folder / name
            if place.is_dir() or (place.exists() and file_digest(place) != new[name]):
                raise not_ours(place)
        stale += own - new.keys()
        _write_listing(draft / listing, {name: [digest] for name, digest in new.items()})


def replace_own_files(finished: Path, folder: Path, also_own: Iterable[str] = ()) -> None:
    with owned_folder(folder, also_own) as draft:
        for name in files_in(finished):
            link_or_copy(finished / name, draft / name)


def listed(folder: Path, listing: str) -> dict[str, list[str]]:
    """By file, the digests with which it is goodtok's."""
    return read_json(folder / listing)["files"] if (folder / listing).exists() else {}


def own_files(folder: Path, listing: str) -> set[str]:
    return {name for name, digests in listed(folder, listing).items() if _has(folder / name, digests)}


def is_own(file: Path, listing: str) -> bool:
    return _has(file, listed(file.parent, listing).get(file.name, []))


def add_to_listing(file: Path, listing: str) -> None:
    _write_listing(file.parent / listing, listed(file.parent, listing) | {file.name: [file_digest(file)]})


def not_ours(file: Path) -> InputError:
    return InputError(
        f"{file} was not written by this command, or has been edited since, and would be replaced. Move"
        " it, or choose another place for the output"
    )


def _has(file: Path, digests: list[str]) -> bool:
    return bool(digests) and file.is_file() and file_digest(file) in digests


def _write_listing(file: Path, files: dict[str, list[str]]) -> None:
    write_json(file, {"format": LISTING_FORMAT, "files": files})

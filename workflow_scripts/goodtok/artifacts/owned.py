"""Files that goodtok puts among a user's own. It replaces only those that it wrote and nobody has edited."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from goodtok.errors import InputError
from goodtok.files import atomic_folder, file_digest, files_in, link_or_copy, read_json, write_json

LISTING = ".goodtok-files.json"
LISTING_FORMAT = 1


@contextmanager
def owned_folder(folder: Path, also_own: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder. Its files become, all at once, those that goodtok has in `folder`."""
    stale: list[str] = []
    with atomic_folder(folder, stale) as draft:
        yield draft
        new = {name: file_digest(draft / name) for name in files_in(draft)}
        own = own_files(folder) | set(also_own)
        for name in sorted(new.keys() - own):
            place = folder / name
            if place.is_dir() or (place.exists() and file_digest(place) != new[name]):
                raise not_ours(place)
        stale += own - new.keys()
        listed = {name: [digest] for name, digest in new.items()}
        write_json(draft / LISTING, {"format": LISTING_FORMAT, "files": listed})


def replace_own_files(finished: Path, folder: Path, also_own: Iterable[str] = ()) -> None:
    with owned_folder(folder, also_own) as draft:
        for name in files_in(finished):
            link_or_copy(finished / name, draft / name)


def own_files(folder: Path) -> set[str]:
    listed = read_json(folder / LISTING)["files"] if (folder / LISTING).exists() else {}
    return {
        name
        for name, digests in listed.items()
        if (folder / name).is_file() and file_digest(folder / name) in digests
    }


def not_ours(file: Path) -> InputError:
    return InputError(
        f"{file} was not written by this command, or has been edited since, and would be replaced. Move"
        " it, or choose another folder"
    )

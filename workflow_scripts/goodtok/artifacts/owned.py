"""Files that goodtok puts among a user's own. It replaces only those that it wrote and nobody has edited."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from goodtok.errors import InputError
from goodtok.files import atomic_file, file_digest, read_json, write_json

LISTING = ".goodtok-files.json"
LISTING_FORMAT = 1


def replace_own_files(draft: Path, folder: Path, also_own: Iterable[str] = ()) -> None:
    """Make the draft's files those that goodtok has in the folder, and leave all others as they are."""
    new = {str(file.relative_to(draft)): file_digest(file) for file in draft.rglob("*") if file.is_file()}
    listed = read_json(folder / LISTING)["files"] if (folder / LISTING).exists() else {}
    found = {
        name: file_digest(folder / name) for name in {*new, *listed, *also_own} if (folder / name).is_file()
    }
    own = {
        name: digest for name, digest in found.items() if name in also_own or digest in listed.get(name, ())
    }
    if foreign := sorted(name for name in new.keys() & found.keys() - own.keys() if new[name] != found[name]):
        raise InputError(
            f"{folder / foreign[0]} was not written by this command, or has been edited since, and would"
            " be replaced. Move it, or choose another folder"
        )
    # Both versions are listed while the files change, so that an interrupted run disowns none.
    _write_listing(folder, {name: [own.get(name), new.get(name)] for name in sorted({*own, *new})})
    for name in own.keys() - new.keys():
        (folder / name).unlink()
    for name in new:
        with (draft / name).open("rb") as source, atomic_file(folder / name, "wb") as file:
            shutil.copyfileobj(source, file)
    _write_listing(folder, {name: [new[name]] for name in sorted(new)})


def _write_listing(folder: Path, files: dict[str, list[str | None]]) -> None:
    write_json(folder / LISTING, {"format": LISTING_FORMAT, "files": files})

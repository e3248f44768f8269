"""No command writes over one of its own inputs."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import wraps
from pathlib import Path
from typing import Any

from goodtok.errors import InputError
from goodtok.paths import TOKENIZER_PARTS

# By their names among a command's parameters. Every other path is read, except the folder of states.
WRITTEN = ("output", "tallies", "figure")
TOKENIZERS = ("tokenizer", "start_tokenizer", "vocabulary", "folder")


def sparing_inputs(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**given: Any) -> None:
        read, members = given.keys() - {*WRITTEN, "states"}, given.get("members")
        for name in filter(given.get, WRITTEN):
            inputs = (path for other in read for path in _read_for(other, given[other], members))
            refuse_input(given[name], inputs, f"--{name}")
        command(**given)

    return guarded


def refuse_input(output: Path, inputs: Iterable[Path], option: str) -> None:
    """Also under another name, or through a link."""
    if (output.is_file() or output.is_dir()) and any(map(output.samefile, filter(Path.exists, inputs))):
        raise InputError(f"{option} {output} is also an input, and would be replaced; choose another name")


def _read_for(name: str, value: object, members: str | None) -> Iterator[Path]:
    for item in value if isinstance(value, list) else [value]:
        if name in TOKENIZERS and item:
            # As text, a tokenizer may have a label before it.
            for path in map(Path, {str(item), str(item).partition("=")[2] or str(item)}):
                yield from _tokenizer_files(path)
        elif isinstance(item, Path):
            yield item
            inner = item.rglob("*") if item.is_dir() and name != "source" else ()
            yield from (
                file for file in inner if file.is_file() and fnmatchcase(f"/{file}", f"*/{members or '*'}")
            )


def _tokenizer_files(path: Path) -> Iterator[Path]:
    folder = path if path.is_dir() else path.parent
    if path.exists():
        yield from (path, folder, *(folder / name for name in TOKENIZER_PARTS))

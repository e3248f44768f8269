"""A tokenizer that a user names: a path, or else a name on the hub."""

from pathlib import Path

from goodtok.config.catalog import Checkpoint
from goodtok.errors import InputError


def tokenizer_path(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    from goodtok.sources.hub import cached_tokenizer

    try:
        Checkpoint.parse({"hub": name})
    except InputError:
        raise InputError(f"{name}: no such file or folder") from None
    try:
        return cached_tokenizer(name)
    except InputError as error:
        raise InputError(f"{name} is no folder, and {error}") from None

"""The one place that writes a study's folder. A starter gives it a config, and the files that this names."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from goodtok.errors import InputError
from goodtok.files import atomic_folder
from goodtok.paths import STUDY_CONFIG


def write_study(folder: Path, config: str, copies: Mapping[str, Path]) -> None:
    """`copies` are files by their places in the folder. All appears at once, and nothing is overwritten."""
    refuse_taken(folder, copies)
    with atomic_folder(folder) as draft:
        for name, file in copies.items():
            (draft / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, draft / name)
        (draft / STUDY_CONFIG).write_text(config, encoding="utf-8")


def has_begun(folder: Path, heading: str, run: str) -> bool:
    """Whether the folder holds the study with this first line. Another is refused, with how to `run` it."""
    if (file := folder / STUDY_CONFIG).exists() and not file.read_text(encoding="utf-8-sig").startswith(
        heading
    ):
        raise InputError(
            f"{folder} holds another study. Use a new --directory, or edit {file} and go on with"
            f" `goodtok run {run} --directory {folder}`"
        )
    return file.exists()


def refuse_taken(folder: Path, copies: Iterable[str] = ()) -> None:
    places = (folder / name for name in (STUDY_CONFIG, *copies))
    if existing := [str(place) for place in places if os.path.lexists(place)]:
        raise InputError(f"{', '.join(existing)} would be overwritten; use another folder")


def refuse_missing(paths: Iterable[Path]) -> None:
    if missing := next((path for path in paths if not path.exists()), None):
        raise InputError(f"{missing} does not exist")


def place_in(folder: Path, path: Path) -> str:
    """As a config in the folder names it. A file inside that folder then moves with it."""
    whole, base = path.resolve(), folder.resolve()
    return str(whole.relative_to(base) if whole.is_relative_to(base) else whole)


def flow(value: Any) -> str:
    """As YAML on one line. JSON is YAML, and keeps a user's text as text."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_key(key)}: {flow(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _key(key: str) -> str:
    """A user's label may be any text, and YAML must not take it for a number or for nothing."""
    is_plain = re.fullmatch(r"[A-Za-z][\w-]*", key, re.ASCII) and key.lower() not in ("null", "true", "false")
    return key if is_plain else flow(key)


def block(rows: Mapping[str, Any], indent: int) -> str:
    """As YAML to follow a key's colon, with a line for each row."""
    return "".join(f"\n{' ' * indent}{key}: {flow(value)}" for key, value in rows.items()) or " {}"

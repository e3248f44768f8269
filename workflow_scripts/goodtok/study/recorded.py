"""The config that a study last ran with, for commands that come later and are given none."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from goodtok import paths
from goodtok.files import read_json, write_json
from goodtok.study.config import config_files, merged_config, selected_by
from goodtok.study.upgrade import upgraded

RECORD_FORMAT = 1
SELECTION = ("languages", "models", "tasks", "seeds")


class Recorded(NamedTuple):
    merged: dict[str, Any]
    # What --configfile and --config gave.
    files: list[str]
    command_line: dict[str, Any]


def record_config(given: Recorded, in_files: Mapping[str, Any], trains: bool) -> None:
    """While the files select the same, each selection on the command line adds to the earlier ones.

    Once a selection has trained anything, those that train nothing no longer count.
    """
    merged, file = dict(given.merged), Path(paths.RECORDED_CONFIG)
    selected = {key: in_files.get(key) for key in SELECTION}
    earlier = read_json(file) if file.exists() else {}
    if earlier.get("selected_in_files") == selected and earlier["trained"] >= trains:
        for key in SELECTION:
            known = merged["catalog"].get(key)
            kept = [name for name in earlier["merged"][key] if known is None or name in known]
            merged[key] = joined(key, kept, merged[key] if trains == earlier["trained"] or not kept else [])
        trains = earlier["trained"]
    facts = {"format": RECORD_FORMAT, "trained": trains, "selected_in_files": selected}
    write_json(file, facts | given._replace(merged=merged)._asdict())


def recorded_config() -> Recorded:
    """The last run's files as they are now or, if they are gone, as they were, with its command line."""
    record = read_json(Path(paths.RECORDED_CONFIG)) if Path(paths.RECORDED_CONFIG).exists() else {}
    files, command_line = record.get("files", []), record.get("command_line", {})
    if record and not all(Path(file).exists() for file in files):
        return Recorded(upgraded(record["merged"]), files, command_line)
    sources = config_files(map(Path, files))
    merged, in_files = merged_config(sources, command_line), selected_by(sources)
    if record.get("selected_in_files") == {key: in_files.get(key) for key in SELECTION}:
        merged |= {key: record["merged"][key] for key in SELECTION}
    return Recorded(merged, files, command_line)


def joined(key: str, first: Sequence[Any], second: Sequence[Any]) -> list[Any]:
    both = [*first, *second]
    return sorted({*map(int, both)}) if key == "seeds" else list(dict.fromkeys(both))

"""`goodtok init` without data of the user's: a copy of an example."""

from pathlib import Path

from goodtok.paths import WORKFLOW
from goodtok.starters.writer import write_study


def copy_example(folder: Path, name: str) -> None:
    source = WORKFLOW / "examples" / name
    data = {f"data/{file.name}": file for file in sorted(source.glob("data/*"))}
    write_study(folder, (source / "config.yaml").read_text(encoding="utf-8"), data)

"""Find and remove the training states that the study no longer uses.

This asks no config, since a narrower selection would make good states look unwanted.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from goodtok import paths
from goodtok.files import file_digest, read_json
from goodtok.training.state import events_folder, read_requests


class StaleState(NamedTuple):
    folder: Path
    size: int
    description: str


def stale_states(root: Path) -> Iterator[StaleState]:
    """Those that a later, finished state has replaced at every output that they were made for."""
    requests = {file.parent: read_requests(file.parent) for file in sorted(root.glob("*/identity.json"))}
    latest: dict[str, float] = {}
    for outputs in (requests[folder] for folder in requests if (folder / "result").exists()):
        latest |= {output: max(time, latest.get(output, 0)) for output, time in outputs.items()}
    patterns = (
        paths.ENCODER.format(language="*", model="*"),
        paths.RUN.format(language="*", model="*", task="*", seed="*"),
    )
    published = {
        file_digest(file) for pattern in patterns for file in Path().glob(f"{pattern}/provenance.json")
    }
    for folder, outputs in requests.items():
        record = folder / "result/provenance.json"
        # A state that names no outputs may be all that is left of a run.
        replaced = outputs and all(time < latest.get(output, 0) for output, time in outputs.items())
        if replaced and not (record.exists() and file_digest(record) in published):
            size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
            progress = "unfinished"
            if record.exists():
                facts = read_json(record)
                progress = (
                    f"{facts['steps']:,} steps in {facts['seconds'] / 3600:.1f} h on {facts['finished'][:10]}"
                )
            yield StaleState(folder, size, f"{progress}, made for {', '.join(outputs)}")


def remove_state(folder: Path) -> bool:
    """Not while a job is still training there."""
    try:
        with FileLock(folder / "lock", timeout=0):
            # An interrupted removal must not leave half a result that passes for whole.
            removed = folder.rename(folder.with_name(f"removed-{folder.name}"))
    except Timeout:
        return False
    for output in read_requests(removed):
        shutil.rmtree(events_folder(folder, output), ignore_errors=True)
    shutil.rmtree(removed)  # Not under the lock: NFS cannot delete an open file.
    return True

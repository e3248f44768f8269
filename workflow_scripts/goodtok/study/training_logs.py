"""Snakemake removes a job's log before each attempt, even one that only links a finished result again.

So a training's log has a hidden copy beside it, from which the next attempt goes on.
"""

import shutil
from pathlib import Path


def _copy_of(log: str | Path) -> Path:
    return Path(log).with_name(f".{Path(log).name}")


def keep_log(log: str) -> None:
    """For one that an older release wrote."""
    if Path(log).exists() and not _copy_of(log).exists():
        shutil.copyfile(log, _copy_of(log))


def restore_log(log: Path) -> Path:
    """Gives the copy, which must get every new line too."""
    if _copy_of(log).exists() and not log.exists():
        shutil.copyfile(_copy_of(log), log)
    return _copy_of(log)

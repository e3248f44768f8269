"""What a file lock is worth in a folder."""

import fcntl
from pathlib import Path
from typing import IO

import psutil


def try_lock(file: IO[str]) -> bool:
    """The lock ends when the file is closed or the process dies. OSError means that there are no locks."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_locked(path: Path) -> bool:
    with path.open("a") as file:
        return not try_lock(file)


def locks_span_hosts(folder: Path) -> bool:
    """On other file systems, a lock that one host holds may look free to another."""
    around = (
        one for one in psutil.disk_partitions(all=True) if folder.resolve().is_relative_to(one.mountpoint)
    )
    mount = max(around, key=lambda one: (len(one.mountpoint), one.fstype != "autofs"))
    options = set(mount.opts.split(","))
    if mount.fstype.startswith("nfs"):
        return not options & {"nolock", "local_lock=all", "local_lock=flock"}
    return mount.fstype == "ceph" or (mount.fstype == "lustre" and "flock" in options)

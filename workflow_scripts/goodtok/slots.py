"""Things of this machine that only one process may use at a time, such as a GPU or a connection."""

import logging
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from goodtok.locks import try_lock

log = logging.getLogger(__name__)

SECONDS_BETWEEN_TRIES = 0.5


@contextmanager
def claimed(kind: str, names: Sequence[str], count: int = 1) -> Iterator[list[str]]:
    """Wait for the first `count` names that no other process of this user holds. A kill frees them."""
    folder = Path(tempfile.gettempdir(), f"goodtok-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    announced = False
    while True:
        # All or none, so that two processes never hold what the other waits for.
        with ExitStack() as files:
            taken = []
            for name in names:
                file = files.enter_context((folder / quote(f"{kind}-{name}.lock", safe="")).open("w"))
                if try_lock(file):
                    os.set_inheritable(file.fileno(), True)  # The process may become torchrun.
                    taken.append(name)
                if len(taken) == count:
                    yield taken
                    return
        if not announced:
            log.info("waiting for a free %s", kind)
            announced = True
        time.sleep(SECONDS_BETWEEN_TRIES)

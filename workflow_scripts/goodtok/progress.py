"""Progress of long jobs: lines in the log, and a bar on a terminal."""

import logging
import os
import time
from collections import deque
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from tqdm import tqdm

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 30.0
RECENT_SECONDS = 300.0
# In the environment of a run whose own progress line has the terminal.
BRIEF = "GOODTOK_BRIEF"
CLEAR_LINE = "\r\x1b[K"


class Speed:
    """Of a growing amount, over the last minutes. A slow start or a busy hour is soon forgotten."""

    def __init__(self, amount: float) -> None:
        self._marks = deque([(time.monotonic(), amount)])

    def per_second(self, amount: float) -> float:
        now = time.monotonic()
        while len(self._marks) > 1 and now - self._marks[1][0] >= RECENT_SECONDS:
            self._marks.popleft()
        if now - self._marks[-1][0] >= 1:
            self._marks.append((now, amount))
        then, before = self._marks[0]
        return (amount - before) / (now - then) if now > then else 0.0


class Progress:
    def __init__(self, unit: str, total: int | None = None, done: int = 0) -> None:
        self.unit, self.total, self.done = unit, total, done
        self._speed, self._last_line = Speed(done), time.monotonic()
        self._bar = tqdm(
            total=total, initial=done, unit=unit, disable=BRIEF in os.environ or None, leave=False
        )

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        self._bar.update(amount)

    def due(self) -> bool:
        return time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES

    def report(self, details: str = "", seconds_left: float | None = None) -> None:
        self._last_line = time.monotonic()
        parts = [f"{self.unit} {self.done:,}" + (f"/{self.total:,}" if self.total else ""), details]
        if seconds_left is None and self.total and (speed := self._speed.per_second(self.done)) > 0:
            seconds_left = (self.total - self.done) / speed
        if seconds_left is not None:
            parts.append(f"{timedelta(seconds=round(seconds_left))} left")
        log.info(", ".join(filter(None, parts)))
        self._bar.set_postfix_str(details)

    def tick(self, amount: int = 1) -> None:
        """Advance, and write a line if one is due."""
        self.advance(amount)
        if self.due():
            self.report()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.close()


def last_lines(log: Path, size: int) -> list[str]:
    """Those in its last bytes. There are none if it cannot be read."""
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return file.read().decode(errors="replace").splitlines()
    return []

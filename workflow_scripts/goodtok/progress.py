"""Progress of long jobs: lines in the log, and a bar on a terminal."""

import logging
import os
import time
from datetime import timedelta

from tqdm import tqdm

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 30.0
# In the environment of a run whose own progress line has the terminal.
BRIEF = "GOODTOK_BRIEF"
CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, unit: str, total: int | None = None, done: int = 0) -> None:
        self.unit, self.total, self.done = unit, total, done
        self._done_at_start = done
        self._started = self._last_line = time.monotonic()
        self._bar = tqdm(
            total=total, initial=done, unit=unit, disable=BRIEF in os.environ or None, leave=False
        )

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        self._bar.update(amount)

    def due(self) -> bool:
        return time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES

    def report(self, details: str = "") -> None:
        self._last_line = time.monotonic()
        parts = [f"{self.unit} {self.done:,}" + (f"/{self.total:,}" if self.total else ""), details]
        if self.total and self.done > self._done_at_start:
            pace = (self._last_line - self._started) / (self.done - self._done_at_start)
            parts.append(f"{timedelta(seconds=round(pace * (self.total - self.done)))} left")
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

"""How far each stage of a run is: one line that redraws itself on a terminal, and a few lines elsewhere."""

import shutil
import sys
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path
from threading import Event, RLock, Thread

from goodtok.progress import CLEAR_LINE, last_lines
from goodtok.study.stages import STAGES, TOKENIZER

# By rule. Targets have none.
LABELS = {
    **{stage.rule: stage.label for stage in STAGES},
    "import_tokenizer": TOKENIZER.label,
    **dict.fromkeys(("fetch_file", "fetch_dump", "fetch_checkpoint"), "Downloads"),
    **dict.fromkeys(
        ("write_table", "write_page", "draw_figure", "export_csv", "write_conllu"), "Tables and figures"
    ),
}
# These print pages of their own.
PRINTING = {"plan", "check", "snapshot"}
SECONDS_BETWEEN_LINES = 60


class StageProgress:
    def __init__(self, rules: list[str]) -> None:
        """`rules` has an entry for each job."""
        self.total, self.done = Counter(filter(None, map(LABELS.get, rules))), Counter[str]()
        # By job: its stage and its log.
        self.running: dict[int, tuple[str, str]] = {}
        self.redraws = sys.stderr.isatty() and not PRINTING.intersection(rules)
        self._started = self._last_line = time.monotonic()
        self._lock, self._closed = RLock(), Event()
        if self.redraws:
            Thread(target=self._tick, daemon=True).start()

    def start(self, job: int, rule: str, log: str) -> None:
        with self._lock:
            if stage := LABELS.get(rule):
                self.running[job] = stage, log

    def end(self, job: int, succeeded: bool) -> None:
        with self._lock:
            stage, _ = self.running.pop(job, (None, None))
            if not (stage and succeeded):
                return
            self.done[stage] += 1
            is_due = time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES
            if not self.redraws and (is_due or self.done[stage] == self.total[stage]):
                self._last_line = time.monotonic()
                print(self._line([stage]), file=sys.stderr, flush=True)

    def make_room(self) -> None:
        """For a message. The line comes back below it."""
        if self.redraws and not self._closed.is_set():
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        with self._lock:
            if self.redraws and not self._closed.is_set():
                print(CLEAR_LINE + self._line([]), file=sys.stderr, flush=True)
            self._closed.set()

    def _line(self, stages: list[str]) -> str:
        elapsed = timedelta(seconds=round(time.monotonic() - self._started))
        counts = (f"{stage} {self.done[stage]}/{self.total[stage]}" for stage in stages)
        return " | ".join([str(elapsed), f"{self.done.total()} of {self.total.total()} jobs done", *counts])

    def _tick(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                running = list(self.running.values())
                line = self._line(list(dict.fromkeys(stage for stage, _ in running)))
                line += _time_left(running[0][1]) if running else ""
                if not self._closed.is_set():
                    width = shutil.get_terminal_size().columns - 1
                    print(CLEAR_LINE + line[:width], end="", file=sys.stderr, flush=True)


def _time_left(log: str) -> str:
    """As the oldest running job last put it in its log."""
    for line in reversed(last_lines(Path(log), 1000)):
        if line.endswith(" left"):
            return f" | oldest job: {line.rpartition(', ')[2]}"
    return ""

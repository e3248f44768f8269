"""What a running training shows of itself: its attempt, its TensorBoard events and its curve so far."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from goodtok.cluster.allocation import OutOfTime
from goodtok.files import write_json_lines
from goodtok.paths import STATES
from goodtok.training.attempts import ATTEMPTS, Ledger, name_of
from goodtok.training.state import State, events_folder

if TYPE_CHECKING:
    from torch.utils.tensorboard import SummaryWriter

log = logging.getLogger(__name__)


class Monitor:
    """One attempt, from the moment at which it has its devices. Only then is torch imported."""

    def __init__(self, state: State, output: Path, processes: int = 1) -> None:
        from goodtok.training.device import choose_device, describe

        is_in_study = state.folder.parent == Path(STATES)
        folder = ATTEMPTS / name_of(output) if is_in_study else state.folder / ATTEMPTS.name
        self.ledger = Ledger(folder, output, state.folder.name, describe(choose_device()), processes)
        self.state, self._shown = state, 0
        self._events = events_folder(state.folder, output)
        self._writer: SummaryWriter | None = None

    def __enter__(self) -> Self:
        self.ledger.begin()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        was_stopped = isinstance(error, OutOfTime | KeyboardInterrupt)
        self.ledger.end("stopped" if was_stopped else "failed" if error else "finished")
        self._close_events()

    def begin_curve(self) -> None:
        """The try of another learning rate takes the place of the last."""
        self._close_events()

    def show_progress(self, step: int, steps: int, loss: float, speed: float, left: float | None) -> None:
        attempt = self.ledger.attempt
        is_first = attempt.step is None
        attempt.steps, attempt.loss, attempt.tokens_per_second = steps, loss, speed
        attempt.seconds_left, attempt.step = left, step
        if is_first:
            self.ledger.write()

    def show_curve(self, curve: list[dict[str, float]], times: list[float]) -> None:
        """A curve that cannot be written must not cost the training. The next point writes it anew."""
        try:
            self._write_curve(curve, times)
        except OSError as error:
            log.warning("the curve could not be written: %s", error)
            self._close_events()

    def _write_curve(self, curve: list[dict[str, float]], times: list[float]) -> None:
        """Each attempt writes the events from the start, so steps that a kill has lost are not doubled."""
        if not self._events.exists():  # The user has cleared the curves.
            self._close_events()
        if not self._writer:
            from torch.utils.tensorboard import SummaryWriter

            for file in self._events.glob("events.out.tfevents.*"):
                file.unlink()
            self._writer = SummaryWriter(self._events, purge_step=0)
        new = curve[self._shown :]
        for point, moment in zip(new, times[self._shown :], strict=True):
            for name in point.keys() - {"step"}:
                self._writer.add_scalar(name, point[name], point["step"], moment)
        self._writer.flush()
        # A snapshot draws only what was measured on held-out data.
        if not self._shown or any("loss" not in point for point in new):
            write_json_lines(self.state.unfinished_curve, curve)
        self._shown = len(curve)

    def _close_events(self) -> None:
        if self._writer:
            with suppress(OSError):
                self._writer.close()
        self._writer, self._shown = None, 0

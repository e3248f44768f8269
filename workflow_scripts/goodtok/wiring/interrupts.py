"""Ctrl-C in Snakemake's own process. The terminal sends it to the local jobs too."""

import signal
import sys
import threading
from contextlib import suppress

import psutil

from goodtok.cluster.notes import STOP
from goodtok.cluster.supervisor import Supervisor


def handle_interrupts(supervisor: Supervisor) -> None:
    """Snakemake takes an exit for a request to stop, and unlike KeyboardInterrupt it prints no traceback."""

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, stop_at_once)
        sys.exit(128 + signal.SIGINT)

    def stop_at_once(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with suppress(FileNotFoundError):  # Cluster jobs then stop, and the next run ends what is left.
            (supervisor.folder / STOP).touch()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        sys.exit(128 + signal.SIGINT)

    is_ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    if threading.current_thread() is threading.main_thread() and not is_ignored:
        signal.signal(signal.SIGINT, stop)

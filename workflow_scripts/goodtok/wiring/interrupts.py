"""Ctrl-C in Snakemake's own process. The terminal sends it to the local jobs too."""

import os
import signal
import sys
import threading
from contextlib import suppress

import psutil

from goodtok.cluster.notes import STOP, TRAINING
from goodtok.cluster.supervisor import Supervisor

INTERRUPTED = 128 + signal.SIGINT


def handle_interrupts(supervisor: Supervisor) -> None:
    """Snakemake takes an exit for a request to stop, and unlike KeyboardInterrupt it prints no traceback."""

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, stop_at_once)
        if any((supervisor.folder / TRAINING).glob("*")):
            os.write(2, b"\nTraining saves first. Another Ctrl-C stops at once.\n")
        sys.exit(INTERRUPTED)

    def stop_at_once(*_: object) -> None:
        """Snakemake is waiting for its jobs, and tidies up once they are gone. It must get no exception."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        if supervisor.about.get("slurm_name"):
            with suppress(FileNotFoundError):  # Its jobs then save and stop. The next run ends what is left.
                (supervisor.folder / STOP).touch()
            os._exit(INTERRUPTED)

    is_ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    if threading.current_thread() is threading.main_thread() and not is_ignored:
        signal.signal(signal.SIGINT, stop)

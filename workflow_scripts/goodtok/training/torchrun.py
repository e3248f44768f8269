"""torchrun, with Ctrl-C as in one process. Its own handler kills processes that take 30 seconds to save."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

from goodtok.cluster.notes import ECHO_SECONDS

_interrupted = threading.Event()


def _pass_interrupts_on() -> None:
    """Each process has a session of its own, which the terminal does not reach."""
    signal.sigwait([signal.SIGINT])
    _interrupted.set()
    logging.disable(logging.ERROR)  # torchrun would report the stop as a failure.
    if _signal_team(signal.SIGINT):
        time.sleep(ECHO_SECONDS)
        signal.sigtimedwait([signal.SIGINT], 0)
        signal.sigwait([signal.SIGINT])
    _signal_team(signal.SIGKILL)
    os._exit(128 + signal.SIGINT)


def _signal_team(number: int) -> bool:
    members = psutil.Process().children()
    for member in members:
        with suppress(psutil.NoSuchProcess):
            member.send_signal(number)
    return bool(members)


def main() -> None:
    # The processes inherit this, so a Ctrl-C waits until they can all stop at the same step.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    threading.Thread(target=_pass_interrupts_on, daemon=True).start()
    from torch.distributed import run
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    try:
        run.run(run.parse_args(sys.argv[1:]))
    except ChildFailedError as error:
        # One that has exited has given its own message.
        was_killed = error.get_first_failure()[1].exitcode < 0 and not _interrupted.is_set()
        sys.exit(str(error) if was_killed else 1)


if __name__ == "__main__":
    main()

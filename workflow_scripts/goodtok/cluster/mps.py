"""NVIDIA's Multi-Process Service, under which several processes' kernels run on one GPU at the same time."""

import logging
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from goodtok.cluster.gpus import VISIBLE

log = logging.getLogger(__name__)

CONTROL, PIPES = "nvidia-cuda-mps-control", "CUDA_MPS_PIPE_DIRECTORY"
SECONDS_TO_ANSWER = 30


@contextmanager
def shared_gpu(processes: int) -> Iterator[dict[str, str]]:
    """Gives what to add to the environment of processes that share this one's GPU."""
    # A site may run its own service.
    if processes == 1 or PIPES in os.environ or not shutil.which(CONTROL):
        yield {}
        return
    # Not under TMPDIR, which may be too long a path for a socket.
    with TemporaryDirectory(prefix="goodtok-mps-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        own = {PIPES: folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        if not _control(own, "-d"):
            log.warning("MPS did not start, so the runs take turns on the GPU")
            yield {}
            return
        try:
            # Clients count among the service's cards, not the machine's.
            yield own | {VISIBLE: "0"}
        finally:
            _control(own, order=b"quit\n")


def _control(environment: dict[str, str], *options: str, order: bytes = b"") -> bool:
    with suppress(subprocess.SubprocessError):
        subprocess.run(
            [CONTROL, *options],
            input=order,
            env=os.environ | environment,
            timeout=SECONDS_TO_ANSWER,
            check=True,
        )
        return True
    return False

"""NVIDIA's Multi-Process Service, under which several processes' kernels run on one GPU at the same time."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

from goodtok.cluster.gpus import VISIBLE

log = logging.getLogger(__name__)

CONTROL, PIPES = "nvidia-cuda-mps-control", "CUDA_MPS_PIPE_DIRECTORY"
SECONDS_TO_ANSWER = 30
# The daemon starts its server only for the first client, so only a client shows whether the service works.
OPEN_CONTEXT = """
import ctypes, sys
try:
    cuda = ctypes.CDLL("libcuda.so.1")
except OSError:  # Then no run can use the GPU, with the service or without.
    sys.exit()
sys.exit(bool(cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0)))
"""
FIRST_CLIENT = [sys.executable, "-c", OPEN_CONTEXT]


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
        # Clients count among the service's cards, not the machine's.
        client = own | {VISIBLE: "0"}
        with ExitStack() as service:
            if started := _succeeds([CONTROL, "-d"], own):
                service.callback(_succeeds, [CONTROL], own, b"quit\n")
            if started and _succeeds(FIRST_CLIENT, client):
                yield client
                return
        log.warning("MPS did not start, so the runs take turns on the GPU")
        yield {}


def _succeeds(command: list[str], environment: dict[str, str], order: bytes = b"") -> bool:
    with suppress(subprocess.SubprocessError):
        subprocess.run(
            command, input=order, env=os.environ | environment, timeout=SECONDS_TO_ANSWER, check=True
        )
        return True
    return False

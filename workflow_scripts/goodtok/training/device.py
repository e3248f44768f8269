"""The device, its precision, and randomness that depends only on the seed and the step."""

import ctypes
import platform
from contextlib import AbstractContextManager

import numpy as np
import torch

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def choose_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    if platform.libc_ver()[0] == "glibc":
        # Otherwise every step returns its tensors to the kernel and faults them in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    return torch.device("cpu")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"CPU ({platform.machine()}, {torch.get_num_threads()} threads)"


def precision(device: torch.device, mixed: bool) -> AbstractContextManager[object]:
    """bf16 needs no loss scaling. A CPU, or a GPU without it, stays in fp32."""
    enabled = mixed and device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def seed_torch(*key: int) -> None:
    seed = int(np.random.SeedSequence(key).generate_state(1, np.uint64)[0])
    # torch.manual_seed visits every backend, which is too slow for once a step.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_available():
        torch.cuda.manual_seed(seed)

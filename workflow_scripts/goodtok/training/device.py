"""The device, its precision, and randomness that depends only on the seed and the step."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def gpu_works() -> bool:
    """A build without code for the card calls it available, and fails at the first kernel."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
    except RuntimeError as error:
        if "no kernel image" in str(error):
            return False
        raise


def choose_device() -> torch.device:
    if gpu_works():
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


def number_type(device: torch.device, mixed: bool) -> torch.dtype:
    """fp16 needs loss scaling, so it is only for cards without bf16. A CPU stays in fp32."""
    if not mixed or device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def precision(device: torch.device, mixed: bool) -> AbstractContextManager[object]:
    kind = number_type(device, mixed)
    return nullcontext() if kind == torch.float32 else torch.autocast(device.type, kind)


def loss_scaler(device: torch.device, mixed: bool) -> torch.amp.GradScaler:
    return torch.amp.GradScaler(device.type, enabled=number_type(device, mixed) == torch.float16)


def describe_precision(device: torch.device, mixed: bool) -> str:
    names = {torch.float32: "fp32", torch.bfloat16: "bf16", torch.float16: "fp16 with loss scaling"}
    return names[number_type(device, mixed)]


def seed_torch(*key: int) -> None:
    seed = int(np.random.SeedSequence(key).generate_state(1, np.uint64)[0])
    # torch.manual_seed visits every backend, which is too slow for once a step.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_available():
        torch.cuda.manual_seed(seed)

"""The device, its precision, and randomness that depends only on the seed and the step."""

import ctypes
import platform
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np
import torch

from goodtok.cluster.faults import BROKEN, UNAVAILABLE, sick_node
from goodtok.cluster.gpus import is_exclusive
from goodtok.config.recipes import Mixed
from goodtok.models.memory import CPU, unless_out_of_memory

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
# A copy stays on the GPU only if it takes less than this share of the free memory.
SPARE_SHARE = 0.1


def gpu_works() -> bool:
    """A build without code for the card calls it available, and fails at the first kernel."""
    if not torch.cuda.is_available():
        return False
    # That kernel would take the card from the processes that this one may start.
    if is_exclusive() and _has_code():
        return True
    try:
        return bool(torch.ones(1, device="cuda").sum())
    except RuntimeError as error:
        if "no kernel image" in str(error):
            return False
        raise sick_node(str(error)) from error


def _has_code() -> bool:
    major, minor = torch.cuda.get_device_capability()
    return any(f"sm_{major}{older}" in torch.cuda.get_arch_list() for older in range(minor + 1))


@contextmanager
def blaming_the_node() -> Iterator[None]:
    """Where the GPU itself is at fault."""
    try:
        yield
    except RuntimeError as error:
        message = str(error)
        # These libraries do not say why a kernel failed. CUDA repeats the cause at every later call.
        if re.search("CU(BLAS|DNN)_STATUS", message) and torch.cuda.is_initialized():
            try:
                torch.cuda.synchronize()
            except RuntimeError as cause:
                message = str(cause)
        if BROKEN.search(message) or UNAVAILABLE.search(message):
            raise sick_node(message) from error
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


def place_for_scoring(move: Callable[[torch.device], object]) -> torch.device:
    """Have `move` put a model on the GPU, if it fits there."""
    with unless_out_of_memory():
        move(device := choose_device())
        return device
    move(CPU)
    return CPU


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"CPU ({platform.machine()}, {torch.get_num_threads()} threads)"


def room_for(tensors: list[torch.Tensor]) -> torch.device:
    """Where to keep a copy of them."""
    device, size = tensors[0].device, sum(tensor.nbytes for tensor in tensors)
    fits = device.type == "cuda" and size < SPARE_SHARE * torch.cuda.mem_get_info(device)[0]
    return device if fits else torch.device("cpu")


def allow_tf32(device: torch.device, allowed: bool) -> None:
    if device.type == "cuda":
        has_it = torch.cuda.get_device_capability(device) >= (8, 0)
        torch.set_float32_matmul_precision("high" if allowed and has_it else "highest")


def number_type(device: torch.device, mixed: Mixed) -> torch.dtype:
    """fp16 needs loss scaling, so it is only for cards without bf16."""
    if device.type == "cpu" and mixed == "everywhere" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    if not mixed or device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def precision(device: torch.device, mixed: Mixed) -> AbstractContextManager[object]:
    """Only training notices an overflow of fp16, so whatever else runs on such a card takes fp32."""
    kind = number_type(device, mixed)
    if kind == torch.float32 or (kind == torch.float16 and not torch.is_grad_enabled()):
        return nullcontext()
    return torch.autocast(device.type, kind)


def loss_scaler(device: torch.device, mixed: Mixed) -> torch.amp.GradScaler:
    return torch.amp.GradScaler(device.type, enabled=number_type(device, mixed) == torch.float16)


def describe_precision(device: torch.device, mixed: Mixed) -> str:
    tf32 = device.type == "cuda" and torch.get_float32_matmul_precision() != "highest"
    names = {
        torch.float32: "fp32 with TF32" if tf32 else "fp32",
        torch.bfloat16: "bf16",
        torch.float16: "fp16 with loss scaling",
    }
    return names[number_type(device, mixed)]


def seed_torch(*key: int) -> None:
    seed = int(np.random.SeedSequence(key).generate_state(1, np.uint64)[0])
    # torch.manual_seed visits every backend, which is too slow for once a step.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_available():
        torch.cuda.manual_seed(seed)

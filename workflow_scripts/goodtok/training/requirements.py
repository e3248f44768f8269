"""What a machine needs for training, and what to do where it falls short."""

import logging
import os
import shutil

import torch

from goodtok.cluster.gpus import installed_cards, visible_cards
from goodtok.cluster.mps import PIPES
from goodtok.cluster.notes import SickNode
from goodtok.errors import InputError
from goodtok.training.device import gpu_works

log = logging.getLogger(__name__)

# Of the CUDA 13 builds.
OLDEST_CAPABILITY = (7, 5)
# By CUDA's major version.
OLDEST_DRIVERS = {"12": 525, "13": 580}


def gpu_fault() -> str:
    """Why torch cannot use this machine's GPU, with the remedy. Empty if it can, or if there is none."""
    if gpu_works() or not (torch.cuda.is_available() or (visible_cards() and installed_cards())):
        return ""
    return _wrong_build() or "CUDA does not start, although the driver lists a GPU. Tell its administrator"


def _wrong_build() -> str:
    ours, cuda = f"torch {torch.__version__}", torch.version.cuda
    if torch.cuda.is_available():
        build = "cu126" if torch.cuda.get_device_capability() < OLDEST_CAPABILITY else "default"
        return f"{ours} has no code for the {torch.cuda.get_device_name()}. {_reinstall(build)}"
    card = installed_cards()[0]
    driver = int(card.driver.split(".")[0])
    if cuda and driver >= OLDEST_DRIVERS.get(cuda.split(".")[0], 0):
        return ""
    remedy = _reinstall("default" if driver >= OLDEST_DRIVERS["13"] else "cu126")
    if driver < OLDEST_DRIVERS["12"]:
        remedy = f"Every build needs driver {OLDEST_DRIVERS['12']} or later"
    built = f"for CUDA {cuda}" if cuda else "without CUDA"
    return f"{ours} is built {built}, and cannot use the {card.name} with driver {card.driver}. {remedy}"


def _reinstall(build: str) -> str:
    return f"Install another build of torch: `make install TORCH_BUILD={build}`"


def require_gpus(count: int, cpu_allowed: bool = False) -> None:
    """With a `count` of 0 it takes a machine without a GPU, but not one whose GPU would stand idle."""
    host, otherwise = os.uname().nodename, "To train on the CPU instead, set cluster.gpu to optional"
    if fault := gpu_fault():
        # Under MPS, another client may have brought the server down.
        if count or not cpu_allowed or PIPES in os.environ:
            raise (InputError if _wrong_build() else SickNode)(f"On {host}, {fault}. {otherwise}")
        log.warning("Training on the CPU, because %s", fault)
    if (usable := torch.cuda.device_count() if gpu_works() else 0) < count:
        # SLURM gave the job its cards. Where a driver is installed, they have failed.
        raise (SickNode if shutil.which("nvidia-smi") and visible_cards() else InputError)(
            f"this job needs {count} GPU(s), but torch {torch.__version__} can use {usable} on {host}. Set"
            f" cluster.gpu_partition to a partition with GPUs, and check their driver. {otherwise}"
        )

"""What a finished training job records about itself."""

import platform
import shutil
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from goodtok.config.recipes import Compute
from goodtok.files import write_json, write_json_lines
from goodtok.training.device import describe
from goodtok.training.loop import Training
from goodtok.version import __version__

# Covers the whole result folder: predictions or weights, curve and provenance.
RESULT_FORMAT = 1


def write_records(folder: Path, training: Training, identity: dict[str, Any], **facts: object) -> None:
    write_json_lines(folder / "curve.jsonl", training.curve)
    libraries = {name: version(name) for name in ("torch", "transformers", "tokenizers", "numpy")}
    provenance = {
        "format": RESULT_FORMAT,
        **identity,
        **facts,
        "steps": training.step,
        "tokens": training.tokens,
        "seconds": round(training.seconds, 1),
        "device": describe(training.device),
        "precision": training.precision,
        "processes": training.team.size,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"goodtok": __version__, "python": platform.python_version(), **libraries},
        "commit": _commit(),
    }
    write_json(folder / "provenance.json", provenance)


def speed_facts(compute: Compute, device: torch.device, pretrains: bool) -> dict[str, Any]:
    """Of the job that took the last step."""
    compiled = pretrains and compute.compile and device.type == "cuda"
    return {
        "speedups": ["compile", *compute.named_speedups] if compiled else compute.named_speedups,
        "tokens_per_pass": compute.pretraining_pass if pretrains else compute.finetuning_tokens_per_pass,
    }


def _commit() -> str | None:
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout.strip() or None

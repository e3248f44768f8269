"""What a finished training job records about itself."""

import platform
import shutil
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from goodtok.files import write_json, write_json_lines
from goodtok.training.device import describe
from goodtok.training.loop import Training
from goodtok.training.monitor import Monitor
from goodtok.version import __version__

# Covers the whole result folder: predictions or weights, curve and provenance.
RESULT_FORMAT = 1


def write_records(folder: Path, training: Training, monitor: Monitor, **facts: object) -> None:
    write_json_lines(folder / "curve.jsonl", training.curve)
    libraries = {name: version(name) for name in ("torch", "transformers", "tokenizers", "numpy")}
    provenance = {
        "format": RESULT_FORMAT,
        **monitor.state.identity,
        **facts,
        **({"branches": training.branches} if training.branches else {}),
        "steps": training.reached,
        "tokens": training.tokens,
        "seconds": round(training.seconds, 1),
        "gpu_seconds": round(monitor.ledger.gpu_seconds(), 1),
        "device": describe(training.device),
        "precision": training.precision,
        "processes": training.team.size,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"goodtok": __version__, "python": platform.python_version(), **libraries},
        "commit": _commit(),
        **monitor.state.remarks,
    }
    write_json(folder / "provenance.json", provenance)


def _commit() -> str | None:
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout.strip() or None

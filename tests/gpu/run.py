"""`make gpu-test`: every test that needs a GPU, then the GPU benchmarks, with one file of results."""

import argparse
import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path

import psutil

from goodtok.cluster.gpus import installed_cards, is_exclusive
from goodtok.files import atomic_file
from goodtok.version import __version__

ROOT = Path(__file__).parents[2]
# For the tests: the file to which outcomes are added, and whether the CPU stands in.
OUTCOMES, REHEARSAL = "GOODTOK_GPU_OUTCOMES", "GOODTOK_GPU_REHEARSAL"
# Only a reason that begins so excuses a test.
LACKS = "this machine lacks "
# Its tests start processes on the GPU, and never use it themselves.
SPAWNING = "tests/gpu/test_processes.py"
# They reach the lines that no healthy GPU does.
STAND_INS = ("test_gpus.py", "test_gpu_faults.py", "test_shared_gpu.py")
BENCHMARKS = ("pretrain", "pretrain_causal", "finetune", "pretrain_embeddings")
# All sides of a benchmark are on the card at once, and each compiles for itself.
BENCHMARK_GB, BENCHMARK_LAYERS = 35, 4
TESTS_SHARE, MOST_WORKERS, GB_A_WORKER = 0.6, 14, 3
LIBRARIES = re.compile("torch|triton|transformers|accelerate|numpy|nvidia-(cudnn|nccl|cublas).*")
CARD = """
import json, torch
from goodtok.training.device import gpu_works
from goodtok.training.requirements import gpu_fault
if not gpu_works():
    raise SystemExit(gpu_fault() or f"torch {torch.__version__} finds none on this machine")
card = torch.cuda.get_device_properties(0)
print(json.dumps({"name": card.name, "capability": [card.major, card.minor], "gb": card.total_memory // 10**9,
    "count": torch.cuda.device_count(), "cuda": torch.version.cuda}))
"""


class Session:
    def __init__(self, folder, minutes, rehearses):
        self.folder, self.rehearses, self.started = folder, rehearses, time.monotonic()
        self.seconds, self.card, self.faults, self.benchmarks = 60 * minutes, None, [], {}
        self.environment = os.environ | {
            OUTCOMES: str(folder / "outcomes"),
            "PYTHONPATH": os.pathsep.join([str(ROOT / "workflow_scripts"), str(ROOT / "tests")]),
            "HF_HUB_OFFLINE": "1",
            "TORCHINDUCTOR_CACHE_DIR": str(folder / "compiled"),
            "TORCHINDUCTOR_COMPILE_THREADS": "4",
        }
        if rehearses:
            self.environment |= {REHEARSAL: "1", "CUDA_VISIBLE_DEVICES": ""}

    def find_card(self):
        asked = subprocess.run([sys.executable, "-c", CARD], env=self.environment, capture_output=True)
        if asked.returncode:
            cause = asked.stderr.decode().strip().rpartition("\n")[2]
            self.faults.append(f"This test needs a GPU, but {cause}. `make gpu-rehearsal` needs none")
        else:
            self.card = json.loads(asked.stdout.splitlines()[-1])

    def run_tests(self):
        files = [SPAWNING, *(name for name in _files_with_gpu_tests() if name != SPAWNING)]
        room = self.card["gb"] // GB_A_WORKER if self.card else 2
        workers = max(1, min(MOST_WORKERS, len(os.sched_getaffinity(0)), room))
        # An exclusive card admits one process, and pytest's own would keep it.
        parts = [files[:1], files[1:]] if is_exclusive() else [files]
        options = [] if is_exclusive() else [f"--numprocesses={workers}", "--maxschedchunk=1"]
        for part in parts:
            command = ["-m", "pytest", "-p", "gpu.recording", "-q", "--tb=short", *options, *part]
            if fault := self.python(command, TESTS_SHARE):
                self.faults.append(f"pytest {fault}")

    def run_benchmarks(self):
        needs = {"a card that admits several processes": not is_exclusive()}
        if self.card:
            needs["bf16"] = self.card["capability"][0] >= 8
            needs[f"{BENCHMARK_GB} GB on its card"] = self.card["gb"] >= BENCHMARK_GB
        lacking = " and ".join(need for need, is_met in needs.items() if not is_met)
        for name in BENCHMARKS:
            file = self.folder / f"{name}.json"
            options = [name, f"--layers={BENCHMARK_LAYERS}", f"--output={file}"]
            if lacking:
                found = {"outcome": "skipped", "why": LACKS + lacking}
            elif fault := self.python(["benchmarks/training_step.py", *options], 1):
                found = {"outcome": "failed", "why": fault}
            else:
                found = {"outcome": "passed", **json.loads(file.read_text())[name]}
            self.benchmarks[name] = found

    def python(self, arguments, share):
        """What went wrong, if anything. It must end within this share of the session's time."""
        left = self.started + share * self.seconds - time.monotonic()
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            process = psutil.Popen(
                [sys.executable, *arguments], cwd=ROOT, env=self.environment, stderr=errors
            )
            try:
                status = process.wait(max(0, left))
            except psutil.TimeoutExpired:
                return "ran out of time. Allow more with `make gpu-test MINUTES=30`"
            finally:
                with suppress(psutil.NoSuchProcess):
                    for own in [*process.children(recursive=True), process]:
                        with suppress(psutil.NoSuchProcess):
                            own.kill()
            errors.seek(0)
            return f"ended with status {status}. {errors.read()[-4000:]}".strip() if status else ""

    def results(self):
        file, tests = Path(self.environment[OUTCOMES]), {}
        for line in file.read_text().splitlines() if file.exists() else ():
            tests |= json.loads(line)
        counts = Counter(one["outcome"] for one in [*tests.values(), *self.benchmarks.values()])
        passes = counts["passed"] and not (self.faults or counts.keys() - {"passed", "skipped"})
        versions = {one.name: one.version for one in distributions() if LIBRARIES.fullmatch(one.name or "")}
        return {
            "format": 1,
            "outcome": ("rehearsed" if self.rehearses else "passed") if passes else "failed",
            "counts": dict(counts),
            "faults": self.faults,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self.started),
            "machine": {
                "system": platform.platform(),
                "cores": len(os.sched_getaffinity(0)),
                "gpu": self.card,
                "driver": next((card.driver for card in installed_cards()), None),
                "exclusive": is_exclusive(),
            },
            "versions": {"goodtok": __version__, "python": platform.python_version(), **versions},
            "benchmarks": self.benchmarks,
            "tests": tests,
        }


def _files_with_gpu_tests():
    """Only these are imported, so that the other tests' libraries are not needed."""
    needs_gpu = re.compile(r'def test_\w+\([^)]*\b(device|gpu)\b|"needs a GPU"')
    for file in sorted(ROOT.glob("tests/**/test_*.py")):
        if file.name in STAND_INS or needs_gpu.search(file.read_text()):
            yield str(file.relative_to(ROOT))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="on the CPU, which proves nothing of CUDA")
    parser.add_argument("--minutes", type=float, default=9.5, help="what is unfinished by then fails")
    parser.add_argument("--output", type=Path, default=Path("results/gpu-test.json"))
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As at the end of a SLURM job.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        session = Session(Path(folder), given.minutes, given.rehearse)
        try:
            if not given.rehearse:
                session.find_card()
            if not session.faults:
                session.run_tests()
                session.run_benchmarks()
        except BaseException as error:
            session.faults.append(f"It was broken off by {error!r}")
        results = session.results()
    with atomic_file(given.output) as file:
        json.dump(results, file, indent=1)
    counts = [f"{count} {outcome}" for outcome, count in results["counts"].items()]
    print(*session.faults, sep="\n")
    print(
        f"The GPU test has {results['outcome']}", *counts, f"and its results are in {given.output}", sep=", "
    )
    return results["outcome"] == "failed"


if __name__ == "__main__":
    sys.exit(main())

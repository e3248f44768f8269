"""Size and time a pack of the whole study. In tests/, run: python -m support.full_size_pack"""

import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from goodtok import paths
from goodtok.tasks import TASKS
from support import goodtok_command, study
from support.simulation import simulate_study

# mBERT's. Random letters compress less than a real vocabulary does.
ENTRIES = {"mbert": 119_547, "other": 35_000}


def enlarge(grid, folder, random):
    """A tally for each example of the real test set, with four lengths of word in each sentence."""
    for cell in grid.cells():
        count = grid.dataset(cell.language, cell.task).expected[TASKS[cell.task].reported_split]
        has_words = cell.task in ("ner", "pos", "udp")
        for seed in grid.config.seeds:
            run = folder / paths.RUN.format(**cell._asdict(), seed=seed)
            weights = random.integers(1, 30 if has_words else 2, count)
            tallies = np.c_[random.binomial(weights, 0.8), weights]
            words = random.integers(1, 8, count * 4 * has_words)
            places = np.arange(len(words))
            pieces = np.c_[places // 4, places % 4 + 1, random.binomial(words, 0.8), words]
            for name, rows in {"tallies.json": tallies, "pieces.json": pieces}.items():
                (run / name).write_text(json.dumps(rows.tolist()))


def timed(folder, *arguments):
    start = time.perf_counter()
    done = subprocess.run(goodtok_command(*arguments), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    print(f"{time.perf_counter() - start:5.1f} s  goodtok {' '.join(arguments)}\n{done.stdout}", flush=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)

    def entries(name):
        letters = random.integers(ord("b"), ord("z"), (ENTRIES.get(name, ENTRIES["other"]), 7), np.uint8)
        return sorted({row.tobytes().decode() for row in letters})

    with TemporaryDirectory() as scratch:
        simulate_study(grid := study(), folder := Path(scratch), entries)
        enlarge(grid, folder, random)
        timed(folder, "pack", "--output", "study.zip")
        timed(folder, "unpack", "study.zip", "--into", "copy")
        timed(folder / "copy", "run", "table3", "--cores", "1")

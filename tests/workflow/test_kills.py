"""A workflow that is killed again and again ends as an undisturbed one.

CI takes a part of the demo. With GOODTOK_WHOLE_DEMO set, this takes all of it.
"""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

from support import DEMO_CONFIG, goodtok_command, read_csv, write

KILLS = 20
PART = "" if "GOODTOK_WHOLE_DEMO" in os.environ else "models: [mono]\ntasks: [pos]\n"


def files_of(folder):
    """With their times. A running job renames and removes files at any moment."""
    found = set()
    for parent, folders, names in os.walk(folder / "results"):
        # Each start adds to these, which would use up the moments early.
        folders[:] = [name for name in folders if name not in ("attempts", "tensorboard")]
        for path in (Path(parent, name) for name in names):
            try:
                found.add((path, path.lstat().st_mtime_ns))
            except FileNotFoundError:
                continue
    return found


def kill_at_random(command, folder, files, seed=0):
    """A moment is the appearance of the run's n-th file, so the moments cover the run on any machine."""
    seen, log = set(), folder / "run.log"
    for moment in sorted(random.Random(seed).sample(range(1, files), KILLS)):
        before = files_of(folder)
        with log.open("w") as printed:
            run = subprocess.Popen(command, cwd=folder, start_new_session=True, stderr=printed)
        while not (
            (new := files_of(folder) - before) and len(seen := seen | {path for path, _ in new}) >= moment
        ):
            assert run.poll() is None, f"the run ended before its moment:\n{log.read_text()}"
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()


def test_twenty_kills_change_no_score(demo, tmp_path):
    own = write(tmp_path / "own.yaml", PART + "compute: {checkpoint_seconds: 0.02}")
    # The manual tells a user to give the same command again, and nothing else.
    command = goodtok_command("run", "results/scores.csv", "--cores", 2, "--configfile", DEMO_CONFIG, own)
    kill_at_random(command, tmp_path, files=44 if PART else 400)
    subprocess.run(command, cwd=tmp_path, check=True)
    wanted = [
        row
        for row in read_csv(demo / "results/scores.csv")
        if not PART or (row["model"], row["task"]) == ("mono", "pos")
    ]
    assert read_csv(tmp_path / "results/scores.csv") == wanted
    for file in tmp_path.glob("results/encoders/*/*/model.safetensors"):
        assert file.read_bytes() == (demo / file.relative_to(tmp_path)).read_bytes()

"""A snapshot while another Snakemake works in the same folder."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock
from support import DEMO_CONFIG, ROOT, read_csv, snakemake, snakemake_command, wait_for

from goodtok.files import json_digest, read_json

SNAPSHOT = Path("results/snapshot")


def test_it_works_beside_a_live_run(demo, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "study", symlinks=True)
    run = "results/runs/demo/mono/pos/seed1"
    identity = {key: read_json(copy / run / "provenance.json")[key] for key in ("kind", "settings", "inputs")}
    log = copy / "logs/finetune_model/demo/mono/pos/seed1.log"
    command = snakemake_command(
        copy, f"{run}/metrics.json", "--forcerun", f"{run}/predictions", "--configfile", DEMO_CONFIG
    )
    # The live run waits at this lock, with its outputs removed.
    with FileLock(copy / f"results/states/finetune-{json_digest(identity)[:20]}/lock"):
        live = subprocess.Popen(command, cwd=ROOT)
        wait_for(lambda: log.exists() and "waiting" in log.read_text(), live)
        assert "finetune_model" not in snakemake(copy, "snapshot", "--configfile", DEMO_CONFIG)
    assert live.wait() == 0
    others = [row for row in read_csv(copy / SNAPSHOT / "runs.csv") if row["state"] != "finished"]
    assert [(row["model"], row["task"], row["state"]) for row in others] == [("mono", "pos", "unfinished")]
    whole, partial = (
        [list(row.values())[:-1] for row in read_csv(folder / "scores.csv")]
        for folder in (demo / "results", copy / SNAPSHOT)
    )
    assert partial == [row for row in whole if row[1:3] != ["mono", "pos"]]
    assert "rule snapshot" in snakemake(copy, "snapshot", "--dry-run", "--configfile", DEMO_CONFIG)

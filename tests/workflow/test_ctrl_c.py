"""Ctrl-C in a local run, sent to the process group as a terminal sends it."""

import os
import shutil
import signal
import subprocess
from contextlib import chdir
from pathlib import Path

import torch
from support import ROOT, goodtok, goodtok_command, read_csv, snakemake_command, tiny_study, wait_for, write
from support.events import events_in, events_of_curve

from goodtok.training.attempts import attempts_of

ENCODER = "results/encoders/xx/monomodel-monotok"
# Python runs this at the start of every process. A training waits before its step HELD until it may go on.
HOLDING = """
import os, pathlib, sys, time
if "pretrain" in sys.orig_argv:
    from goodtok.training.loop import Training
    take_step = Training.take_step
    def held(training):
        if training.step == int(os.environ["HELD"]):
            pathlib.Path("held").touch()
            deadline = time.monotonic() + 120  # A broken test must not hang.
            while not pathlib.Path("released").exists() and time.monotonic() < deadline:
                time.sleep(0.05)
        take_step(training)
    Training.take_step = held
"""


def interrupted_at(step, command, folder):
    site = write(folder.parent / "site/sitecustomize.py", HOLDING).parent
    path = os.pathsep.join(filter(None, (str(site), os.environ.get("PYTHONPATH"))))
    for name in ("held", "released"):
        (folder / name).unlink(missing_ok=True)
    environment = os.environ | {"PYTHONPATH": path, "HELD": str(step)}
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    run = subprocess.Popen(command, cwd=ROOT, env=environment, **options)
    wait_for((folder / "held").exists, run)
    os.killpg(run.pid, signal.SIGINT)
    assert any("Another Ctrl-C stops at once" in line for line in run.stderr)
    return run


def curves_in_snapshot():
    files = ["--configfile", ROOT / "config.yaml", "--configfile", "goodtok.yaml"]
    goodtok("snapshot", *files, "--config", {"figures": {"dpi": 30}}, "--output", "results/snapshot")
    rows = read_csv(Path("results/snapshot/figures/curves.csv"))
    return [(row["step"], row["state"]) for row in rows if row["task"] == "pretraining"]


def test_the_first_saves_and_the_second_stops_at_once(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "study", symlinks=True)
    for name in ("states", "encoders", "attempts", "tensorboard"):
        shutil.rmtree(folder / "results" / name)

    run = interrupted_at(1, goodtok_command("run", ENCODER, "--cores", 1, "--directory", folder), folder)
    (folder / "released").touch()
    printed = run.stderr.read()
    assert run.wait() and "has saved its work" in printed and "Traceback" not in printed, printed
    (checkpoint,) = folder.glob("results/states/*/checkpoint.pt")
    assert torch.load(checkpoint)["step"] == 2

    run = interrupted_at(3, snakemake_command(folder, ENCODER), folder)
    (events,) = folder.glob("results/tensorboard/encoders/xx/monomodel-monotok/*")
    assert [step for step, _ in events_in(events)["loss"]] == [1, 2, 3]
    os.killpg(run.pid, signal.SIGINT)
    printed = run.stderr.read()
    assert run.wait() and "Traceback" not in printed, printed
    assert torch.load(checkpoint)["step"] == 2 and not list(folder.glob(".snakemake/locks/*"))
    with chdir(folder):
        assert curves_in_snapshot() == [("0", "unfinished")]

    tiny_study.build(folder, ENCODER)
    weights = [(study / ENCODER / "model.safetensors").read_bytes() for study in (folder, tiny)]
    assert weights[0] == weights[1]
    assert events_in(events) == events_of_curve(folder / ENCODER)
    with chdir(folder):
        assert [attempt.ended for attempt in attempts_of(ENCODER)] == ["stopped", None, "finished"]

"""A study of the last release goes on without a repeated training step."""

import os
import re
import signal
import subprocess

import torch
from support import snakemake_command, study, tiny_study, wait_for, write
from support.tiny_study import TARGETS, build, configure, trained

SLOW = {"compute": {"checkpoint_seconds": 0}, "recipes": {"finetuning": {"default": {"epochs": 60}}}}


def test_a_finished_pretraining_and_half_a_run_go_on_with_their_text(release, tmp_path, monkeypatch):
    folder = tiny_study.start(tmp_path / "study", SLOW)
    dump = folder / "data" / tiny_study.FILES[0]
    write(dump, dump.read_text().replace(" the ", " [[Part: two|the]] ", 50))
    old = subprocess.Popen(
        snakemake_command(folder, *TARGETS),
        cwd=release,
        env=os.environ | {"PYTHONPATH": str(release / "workflow_scripts")},
        start_new_session=True,
    )
    (checkpoint,) = wait_for(lambda: list(folder.glob("results/states/finetune-*/checkpoint.pt")), old)
    os.killpg(old.pid, signal.SIGKILL)
    old.wait()
    step, pretrained = torch.load(checkpoint)["step"], trained(folder)
    text = (folder / "results/corpora/xx/train.txt").read_text()

    build(folder, "--unlock")
    assert "extraction: corrected" in build(folder, *TARGETS, "--rerun-incomplete")
    log = (folder / "logs/finetune_model/xx/monomodel-monotok/sa/seed1.log").read_text()
    assert re.findall(r"resuming after step (\d+)", log) == [str(step)]
    assert trained(folder).items() > pretrained.items() and len(list(folder.glob("results/states/*"))) == 2
    assert (folder / "results/corpora/xx/train.txt").read_text() == text

    monkeypatch.chdir(folder)
    assert study(folder / "goodtok.yaml").corpus("xx").extraction == "wikiextractor"
    configure(folder, SLOW | {"catalog": {"languages": {"xx": {"corpus": {"extraction": "corrected"}}}}})
    build(folder, "pretrain")
    assert len(trained(folder)) == 3
    configure(folder, SLOW)
    assert study(folder / "goodtok.yaml").corpus("xx").extraction is None

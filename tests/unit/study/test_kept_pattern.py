"""An upgrade leaves a study with the byte-bpe that it has trained."""

import json
import os
import shutil
import subprocess
import sys

from support import DEMO_CONFIG, goodtok, study, write

from goodtok.study import setups
from goodtok.study.config import config_files, merged_config
from goodtok.study.jobs import Jobs
from goodtok.study.recorded import Recorded, record_config

ROW = {"size": 300, "family": "byte-bpe"}


def config(**train):
    return {"catalog": {"tokenizers": {"monotok": {"train": ROW | train}}}}


def training(**train):
    return Jobs(study(DEMO_CONFIG, **config(**train))).tokenizer("demo", "monotok").options["training"]


def test_the_released_vocabulary_and_digests_stay(release, paragraphs, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "study/goodtok.yaml", "").parent)
    folder = tmp_path / "study/results/tokenizers/demo/monotok"
    assert training().cut_at_marks is None
    fresh = setups.of_training(training())
    command = ["train-tokenizer", paragraphs, "--training", json.dumps(ROW), "--output", folder]
    environment = os.environ | {"PYTHONPATH": str(release / "workflow_scripts")}
    subprocess.run([sys.executable, "-m", "goodtok", *command], env=environment, check=True)

    assert setups.of_training(training()) == ROW != fresh
    goodtok("train-tokenizer", paragraphs, "--training", training().as_dict(), "--output", "again")
    assert (tmp_path / "study/again/tokenizer.json").read_bytes() == (folder / "tokenizer.json").read_bytes()
    assert training(cut_at_marks=False).cut_at_marks is False and training(size=280).cut_at_marks

    # Snakemake deletes the tokenizer before it makes it again, and may be killed then.
    record_config(Recorded(merged_config(config_files([DEMO_CONFIG]), config()), [], {}), {}, True)
    shutil.rmtree(folder)
    assert training().cut_at_marks

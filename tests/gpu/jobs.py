"""Small real jobs, and what the tests of a GPU ask of them and of the machine."""

import os

import pytest
import torch
from gpu.run import LACKS, REHEARSAL
from support import json_lines

from goodtok.files import read_json
from goodtok.training.rehearsal import SMALL

REHEARSES = REHEARSAL in os.environ
SHAPE = SMALL.changed({"layers": 2, "dropout": 0, "positions": 128})
PRETRAINING = {
    **{"trains": "everything", "batch": 8, "learning_rate": 1e-3, "mixed_precision": True},
    "phases": [{"steps": 8, "length": 32, "warmup": 2}],
}
FINETUNING = {"learning_rate": 3e-3, "batch": 20, "length": 64, "epochs": 2, "mixed_precision": True}


def needs(what, is_there):
    if not is_there:
        pytest.skip(LACKS + what)


def has_bf16():
    return REHEARSES or torch.cuda.is_bf16_supported(including_emulation=False)


def provenance(name):
    return read_json(name / "provenance.json")


def losses(name):
    return [point["loss"] for point in json_lines((name / "curve.jsonl").read_text()) if "loss" in point]


def follows(found, wanted, tolerance=0.02):
    """Whether two runs have the same curve, which falls."""
    assert losses(found) == pytest.approx(losses(wanted), rel=tolerance)
    return losses(found)[-1] < losses(found)[0]

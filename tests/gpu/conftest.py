import os
import tempfile
from pathlib import Path

import pytest
import torch
from gpu.jobs import FINETUNING, PRETRAINING, REHEARSES, SHAPE

from goodtok.tasks import TASKS


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    """The device, which is the CPU in a rehearsal."""
    if not (REHEARSES or torch.cuda.is_available()):
        pytest.skip("needs a GPU")
    monkeypatch.chdir(tmp_path)
    # Jobs queue for a card by a lock in this folder, and these are small enough to share it.
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    # A job that gives up its speed-ups would replace pytest by itself.
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("the job failed with its speed-ups"))
    torch.set_float32_matmul_precision("highest")
    torch.compiler.reset()
    with torch.compiler.set_stance(force_backend="aot_eager" if REHEARSES else None):
        yield torch.device("cpu" if REHEARSES else "cuda")


@pytest.fixture
def job(tokens, causal_tokens, checkpoint, datasets):
    """The arguments of one that trains with an objective or on a task, into the folder `name`."""

    def arguments(kind, name, compute=None, start=None, shape=SHAPE, data=datasets, **recipe):
        tokenizer, shards = (causal_tokens,) * 2 if kind == "causal" else (checkpoint, tokens)
        if kind in TASKS:
            own = ["finetune", "--recipe", FINETUNING | recipe, "--task", kind, "--dataset", data / kind]
            own += ["--encoder", start or checkpoint]
        else:
            own = ["pretrain", "--recipe", PRETRAINING | {"objective": kind} | recipe, "--tokens", shards]
            own += ["--start", start] if start else ["--architecture", shape.as_dict()]
        own += ["--start-tokenizer", tokenizer] if start and kind not in TASKS else []
        places = ["--states", f"{name}-states", "--output", Path(name)]
        return [*own, "--tokenizer", tokenizer, "--compute", compute or {}, *places]

    return arguments

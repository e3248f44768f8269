"""A new ModernBERT, against the plain transformers model."""

from collections import Counter

import numpy as np
import pytest
import torch
from support import TINY, goodtok, json_lines, study
from test_agreement import CLOSE, assert_same_gradients
from transformers import AutoModelForMaskedLM, pipeline

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.shards import open_blocks
from goodtok.errors import InputError
from goodtok.study.sizes import Sizes
from goodtok.training.autotune.resolve import _work_of
from goodtok.training.jobs import PretrainingJob
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.team import ALONE

SHAPE = TINY.changed({"family": "modernbert", "dropout": 0})
RECIPE = Pretraining(
    trains="everything",
    phases=[{"steps": 40, "length": 32}],
    batch=8,
    mask_rate=0.25,
    optimizer="muon",
    learning_rate=0.01,
    cool_down=0.4,
    evaluate_every=20,
)


@pytest.fixture
def job(tokenizer, tokens, tmp_path):
    tokenizer.save(tmp_path / "tokenizer")
    return PretrainingJob(RECIPE, tokens, tmp_path / "tokenizer", SHAPE)


def test_it_starts_from_the_frequencies_and_has_transformers_loss_and_gradients(job, tmp_path):
    learner = MaskedLanguageModelling.for_job(job, Compute(), torch.device("cpu"), ALONE)
    counts = Counter(open_blocks(job.tokens, "train", 30).ravel().tolist())
    smoothed = np.array([1 + counts[piece] for piece in range(len(learner.tokenizer))])
    assert learner.model.decoder.bias.softmax(0).tolist() == pytest.approx(
        smoothed / smoothed.sum(), rel=1e-4
    )
    learner.save(tmp_path / "saved")
    plain = AutoModelForMaskedLM.from_pretrained(tmp_path / "saved")
    inputs, labels = map(torch.from_numpy, learner.batch_at(0, 0))
    ((loss, _),), wanted = learner.losses(0, 0), plain(inputs, labels=labels).loss
    assert plain.config.model_type == "modernbert"
    torch.testing.assert_close(loss, wanted, **CLOSE)
    loss.backward()
    wanted.backward()
    assert_same_gradients(learner.model, plain)


def test_it_learns_with_muon_and_its_export_fills_masks(job, tmp_path):
    inputs = ["--tokens", job.tokens, "--tokenizer", job.tokenizer, "--architecture", SHAPE.as_dict()]
    places = ["--states", tmp_path / "states", "--output", tmp_path / "encoder"]
    goodtok("pretrain", "--recipe", RECIPE.as_dict(), *inputs, *places)
    curve = json_lines((tmp_path / "encoder/curve.jsonl").read_text())
    first, *_, last = (point["heldout_loss"] for point in curve if "heldout_loss" in point)
    assert last < first
    goodtok("export", tmp_path / "encoder", "--output", tmp_path / "model")
    for folder in ("encoder", "model"):
        (guess,) = pipeline("fill-mask", tmp_path / folder, top_k=1)("the [MASK] of the town")
        assert "[MASK]" not in guess["sequence"]


def with_family(**changes):
    recipes = {"architectures": {"bert-base": changes}}
    return study(languages=["tr"], models=["monomodel-monotok"], recipes=recipes)


def test_it_gets_no_speed_ups_of_berts_layers_and_its_gates_count_in_a_plan(job):
    assert _work_of(job, Compute())[0] is None
    modern, bert = (Sizes(with_family(family=family)) for family in ("modernbert", "bert"))
    assert [sizes.is_autotuned("tr", "monomodel-monotok") for sizes in (modern, bert)] == [False, True]
    assert modern.shape("tr", "monomodel-monotok").feed_forward == 1.5 * 3072


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"family": "llama"}, "a masked model is a bert"),
        ({"family": "modernbert", "heads": 256}, "even width"),
    ],
)
def test_an_architecture_that_cannot_be_built_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        with_family(**changes)

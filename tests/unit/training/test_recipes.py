"""Muon, cool-downs, lengths in bytes and lists of rates, each against a plain way to get the same."""

import copy
import json

import numpy as np
import pytest
import torch
from support import TINY, goodtok, json_lines, study
from transformers import AutoModelForCausalLM, get_wsd_schedule

from goodtok.config.recipes import Compute, Phase, Pretraining
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.models.causal import new_causal_lm
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.training import loop
from goodtok.training.jobs import bytes_per_token
from goodtok.training.objectives.causal import CausalLanguageModelling
from goodtok.training.optimizers import BETAS, MOMENTUM, new_optimizer
from goodtok.training.schedule import Schedule

SHAPE = TINY.changed({"tied": False})
RECIPE = {
    **{"objective": "causal", "trains": "everything", "batch": 4, "optimizer": "muon", "learning_rate": 0.02},
    **{"phases": [{"steps": 12, "length": 24, "warmup": 2}], "cool_down": 0.5, "embedding_rate_factor": 10},
}


@pytest.fixture
def pretrain(causal_tokens, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)  # Only a CPU repeats a run bit for bit.

    def run(name, *options, **changes):
        inputs = ["--tokens", causal_tokens, "--tokenizer", causal_tokens, "--architecture", SHAPE.as_dict()]
        places = ["--states", tmp_path / f"{name}-states", "--output", tmp_path / name]
        goodtok("pretrain", "--recipe", RECIPE | changes, *inputs, *places, *options)
        return tmp_path / name

    return run


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def curve(folder):
    return json_lines((folder / "curve.jsonl").read_text())


def test_an_update_is_that_of_torchs_muon_and_adamw(causal_tokens):
    torch.manual_seed(0)
    ours = new_causal_lm(SHAPE, load_causal_tokenizer(causal_tokens), 24)
    theirs, start = copy.deepcopy(ours), copy.deepcopy(ours)
    recipe = Pretraining.parse(RECIPE | {"weight_decay": 0.1, "output_rate_factor": 0.5})
    optimizer, named = new_optimizer(ours, list(ours.parameters()), recipe), dict(theirs.named_parameters())
    for group in optimizer.param_groups:
        group["lr"] *= group.get("factor", 1)
    groups = [
        {"params": [named["model.embed_tokens.weight"]], "lr": 0.2},
        {
            "params": [weight for name, weight in named.items() if "norm" in name or "lm_head" in name],
            "lr": 0.01,
        },
    ]
    layers = [weight for name, weight in named.items() if "_proj" in name]
    plain = (
        torch.optim.Muon(layers, 0.02, 0.1, MOMENTUM),
        torch.optim.AdamW(groups, betas=BETAS, weight_decay=0),
    )
    for _ in range(3):
        for own, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            other.grad = torch.randn_like(own)
            own.grad = other.grad.clone()
        for one in (optimizer, *plain):
            one.step()
    for own, other, first in zip(ours.parameters(), theirs.parameters(), start.parameters(), strict=True):
        # torch's works in bf16.
        assert (own - other).norm() < 0.03 * (other - first).norm()


def test_the_rates_are_those_of_transformers_flat_schedule():
    schedule = Schedule([Phase(steps=50, length=8, warmup=4)], cool_down=0.4)
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
    (wanted,) = get_wsd_schedule(optimizer, 4, 20, num_training_steps=50, decay_type="linear").lr_lambdas
    found = [schedule.rate_factor(*schedule.position(step)) for step in range(50)]
    assert found == pytest.approx([wanted(step) for step in range(50)])


def test_a_branch_ends_as_a_shorter_run_does_and_leaves_no_trace(pretrain):
    branched, straight = pretrain("branched", branches=[0.5, 0.84]), pretrain("straight")
    assert (weights(branched), curve(branched)) == (weights(straight), curve(straight))
    record = read_json(branched / "provenance.json")
    assert (record["steps"], record["tokens"]) == (12, 12 * 4 * 24)
    for steps, branch in zip((6, 10), record["branches"], strict=True):
        short = pretrain(f"short{steps}", phases=[{"steps": steps, "length": 24, "warmup": 2}])
        assert branch == {"steps": steps, "bits_per_byte": curve(short)[-1]["bits_per_byte"]}
    model = AutoModelForCausalLM.from_pretrained(branched)
    assert not torch.equal(model.lm_head.weight, model.model.embed_tokens.weight)


def test_a_search_with_a_branch_resumes_anywhere_and_repeats_no_step(pretrain, monkeypatch):
    def counted(training):
        if len(taken) in stops:
            stops.remove(len(taken))
            raise InterruptedError
        taken.append(training.step)
        take_step(training)

    recipe, often = (
        {"learning_rate": [0.01, 0.04], "try_for": 0.25, "branches": [0.5]},
        {"checkpoint_seconds": 0},
    )
    straight, taken, take_step = pretrain("straight", **recipe), [], loop.Training.take_step
    stops = {1, 3, 6, 9, 10, 12, 13}
    monkeypatch.setattr(loop.Training, "take_step", counted)
    while stops:
        with pytest.raises(InterruptedError):
            pretrain("stopped", "--compute", often, **recipe)
    stopped = pretrain("stopped", "--compute", often, **recipe)
    assert taken == [0, 1, 2, 0, 1, 2, *range(15)]
    assert (weights(stopped), curve(stopped)) == (weights(straight), curve(straight))
    records = [read_json(folder / "provenance.json") for folder in (stopped, straight)]
    assert records[0]["branches"] == records[1]["branches"] and records[0]["tries"] == records[1]["tries"]
    assert not list(stopped.parent.glob("stopped-states/*/tries"))


def test_the_rate_that_is_best_on_dev_is_kept(pretrain):
    chosen = pretrain("list", learning_rate=[1e30, 1e-5, 0.02])
    record = read_json(chosen / "provenance.json")
    low, best, diverged = (one["dev_score"] for one in record["tries"])
    assert record["learning_rate"] == 0.02 and low < best and diverged is None
    assert weights(chosen) == weights(pretrain("alone", learning_rate=[0.02]))


def test_a_run_that_diverges_is_tried_at_a_lower_rate(pretrain):
    record = read_json(pretrain("high", learning_rate=[1.5]) / "provenance.json")
    assert record["tries"][0]["dev_score"] is None and record["learning_rate"] in (0.5, 0.17)
    with pytest.raises(InputError, match=r"diverged at each of the learning rates 9e\+30, 3e\+30, 1e\+30"):
        pretrain("hopeless", learning_rate=[9e30])


def test_the_text_that_chooses_the_rate_is_never_trained_on(causal_tokens):
    phases = [{"steps": 9, "length": 16}, {"steps": 9, "length": 24}]
    recipe = Pretraining.parse(RECIPE | {"learning_rate": [0.01, 0.02], "phases": phases})
    tokenizer = load_causal_tokenizer(causal_tokens)
    learner = CausalLanguageModelling(
        new_causal_lm(SHAPE, tokenizer, 24), tokenizer, causal_tokens, recipe, Compute()
    )
    # Each token is its own place in the text.
    learner.blocks = [np.arange(blocks.size).reshape(blocks.shape) for blocks in learner.blocks]
    aside = set(learner.blocks[-1][learner._dev_rows[-1]].ravel())
    for phase, blocks in enumerate(learner.blocks):
        read = {place for step in range(len(blocks)) for place in learner._batch(phase, step)[:, 1:].ravel()}
        assert aside and read == {place for row in blocks if aside.isdisjoint(row) for place in row}


def test_lengths_in_bytes_read_that_much_text(pretrain, causal_tokens):
    found = pretrain("bytes", length_in="bytes", phases=[{"steps": 30, "length": 50}])
    ratio = bytes_per_token(causal_tokens)
    assert json.loads((found / "config.json").read_text())["max_position_embeddings"] == round(50 / ratio)
    assert read_json(found / "provenance.json")["tokens"] * ratio == pytest.approx(30 * 4 * 50, rel=0.02)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learning_rate": [0.1, -1]}, r"scratch\.learning_rate\.1: expected greater than 0"),
        ({"learning_rate": []}, r"scratch\.learning_rate: must not be empty"),
        ({"learning_rate": "fast"}, r"scratch\.learning_rate: expected a valid number"),
        ({"length_in": "bytes"}, "length_in goes with objective: causal"),
        ({"embedding_rate_factor": 3}, "go with optimizer: muon"),
        ({"branches": [0.5]}, "branches need a cool_down"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        study(recipes={"pretraining": {"scratch": changes}})

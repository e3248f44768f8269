"""The softmax over a sample of the vocabulary, against the whole one."""

import numpy as np
import pytest
import torch
from support import TINY

from goodtok.config.recipes import Compute, Pretraining
from goodtok.training.jobs import PretrainingJob
from goodtok.training.masking import NOT_CHOSEN
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.sampling import draw_sample, sampled_loss
from goodtok.training.team import ALONE

ZIPF = 1 / np.arange(1, 301) / sum(1 / np.arange(1, 301))


def test_with_every_entry_it_is_the_cross_entropy():
    torch.manual_seed(0)
    vectors, weight, bias = inputs = [torch.randn(shape, requires_grad=True) for shape in ((9, 4), (7, 4), 7)]
    labels = torch.tensor([0, 3, 3, NOT_CHOSEN, 6, 1, 0, 2, 5])
    found = sampled_loss(*inputs, labels, torch.arange(7), torch.zeros(7))
    wanted = torch.nn.functional.cross_entropy(vectors @ weight.T + bias, labels, reduction="sum")
    torch.testing.assert_close(found, wanted)
    torch.testing.assert_close(*(torch.autograd.grad(loss, inputs) for loss in (found, wanted)))


def test_each_entry_counts_once_on_average():
    random, counted = np.random.default_rng(0), np.zeros(len(ZIPF))
    for _ in range(draws := 4000):
        entries, offsets = draw_sample(ZIPF, 100, random)
        assert len(set(entries)) == 100
        counted[entries] += np.exp(offsets) / draws
    assert counted == pytest.approx(1, abs=0.15) and counted.mean() == pytest.approx(1, abs=0.005)
    assert counted[:3] == pytest.approx(1)


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_a_step_is_near_the_whole_one_whatever_its_passes_and_held_out_loss_is_exact(
    family, tokenizer, tokens, tmp_path
):
    tokenizer.save(tmp_path)

    def losses(sampled, tokens_per_pass=8192):
        phases = [{"steps": 9, "length": 32}]
        recipe = Pretraining(
            trains="everything", phases=phases, batch=8, learning_rate=1, sampled_entries=sampled
        )
        job = PretrainingJob(recipe, tokens, tmp_path, TINY.changed({"family": family, "dropout": 0}))
        compute = Compute(tokens_per_pass=tokens_per_pass)
        learner = MaskedLanguageModelling.for_job(job, compute, torch.device("cpu"), ALONE)
        return sum(
            loss.item() for step in range(9) for loss, _ in learner.losses(0, step)
        ), learner.dev_score()

    (whole, held_out), (sampled, also_held_out) = losses(None), losses(len(tokenizer) // 2)
    assert sampled != whole and sampled == pytest.approx(whole, rel=0.03) and also_held_out == held_out
    assert losses(len(tokenizer) // 2, 64)[0] == pytest.approx(sampled, rel=1e-5)
    assert losses(len(tokenizer))[0] == whole

"""oneDNN's products against torch's own. They are switched on here, whatever the CPU."""

import itertools
import random

import pytest
import torch
from transformers import BertForMaskedLM

from goodtok.encoder import products
from goodtok.encoder.forward import encode, masked_lm_logits
from goodtok.encoder.loading import load_masked_lm
from goodtok.encoder.packing import pack

pytestmark = pytest.mark.skipif(
    not torch.backends.mkldnn.is_available(), reason="torch was built without oneDNN"
)

CLOSE = {"atol": 1e-4, "rtol": 1e-4}


@pytest.fixture
def calls(monkeypatch):
    """Sends every size to oneDNN, and lists the products that it gets."""
    seen, product = [], products._product
    monkeypatch.setattr(products, "onednn_is_faster", lambda: True)
    monkeypatch.setattr(products, "LEAST_WEIGHTS", 1)
    monkeypatch.setattr(products, "_product", lambda *factors: seen.append(factors) or product(*factors))
    return seen


@pytest.mark.parametrize("trained", [t for t in itertools.product([False, True], repeat=3) if any(t)])
def test_a_product_and_its_gradients(calls, trained):
    draw = random.Random(str(trained))
    torch.manual_seed(0)
    for _ in range(30):
        leading = [draw.choice([1, 2, 17]) for _ in range(draw.randint(0, 2))]
        inputs, outputs = draw.choices([1, 3, 16, 65], k=2)
        # Views, as a slice of the hidden states or a transposed weight is.
        values = torch.randn(*leading, 2 * inputs)[..., ::2]
        weight = draw.choice([torch.randn(outputs, inputs), torch.randn(inputs, outputs).T])
        factors = [values, weight, torch.randn(outputs)]
        learning = [factor.requires_grad_() for factor in itertools.compress(factors, trained)]
        calls.clear()
        found, wanted = products.linear(*factors), torch.nn.functional.linear(*factors)
        torch.testing.assert_close(found, wanted, **CLOSE)
        # The gradient of a sum has strides of zero.
        direction = draw.choice([torch.randn(wanted.shape), torch.ones(()).expand(wanted.shape)])
        gradients = (torch.autograd.grad(result, learning, direction) for result in (found, wanted))
        torch.testing.assert_close(*gradients, **CLOSE)
        assert len(calls) == 1 + sum(trained[:2])


def test_a_masked_model_agrees_with_the_plain_one(calls, checkpoint):
    ours, plain = load_masked_lm(checkpoint), BertForMaskedLM.from_pretrained(checkpoint)
    ids = torch.arange(5, 25)
    vectors = encode(ours.bert, pack([ids.tolist()], torch.device("cpu")), torch.arange(len(ids)))
    results = masked_lm_logits(ours, vectors), plain(input_ids=ids[None]).logits[0]
    torch.testing.assert_close(*results, **CLOSE)
    # Four products in each layer, and two in the head.
    assert len(calls) == 4 * ours.config.num_hidden_layers + 2
    for logits in results:
        torch.nn.functional.cross_entropy(logits, ids).backward()
    found = dict(ours.named_parameters())
    for name, weight in plain.named_parameters():
        torch.testing.assert_close(found[name].grad, weight.grad, **CLOSE)


def test_what_onednn_cannot_take_stays_with_torch(calls):
    weight = torch.randn(4, 3)
    assert products.linear(torch.empty(0, 3), weight, None).shape == (0, 4)
    assert products.linear(torch.ones(2, 3).double(), weight.double(), None).dtype == torch.float64
    compiled = torch.compile(products.linear, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(compiled(torch.eye(3), weight, None), weight.T)
    assert not calls


@pytest.mark.parametrize(
    ("name", "avx512", "wanted"),
    [("AMD EPYC", True, True), ("AMD EPYC 7B13", False, False), ("Intel Xeon Gold 6338", True, False)],
)
def test_only_amd_cpus_with_avx512_leave_mkl(monkeypatch, name, avx512, wanted):
    monkeypatch.setattr(torch.backends.mkl, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": name, "avx512_f": avx512})
    assert products.onednn_is_faster.__wrapped__() == wanted

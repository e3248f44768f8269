"""What a job does when its GPU, its compiler or its precision fails it. The GPU is a stand-in."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from support import TINY
from support.cuda import ASSERT, BUSY, ECC, cuda_error, overflowing, raising, room_for_tokens

from goodtok.cluster.notes import NOTE, SickNode, leave_note
from goodtok.config.recipes import Compute, Finetuning, Pretraining
from goodtok.files import read_json
from goodtok.models import compiling
from goodtok.models.causal import new_causal_lm
from goodtok.models.loading import load_encoder
from goodtok.models.next_token import summed_loss
from goodtok.preflight.autotune import try_speedups
from goodtok.preflight.machine import training_step
from goodtok.tasks import TASKS
from goodtok.tasks.records import read_examples
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.training import bits, device, launch
from goodtok.training.autotune import resolve
from goodtok.training.autotune.record import Outcome, Record
from goodtok.training.jobs import PretrainingJob
from goodtok.training.loop import Training
from goodtok.training.objectives import causal, masked
from goodtok.training.objectives.causal import CausalLanguageModelling
from goodtok.training.rehearsal import WORKLOAD
from goodtok.training.speedups import Speedups

AUTO = Compute(speedups="auto", compile=True)
CUBLAS = "CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm( handle, opa, opb, m, n, k)`"


def causal_job(steps, **changes):
    recipe = {"objective": "causal", "trains": "everything", "batch": 4, "learning_rate": 1e-3}
    phases = {"phases": [{"steps": steps, "length": 16}]}
    return PretrainingJob(Pretraining.parse(recipe | phases | changes), Path(), Path(), TINY)


@pytest.fixture(autouse=True)
def in_a_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ | {NOTE: "note", "SLURMD_NODENAME": "n1"})
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(device, "is_exclusive", lambda: False)
    monkeypatch.setattr(resolve, "has_candidates", lambda: True)


@pytest.fixture
def llama(causal_tokens):
    torch.manual_seed(0)
    return new_causal_lm(TINY.changed({"dropout": 0}), load_causal_tokenizer(causal_tokens), 64)


@pytest.mark.parametrize("words", [ECC, BUSY, "out of memory"])
def test_a_gpu_that_fails_at_the_first_kernel_blames_its_node(monkeypatch, words):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", raising(cuda_error(words)))
    with pytest.raises(SickNode) as raised, launch.equipped(1, 1, cpu_allowed=False):
        pass
    leave_note(raised.value)
    note = read_json(Path("note"))
    assert note["node"] == "n1" and f"(CUDA error: {words})" in note["message"]


@pytest.mark.parametrize(
    ("error", "repeated", "is_sick"),
    [
        (cuda_error(ECC), ECC, True),
        (cuda_error("uncorrectable NVLink error detected during the execution"), "", True),
        (cuda_error("unknown error"), "", True),
        (RuntimeError(f"Triton Error [CUDA]: {ECC}"), ECC, True),
        (RuntimeError(CUBLAS), ECC, True),
        (RuntimeError(CUBLAS), ASSERT, False),
        (cuda_error(ASSERT), ASSERT, False),
        (cuda_error("an illegal memory access was encountered"), "", False),
    ],
)
def test_a_later_fault_blames_the_node_or_else_the_speedups(monkeypatch, error, repeated, is_sick):
    """The job compiles without having been autotuned."""
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "synchronize", raising(cuda_error(repeated)))
    for expected in (SickNode,) * 2 if is_sick else (launch.SpeedupFailed, RuntimeError):
        with (
            pytest.raises(expected),
            launch.equipped(1, 0, cpu_allowed=True),
            launch.tuned(causal_job(1000), AUTO, 0) as compute,
        ):
            assert compute.compile == (expected is not RuntimeError)
            raise error


def test_a_short_job_is_not_compiled():
    assert [resolve.resolved(causal_job(steps), AUTO, 0).compile for steps in (999, 1000)] == [False, True]


@pytest.mark.parametrize(("words", "result"), [(ECC, "FAILED"), (BUSY, "ok")])
def test_no_speedup_is_ruled_out_for_one_nodes_fault(monkeypatch, words, result):
    def isolated(_, workload, candidate, seconds):
        fault = f"failed with AcceleratorError: CUDA error: {words}" if candidate.compile else ""
        return Outcome(candidate=candidate, fault=fault, step_seconds=[1])

    monkeypatch.setattr(resolve, "in_isolation", isolated)
    (finding,) = try_speedups([WORKLOAD], AUTO)
    assert finding.result == result and words in finding.text
    assert {outcome.fault for outcome in Record.latest().outcomes(WORKLOAD)} == {""}


def gradients(model, loss, *tensors):
    model.zero_grad()
    loss(model, *tensors).backward()
    return [weight.grad for weight in model.parameters()]


@pytest.mark.slow
@pytest.mark.parametrize("failing", ["fw_compiler", "bw_compiler"])
def test_a_compiler_that_fails_leaves_the_plain_pass(llama, monkeypatch, failing):
    from torch._dynamo.backends.common import aot_autograd

    words = "Failed to find C compiler. Please specify via CC environment variable."
    compilers = dict.fromkeys(("fw_compiler", "bw_compiler"), lambda graph, _: graph.forward)
    backend = aot_autograd(**compilers | {failing: raising(RuntimeError(words))})
    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    speedups, ids = Speedups(["prefetch"], compiles=True), torch.arange(32).view(2, 16)
    found = gradients(llama, speedups.block_loss(summed_loss), ids, ids)
    torch.testing.assert_close(found, gradients(llama, summed_loss, ids, ids), atol=0, rtol=0)
    assert speedups.in_use == ["prefetch"]
    assert words in compiling.failures.pop()


@pytest.mark.slow
@pytest.mark.parametrize("family", ["llama", "gpt2", "distilbert"])
def test_compiled_attention_gets_no_mask(monkeypatch, family):
    """Flash attention takes none."""
    masks, sizes = [], {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 50}

    def backend(graph, _):
        calls = (node for node in graph.graph.nodes if "scaled_dot_product" in str(node.target))
        masks.extend(node.kwargs["attn_mask"] for node in calls)
        return graph.forward

    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    config = transformers.AutoConfig.for_model(family, intermediate_size=32, pad_token_id=0, **sizes)
    speedups, ids = Speedups(["cuda_graphs"]), torch.arange(32).view(2, 16)
    if family == "distilbert":
        model, plain = transformers.AutoModelForMaskedLM.from_config(config), masked.summed_loss
        loss, tensors = speedups.masked_loss(plain), (ids, ids[0], ids[1])
    else:
        model, plain = transformers.AutoModelForCausalLM.from_config(config), summed_loss
        loss, tensors = speedups.block_loss(plain), (ids, ids)
    torch.testing.assert_close(gradients(model.eval(), loss, *tensors), gradients(model, plain, *tensors))
    assert set(masks) == {None} and speedups.in_use == ["compile"]


def test_an_overflow_of_fp16_is_named_and_costs_no_step(llama, causal_tokens, monkeypatch, caplog, tmp_path):
    def train(mixed):
        llama.load_state_dict(start)
        recipe, tokenizer = causal_job(3, mixed_precision=mixed).recipe, load_causal_tokenizer(causal_tokens)
        learner = CausalLanguageModelling(llama, tokenizer, causal_tokens, recipe, Compute())
        training = Training(learner, recipe, 1, torch.device("cpu"))
        training.evaluate(0)
        training.run(tmp_path / "checkpoint.pt", 1e9)
        return training

    start = {name: weight.clone() for name, weight in overflowing(llama).state_dict().items()}
    monkeypatch.setattr(causal, "decodes_plainly", lambda _: False)  # A CPU has a loss of its own.
    monkeypatch.setattr(device, "number_type", lambda _, mixed: torch.float16 if mixed else torch.float32)
    found, wanted = train(mixed=True), train(mixed=False)
    assert (found.curve, found.tokens) == (wanted.curve, wanted.tokens)
    assert "fp16 overflowed" in found.precision and "fp16 overflowed at step 1" in caplog.text


@pytest.mark.parametrize("error", [None, RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling")])
def test_bits_are_the_same_in_smaller_passes(llama, error):
    sequences = [list(range(5, 5 + length)) for length in range(3, 90, 4)]
    wanted = bits.bits_of(llama, 2, sequences)
    with room_for_tokens(130, error) as refused:
        np.testing.assert_allclose(bits.bits_of(llama, 2, sequences), wanted, rtol=1e-6)
    assert 0 < len(refused) <= 4
    with room_for_tokens(130, cuda_error(ASSERT)) as refused, pytest.raises(RuntimeError, match=ASSERT):
        bits.bits_of(llama, 2, sequences)
    assert len(refused) == 1


def test_predictions_are_the_same_in_smaller_passes(checkpoint, tokenizer, datasets):
    examples, bert = read_examples(datasets / "pos/dev.jsonl", TASKS["pos"].record), load_encoder(checkpoint)
    head = TASKS["pos"].head()(32, examples, Finetuning(learning_rate=1, batch=8, length=64, epochs=1)).eval()
    items = head.items(examples, tokenizer)
    wanted = head.predict_all(bert, items)
    with room_for_tokens(128) as refused:
        assert head.predict_all(bert, items) == wanted
    assert len(refused) == 2


def test_a_gpu_without_any_room_leaves_scoring_to_the_cpu(llama, causal_tokens, monkeypatch, caplog):
    score = partial(bits.score_documents, tokenizer=load_causal_tokenizer(causal_tokens), cut_bytes=50)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with monkeypatch.context() as patch:
        patch.setattr(torch, "ones", raising(cuda_error("out of memory")))
        assert device.place_for_scoring(llama.to).type == "cpu"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    wanted = score(llama, documents=["one text"])
    hook = llama.register_forward_pre_hook(raising(torch.OutOfMemoryError("CUDA out of memory")))
    monkeypatch.setattr(llama, "to", lambda place: hook.remove() or llama)
    assert score(llama, documents=["one text"]) == wanted
    assert caplog.text.count("runs on the CPU") == 2


def test_check_says_that_compiling_failed(monkeypatch):
    monkeypatch.setattr("goodtok.cluster.gpus.is_exclusive", lambda: False)
    compiling.failures.append("RuntimeError: Failed to find C compiler")
    finding = training_step(Compute(), 0, cpu_allowed=True, expects_gpu=False)
    assert finding.result == "warning" and f"uncompiled, after {compiling.failures.pop()}" in finding.text

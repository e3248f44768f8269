"""Training, scoring and predicting on a GPU, against the CPU or the plain path."""

import gc
import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
import transformers
from gpu.jobs import REHEARSES, SHAPE, follows, has_bf16, losses, needs, provenance
from support import goodtok, json_lines, write
from support.cuda import overflowing, room_for_tokens
from torch.nn.attention import SDPBackend, sdpa_kernel

from goodtok.files import write_json_lines
from goodtok.models.causal import new_causal_lm
from goodtok.models.loading import new_masked_lm, save_encoder
from goodtok.models.next_token import summed_loss
from goodtok.tasks import TASKS
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.training import device as devices
from goodtok.training.loop import Training
from goodtok.training.objectives import causal
from goodtok.training.speedups import Speedups

# A pass of 8,192 tokens then takes gigabytes.
WIDE = SHAPE if REHEARSES else SHAPE.changed({"feed_forward": 2**14})
# A CPU compiles only for cuda_graphs.
COMPILE = {"compile": True, "speedups": ["cuda_graphs"] if REHEARSES else []}


@pytest.fixture
def train(gpu, job, monkeypatch):
    if REHEARSES:  # A CPU has a loss of its own.
        monkeypatch.setattr(causal, "decodes_plainly", lambda _: False)

    def run(kind, name, *arguments, **options):
        goodtok(*job(kind, name, *arguments, **options))
        return Path(name)

    return run


@pytest.fixture
def without_bf16(gpu, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    if REHEARSES:
        monkeypatch.setattr(devices, "number_type", lambda _, mixed: torch.half if mixed else torch.float)


@pytest.fixture
def llama(gpu, causal_tokens):
    torch.manual_seed(0)
    tokenizer = load_causal_tokenizer(causal_tokens)
    return lambda shape: new_causal_lm(shape, tokenizer, 128)


@pytest.fixture
def encoder(gpu, tokenizer):
    def saved(shape):
        torch.manual_seed(0)
        save_encoder(new_masked_lm(shape, tokenizer), folder := Path("encoder"))
        return folder

    return saved


@pytest.fixture
def many_sentences(gpu, datasets):
    """About 9,000 tokens to train on."""
    shutil.copytree(datasets / "pos", "data/pos")
    rows = json_lines((file := Path("data/pos/train.jsonl")).read_text()) * 6
    write_json_lines(file, [row | {"id": str(number)} for number, row in enumerate(rows)])
    return Path("data")


@contextmanager
def on_the_cpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: False)
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        yield


@contextmanager
def running_out(megabytes):
    """torch's allocator refuses more than this beyond what it holds, and must have had to."""
    if REHEARSES:
        with room_for_tokens(1000) as refused:
            yield
        assert refused
        return
    gc.collect()
    torch.cuda.empty_cache()
    allowed, before = torch.cuda.memory_reserved() + megabytes * 2**20, _refusals()
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert _refusals() > before


def _refusals():
    return torch.cuda.memory_stats().get("num_ooms", 0)


@pytest.mark.parametrize(
    ("kind", "compute"),
    [
        ("masked", COMPILE),
        ("masked", {"speedups": ["cuda_graphs", "pad_vocabulary", "prefetch"], "tokens_per_pass": 128}),
        ("causal", COMPILE),
        ("modernbert", COMPILE),
        ("pos", {"speedups": ["compile_finetuning"]}),
        ("pos", {"speedups": ["varlen_attention"]}),
    ],
    ids=str,
)
def test_a_job_with_speedups_follows_the_plain_one(train, encoder, tokenizer, kind, compute):
    own = {"start": encoder(SHAPE)} if kind == "pos" else {}
    if kind == "modernbert":
        sizes = {
            "hidden_size": 128,
            "intermediate_size": 128,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
        }
        config = transformers.ModernBertConfig(vocab_size=len(tokenizer), pad_token_id=0, **sizes)
        transformers.ModernBertForMaskedLM(config).save_pretrained("start")
        kind, own = "masked", {"start": "start"}
    fast = train(kind, "fast", compute, **own)
    # A task's head has dropout, whose masks depend on the path.
    assert follows(fast, train(kind, "plain", **own), 0.2 if kind == "pos" else 0.02)
    assert REHEARSES or provenance(fast)["speedups"] == (compute["speedups"] or ["compile"])


def test_a_compiled_causal_model_takes_flash_attention(gpu, llama):
    needs("flash attention", has_bf16())
    model, ids = llama(SHAPE).to(gpu), torch.arange(256, device=gpu).view(2, 128)
    with torch.autocast(gpu.type, torch.bfloat16), sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        found = Speedups([], compiles=True).block_loss(summed_loss)(model, ids, ids)
    found.backward()
    assert found.item() == pytest.approx(summed_loss(model, ids, ids).item(), rel=0.02)


@pytest.mark.parametrize("precision", ["fp32", "fp32 with TF32", "bf16", "fp16 with loss scaling"])
@pytest.mark.parametrize("kind", ["masked", "causal"])
def test_each_precision_follows_the_cpu(train, request, kind, precision):
    if "fp16" in precision:
        request.getfixturevalue("without_bf16")
    elif precision != "fp32":
        needs("bf16 and TF32", has_bf16())
    found = train(kind, "found", {"tf32": "TF32" in precision}, mixed_precision="16" in precision)
    with on_the_cpu():
        assert follows(
            found, train(kind, "wanted", mixed_precision=False), 0.03 if "16" in precision else 2e-3
        )
    if not REHEARSES:
        assert provenance(found)["precision"] == precision
        assert provenance(found)["device"] == torch.cuda.get_device_name()


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_trials_recipe_follows_the_cpu(train, request, precision):
    if precision == "fp16":
        request.getfixturevalue("without_bf16")
    recipe = {"optimizer": "muon", "learning_rate": [1e-5, 0.02], "cool_down": 0.5, "branches": [0.5]}
    found = train("causal", "found", shape=SHAPE.changed({"tied": False}), **recipe)
    with on_the_cpu():
        wanted = train(
            "causal", "wanted", shape=SHAPE.changed({"tied": False}), mixed_precision=False, **recipe
        )
    assert follows(found, wanted, 0.03) and provenance(found)["learning_rate"] == 0.02
    assert provenance(found)["branches"] == [pytest.approx(provenance(wanted)["branches"][0], rel=0.03)]


def test_a_model_that_overflows_fp16_trains_in_fp32(train, llama, without_bf16):
    overflowing(llama(SHAPE)).save_pretrained("start")
    found = train("causal", "found", start="start")
    assert losses(found) == pytest.approx(
        losses(train("causal", "fp32", None, "start", mixed_precision=False)), 0.02
    )
    assert "after fp16 overflowed" in provenance(found)["precision"]


def test_new_embeddings_and_a_language_adapter_follow_the_cpu(train, encoder):
    recipe = {"start": encoder(SHAPE), "trains": "embeddings", "new_embeddings": "random", "new_adapter": 2}
    found = train("masked", "found", **recipe)
    with on_the_cpu():
        assert losses(found) == pytest.approx(losses(train("masked", "wanted", **recipe)), rel=0.02)


@pytest.mark.parametrize(
    ("task", "recipe"),
    [
        *((task, {}) for task in TASKS),
        ("udp", {"mixed_precision": False}),
        ("pos", {"task_adapter": 4}),
        ("qa", "fp16"),
        ("udp", "fp16"),
    ],
    ids=str,
)
def test_a_fine_tuned_model_predicts_what_its_run_did(train, checkpoint, datasets, request, task, recipe):
    if recipe == "fp16":
        recipe = request.getfixturevalue("without_bf16") or {}
    run, split = train(task, "run", keep_weights=True, **recipe), TASKS[task].reported_split
    below = ["--encoder", checkpoint] if "task_adapter" in recipe else []
    found = json_lines(goodtok("predict", run, datasets / task / f"{split}.jsonl", *below))
    assert agreeing(found, json_lines((run / f"predictions/{split}.jsonl").read_text())) > 0.9


def agreeing(found, wanted):
    """Rounding may tip a close decision."""
    return sum(one == other for one, other in zip(found, wanted, strict=True)) / len(wanted)


@pytest.mark.parametrize("kind", ["masked", "causal", "pos", "fp16"])
def test_a_resumed_job_follows_a_straight_one(train, monkeypatch, request, kind):
    def stopping(training):
        taken.append(training.step)
        if taken == [0, 1, 2, 3, 4]:
            raise InterruptedError
        take_step(training)

    if kind == "fp16":
        kind = request.getfixturevalue("without_bf16") or "masked"
    own = {
        "compute": {"checkpoint_seconds": 0},
        "shape": SHAPE.changed({"dropout": 0.1}),
        "evaluate_every": 3,
    }
    straight, taken, take_step = train(kind, "straight", **own), [], Training.take_step
    monkeypatch.setattr(Training, "take_step", stopping)
    with pytest.raises(InterruptedError):
        train(kind, "stopped", **own)
    assert follows(train(kind, "stopped", **own), straight, 5e-3) and taken[5] == 4


@pytest.mark.parametrize("kind", ["masked", "causal", "pos"])
def test_training_out_of_memory_takes_the_same_batch_in_smaller_passes(train, encoder, many_sentences, kind):
    own = {"shape": WIDE, "batch": 64, "phases": [{"steps": 4, "length": 128}], "learning_rate": 1e-4}
    if kind == "pos":
        own = {
            "start": encoder(WIDE),
            "data": many_sentences,
            "batch": 600,
            "epochs": 4,
            "learning_rate": 1e-4,
        }
    wanted = train(kind, "roomy", mixed_precision=False, **own)
    with running_out(800):
        found = train(kind, "tight", mixed_precision=False, **own)
    assert follows(found, wanted, 0.1 if kind == "pos" else 0.01)


def bits(model, file):
    options = ["--model", model, "--tokenizer", model, "--languages", "xx", "--cut-bytes", 200]
    return json.loads(goodtok("score-bits", file, *options))["texts"]["xx"]["bits_per_byte"]


@pytest.mark.parametrize("megabytes", [None, 400, 0])
def test_bits_depend_on_neither_the_device_nor_its_memory(gpu, llama, causal_tokens, paragraphs, megabytes):
    llama(SHAPE if megabytes is None else WIDE).save_pretrained("model")
    load_causal_tokenizer(causal_tokens).save(Path("model"))
    text = write(Path("text.txt"), paragraphs.read_text()[: 30_000 if megabytes else 3000])
    wanted = bits("model", text)
    with on_the_cpu() if megabytes is None else running_out(megabytes):
        assert bits("model", text) == pytest.approx(wanted, rel=1e-4)


@pytest.mark.parametrize("megabytes", [300, 0])
def test_predicting_survives_a_lack_of_memory(train, encoder, many_sentences, megabytes):
    recipe = {"keep_weights": True, "batch": 600, "learning_rate": 1e-4, "mixed_precision": False}
    run, file = (
        train("pos", "run", {"tf32": False}, encoder(WIDE), **recipe),
        many_sentences / "pos/train.jsonl",
    )
    wanted = json_lines(goodtok("predict", run, file))
    with running_out(megabytes):
        assert agreeing(json_lines(goodtok("predict", run, file)), wanted) > 0.9

"""New rows, LoRA and distillation, against plain transformers and the old tokenizer's own cuts."""

import json

import numpy as np
import pytest
import torch
from support import goodtok, goodtok_command, run_program
from support.mixtures import documents, write_source
from support.small_models import FAMILIES, save_small_model
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModelForCausalLM

from goodtok.cluster.allocation import OutOfTime
from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.shards import write_shards
from goodtok.errors import InputError
from goodtok.models.new_rows import NewRows
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.extend import extend
from goodtok.training.device import number_type
from goodtok.training.distillation import PASSAGES_PER_ENTRY, STATE_WEIGHT, distilling_loss
from goodtok.training.jobs import PretrainingJob
from goodtok.training.loop import Training
from goodtok.training.objectives.adapting import Adapting
from goodtok.training.operations import equivalent_shape, training_operations
from goodtok.training.team import ALONE

RECIPE = {
    **{"objective": "causal", "trains": "lora", "new_embeddings": "fvt", "new_rows_first": 0.5},
    **{"batch": 2, "learning_rate": 1e-2, "phases": [{"steps": 12, "length": 32}], "evaluate_every": 100},
}
LAYOUTS = ["llama", "qwen2", "gemma3_text", "gpt_neox", "gpt2"]
ADDED = 60


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A family's folder, and one with its extended tokenizer and their shards."""
    root = tmp_path_factory.mktemp("adapting")
    texts = {"train": documents("thai", 60), "heldout": documents("thai", 2, seed=1)}
    files = {split: write_source(root / f"{split}.jsonl", own) for split, own in texts.items()}

    def folders(family):
        base, tokens = root / family, root / f"{family}-tokens"
        if not base.exists():
            new = extend(load_causal_tokenizer(save_small_model(family, base)), [texts["train"]], ADDED)
            new.save(tokens)
            write_shards(new, files, tokens)
        return base, tokens

    return folders


def training_of(folders, device=None, **changes):
    (base, tokens), recipe, device = (
        folders,
        Pretraining.parse(RECIPE | changes),
        device or torch.device("cpu"),
    )
    job = PretrainingJob(recipe, tokens, tokens, start=base, start_tokenizer=base)
    return Training(Adapting.for_job(job, Compute(), device, ALONE), recipe, 1, device)


def weights_in(folder):
    return AutoModelForCausalLM.from_pretrained(folder).state_dict()


@pytest.mark.parametrize("family", FAMILIES)
def test_new_rows_give_the_plain_models_logits_and_gradients(family, prepared):
    model = AutoModelForCausalLM.from_pretrained(prepared(family)[0]).eval()
    ids, new = torch.tensor([[5, 301, 7, 300, 301, 9]]), [300, 301, 330]
    tables = list(dict.fromkeys([model.get_input_embeddings().weight, model.get_output_embeddings().weight]))
    rows = NewRows(model, new)
    for own in rows.rows:
        own.data += torch.randn_like(own)
    found = model(ids, labels=ids)
    gradients = torch.autograd.grad(found.loss, list(rows.rows))
    rows.write_back()
    plain = model(ids, labels=ids)
    torch.testing.assert_close(found.logits, plain.logits)
    for own, whole in zip(gradients, torch.autograd.grad(plain.loss, tables), strict=True):
        torch.testing.assert_close(own, whole[new])


@pytest.mark.parametrize("trains", ["lora", "everything"])
@pytest.mark.parametrize("family", LAYOUTS)
def test_new_rows_learn_alone_first_and_the_result_is_plain(family, trains, prepared, tmp_path, device):
    base, tokens = prepared(family)
    training = training_of((base, tokens), device, trains=trains)
    learner, old = training.learner, weights_in(base)
    first = learner.copy_weights()
    for _ in range(learner.phases[0].steps):
        training.take_step()
    moved = {
        name for name, now in learner.trained_weights().items() if not now.cpu().equal(first[name].cpu())
    }
    assert moved == {name for name in first if name.startswith("new_rows.")} != set()
    training.run(tmp_path / "checkpoint.pt", 1e9)
    ids = torch.arange(len(learner.tokenizer))[None, -80:]
    expected = learner.model.eval()(ids.to(device)).logits.cpu()
    learner.save(tmp_path / "model")
    saved, report = AutoModelForCausalLM.from_pretrained(tmp_path / "model", output_loading_info=True)
    assert not report["missing_keys"] and not report["unexpected_keys"]
    assert not list((tmp_path / "model").glob("adapter*"))
    torch.testing.assert_close(saved(ids).logits, expected, atol=2e-3, rtol=1e-3)
    same = {name for name, weight in saved.state_dict().items() if weight[:300].equal(old[name][:300])}
    table = next(
        name for name, weight in saved.named_parameters() if weight is saved.get_input_embeddings().weight
    )
    assert (table in same) == (trains == "lora") and any("mlp" in name for name in old.keys() - same)


@pytest.mark.parametrize("start", ["fvt", "distillation"])
def test_a_run_that_stops_in_either_phase_ends_as_an_undisturbed_one(start, prepared, tmp_path):
    whole = training_of(prepared("llama"), new_embeddings=start)
    whole.run(tmp_path / "unused.pt", 1e9)
    for stop in (1, whole.total_steps - 3):
        part = training_of(prepared("llama"), new_embeddings=start)
        for _ in range(stop):
            part.take_step()
        with pytest.raises(OutOfTime):
            part.run(checkpoint := tmp_path / f"{stop}.pt", 1e9, deadline=0)
        (rest := training_of(prepared("llama"), new_embeddings=start)).run(checkpoint, 1e9)
        torch.testing.assert_close(rest.learner.copy_weights(), whole.learner.copy_weights(), atol=0, rtol=0)


@pytest.mark.parametrize("family", LAYOUTS)
def test_distillation_compares_each_token_with_its_last_old_piece(family, prepared, device):
    base, _ = folders = prepared(family)
    learner, old = (
        training_of(folders, device, new_embeddings="distillation").learner,
        load_causal_tokenizer(base),
    )
    text, new, model = documents("thai", 1, seed=3)[0][:40], learner.tokenizer, learner.model.eval()
    ids, theirs = ([new.bos, *one.encode_written([text])[0]] for one in (new, old))
    cuts, ends = learner.distillation.in_old_cuts(np.array([ids]))
    assert cuts[0].tolist() == theirs and len(ids) < len(theirs)
    original = AutoModelForCausalLM.from_pretrained(base).eval().base_model(torch.tensor([theirs]))[0][0]
    own, expected = model.base_model(torch.tensor([ids], device=device))[0][0].cpu(), 0
    lengths = [sum(len(old.spelling[n]) for n in theirs[:end]) for end in range(1, len(theirs) + 1)]
    for place in range(next(place for place, n in enumerate(ids) if n >= len(old)), len(ids)):
        wanted = original[lengths.index(sum(len(new.spelling[n]) for n in ids[: place + 1]))].detach()
        expected += STATE_WEIGHT * (own[place] - wanted).square().sum() / wanted.square().sum()
    # Without targets, only the states' error has a gradient.
    given = [torch.tensor(values, device=device) for values in ([ids], [[-100] * len(ids)], cuts, ends)]
    rows = learner.new_rows.rows[0]
    found, wanted = (torch.autograd.grad(loss, rows) for loss in (distilling_loss(model, *given), expected))
    torch.testing.assert_close(found, wanted, atol=1e-2, rtol=1e-2)


def test_passages_cover_rare_entries_as_soon_as_frequent_ones(prepared):
    learner = training_of(prepared("llama"), new_embeddings="distillation").learner
    passages, shown = learner.distillation.passages, np.unique(learner.blocks[0])
    used = {*shown[learner.distillation.is_new[shown]]}
    assert used <= {*passages[: len(used)].ravel()} and len(passages) <= PASSAGES_PER_ENTRY * len(used)


@pytest.mark.parametrize("changes", [{}, {"new_embeddings": "distillation"}, {"trains": "everything"}])
def test_the_new_rows_phase_takes_its_share_of_the_operations(changes, prepared):
    training = training_of(prepared("qwen2"), phases=[{"steps": 200, "length": 32}], lora_rank=1, **changes)
    learner, counted = training.learner, 0
    learner.model.set_attn_implementation("eager")  # The counter does not know the CPU's fused kernel.
    for number, phase in enumerate(learner.phases):
        training.step = sum(earlier.steps for earlier in learner.phases[:number])
        with FlopCounterMode(display=False) as counter:
            training.take_step()
        counted += phase.steps * counter.get_total_flops()
    shape = equivalent_shape(prepared("qwen2")[0])
    stated = sum(training_operations(learner.recipe, shape, len(learner.tokenizer)))
    # In so small a model, the new rows themselves are a tenth of the work.
    assert counted == pytest.approx(stated, rel=0.2)


def test_distillation_refuses_a_replaced_tokenizer(prepared, causal_tokens):
    with pytest.raises(InputError, match="needs a tokenizer that extends"):
        training_of((prepared("llama")[0], causal_tokens), new_embeddings="distillation")


@pytest.mark.parametrize("change", [{"trains": "lora"}, {"new_embeddings": "distillation"}])
def test_a_masked_recipe_refuses_what_is_causal(change):
    masked = {"trains": "everything", "batch": 1, "learning_rate": 1, "phases": RECIPE["phases"]}
    with pytest.raises(InputError, match="objective: causal"):
        Pretraining.parse(masked | change)


def test_a_cpu_takes_bf16_only_if_asked_and_able(monkeypatch):
    for able in (False, True):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda able=able: able)
        kinds = [number_type(torch.device("cpu"), mixed) for mixed in (False, True, "everywhere")]
        assert kinds == [torch.float32, torch.float32, torch.bfloat16 if able else torch.float32]


@pytest.mark.slow
def test_two_processes_train_what_one_does(prepared, tmp_path):
    base, tokens = prepared("llama")
    recipe = RECIPE | {"new_embeddings": "distillation"}
    inputs = [
        "pretrain",
        "--recipe",
        json.dumps(recipe),
        "--tokens",
        tokens,
        "--tokenizer",
        tokens,
        "--start",
        base,
    ]
    goodtok(*inputs, "--states", tmp_path / "a", "--output", tmp_path / "one")
    team = ["--compute", '{"pretraining_gpus": 2}', "--cpu-allowed"]
    run_program(*goodtok_command(*inputs, *team, "--states", tmp_path / "b", "--output", tmp_path / "two"))
    torch.testing.assert_close(weights_in(tmp_path / "two"), weights_in(tmp_path / "one"), atol=2e-3, rtol=0)

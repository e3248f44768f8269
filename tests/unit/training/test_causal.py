"""Causal models, against plain transformers."""

import json
import math
import tracemalloc

import numpy as np
import pytest
import torch
import transformers
from support import TINY, goodtok, json_lines, write
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModelForCausalLM, AutoTokenizer

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.cuts import stretches
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.models.causal import new_causal_lm, swap_vocabulary
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
from goodtok.tokenizer.extend import extend
from goodtok.training.loop import backpropagate
from goodtok.training.objectives.causal import CausalLanguageModelling
from goodtok.training.operations import equivalent_shape, training_operations
from goodtok.training.streams import shuffled_places

RECIPE = {
    "objective": "causal",
    "trains": "everything",
    "phases": [{"steps": 60, "length": 48, "warmup": 6}],
    "batch": 8,
    "learning_rate": 5e-3,
    "mixed_precision": True,
}
SIZES = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
FAMILIES = {
    "llama": SIZES | {"num_key_value_heads": 2, "tie_word_embeddings": False},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2, "resid_pdrop": 0, "embd_pdrop": 0, "attn_pdrop": 0},
    # Its logits are capped.
    "gemma2": SIZES | {"num_key_value_heads": 4, "head_dim": 8, "final_logit_softcapping": 0.3},
    # Its output layer has a bias.
    "phi": SIZES | {"partial_rotary_factor": 0.5},
}
TEXTS = [
    "Family 👨‍👩‍👧 and flags 🇮🇹, twice  spaced.",
    "भारत एक विशाल देश है।",
    "def f():\n\n\treturn 1\n",
    " ".join(f"word{number} 🙂 नमस्ते" for number in range(130)),
]


def made_up(family, entries):
    torch.manual_seed(0)
    tokens = {"vocab_size": entries, "bos_token_id": 2, "eos_token_id": 3, "pad_token_id": None}
    config = transformers.AutoConfig.for_model(family, **FAMILIES[family], **tokens)
    return AutoModelForCausalLM.from_config(config)


@pytest.fixture(scope="module")
def own(causal_tokens):
    return load_causal_tokenizer(causal_tokens)


@pytest.fixture(scope="module")
def trained(causal_tokens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("causal")
    inputs = ["--tokens", causal_tokens, "--tokenizer", causal_tokens, "--architecture", TINY.as_dict()]
    goodtok("pretrain", "--recipe", RECIPE, *inputs, "--states", folder, "--output", folder / "model")
    return folder / "model"


def brute_force(place, texts, cut_bytes):
    """One forward pass for each stretch or, where that is too long, for each token."""
    tokenizer, model = AutoTokenizer.from_pretrained(place), AutoModelForCausalLM.from_pretrained(place)
    room, nats, count = model.config.max_position_embeddings - 1, 0.0, 0

    @torch.no_grad()
    def chances(ids):
        return model(torch.tensor([[tokenizer.bos_token_id, *ids]])).logits[0].double().log_softmax(-1)

    for stretch in (part for text in texts for part in stretches(text, cut_bytes)):
        ids = tokenizer(stretch, add_special_tokens=False).input_ids
        first, count = chances(ids[:room]), count + len(ids)
        for place, token in enumerate(ids):
            if place < room:
                nats -= first[place, token].item()
            else:
                end = min(len(ids), room + ((place - room) // (room // 2) + 1) * (room // 2))
                nats -= chances(ids[end - room : place])[-1, token].item()
    size = sum(len(text.encode()) for text in texts)
    return nats / math.log(2) / size, size, count


def bits(model, texts, folder, *options):
    file = write(folder / "texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    return json.loads(goodtok("bits", "--model", model, file, *options))


@pytest.mark.parametrize("cut_bytes", [46, 1000])
def test_bits_of_our_model_are_those_of_a_plain_loop(trained, tmp_path, cut_bytes):
    texts = [*TEXTS[:2], TEXTS[3][:700]]
    found = bits(trained, texts, tmp_path, "--cut-bytes", cut_bytes)
    value, *counts = brute_force(trained, texts, cut_bytes)
    assert found["bits_per_byte"] == pytest.approx(value, abs=1e-4)
    assert [found["bytes"], found["tokens"]] == counts
    assert (found["beyond_context"] > 0, found["lost"]) == (cut_bytes == 1000, 0)


def test_bits_of_distilgpt2_are_those_of_a_plain_loop(hub, tmp_path):
    name = "distilbert/distilgpt2"
    hub(name)
    found = bits(name, TEXTS, tmp_path)
    value, *counts = brute_force(name, TEXTS, 1000)
    assert found["bits_per_byte"] == pytest.approx(value, abs=1e-4)
    assert [found["bytes"], found["tokens"]] == counts and found["tokens"] > 1500


def test_a_masked_model_has_no_bits(checkpoint, tmp_path):
    with pytest.raises(InputError, match="bert model, which is no causal"):
        bits(checkpoint, TEXTS, tmp_path)


def test_a_trained_model_learns_loads_and_generates(trained):
    curve = [p["bits_per_byte"] for p in json_lines((trained / "curve.jsonl").read_text()) if "loss" not in p]
    assert curve[-1] < 0.75 * curve[0]
    tokenizer, model = AutoTokenizer.from_pretrained(trained), AutoModelForCausalLM.from_pretrained(trained)
    prompt = tokenizer("the", return_tensors="pt")
    assert prompt.input_ids[0, 0] == tokenizer.bos_token_id and tokenizer.eos_token_id not in prompt.input_ids
    made = model.generate(**prompt, min_new_tokens=5, max_new_tokens=5)[0]
    assert len(tokenizer.decode(made, skip_special_tokens=True).strip()) > len("the")


@pytest.mark.parametrize("tokens_per_pass", [8192, 100])
@pytest.mark.parametrize("family", FAMILIES)
def test_loss_and_gradients_are_the_plain_models(own, causal_tokens, device, family, tokens_per_pass):
    ours, plain = (made_up(family, len(own)).to(device) for _ in range(2))
    compute = Compute(tokens_per_pass=tokens_per_pass)
    objective = CausalLanguageModelling(ours, own, causal_tokens, Pretraining(**RECIPE), compute)
    loss, tokens = backpropagate(objective.losses(0, 3), device, mixed=False)
    ids = torch.from_numpy(objective.batch_at(0, 3)).to(device)
    (expected := plain(ids, labels=ids).loss).backward()
    assert tokens == 8 * 48 and (ids[:, 0] == own.bos).all()
    torch.testing.assert_close(loss, expected.detach(), atol=1e-4, rtol=1e-4)
    for first, second in zip(ours.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(first.grad, second.grad, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("family", ["llama", "gpt2", "phi"])
def test_an_extended_model_keeps_its_old_logits(own, family, tmp_path):
    text = write(tmp_path / "text.txt", "zebra quartz jukebox " * 20)
    new, model = extend(own, line_batches([text]), 6), made_up(family, len(own) + 3).eval()
    ids = torch.arange(5, 30)[None]
    before, table = model(ids).logits[..., : len(own)], model.get_input_embeddings().weight.clone()
    swap_vocabulary(model, own, new, "fvt")
    model.save_pretrained(tmp_path)
    loaded = AutoModelForCausalLM.from_pretrained(tmp_path)
    assert loaded(ids).logits.shape[-1] == len(own) + 6
    torch.testing.assert_close(loaded(ids).logits[..., : len(own)], before)
    pair = [own.ids[part] for part in new.merges[len(own.merges)]]
    torch.testing.assert_close(loaded.get_input_embeddings().weight[len(own)], table[pair].mean(0))


def test_a_replaced_vocabulary_takes_shared_rows_in_both_untied_layers(own):
    new, model = own.with_entries(own.entries[:300][::-1]), made_up("llama", len(own)).eval()
    before = model(torch.arange(5, 30)[None]).logits[..., :300]
    swap_vocabulary(model, own, new, "copy")
    torch.testing.assert_close(model(299 - torch.arange(5, 30)[None]).logits.flip(-1), before)
    assert model.generation_config.eos_token_id == new.eos == 299 - own.eos


def test_a_sharded_checkpoint_trains_only_its_embeddings(own, causal_tokens, tmp_path):
    (start := made_up("llama", len(own))).save_pretrained(tmp_path / "start", max_shard_size="60KB")
    assert not (tmp_path / "start/model.safetensors").exists()
    recipe = RECIPE | {"trains": "embeddings", "phases": [{"steps": 2, "length": 16}]}
    inputs = [f"--{name}={causal_tokens}" for name in ("tokens", "tokenizer", "start-tokenizer")]
    places = ["--start", tmp_path / "start", "--states", tmp_path, "--output", tmp_path / "model"]
    goodtok("pretrain", "--recipe", recipe, *inputs, *places)
    after = AutoModelForCausalLM.from_pretrained(tmp_path / "model").state_dict()
    changed = {name for name, weight in start.state_dict().items() if not weight.equal(after[name])}
    assert changed == {"model.embed_tokens.weight", "lm_head.weight"}


@pytest.mark.parametrize("family", [None, "llama", "gpt2"])
def test_compute_is_what_torch_counts(own, family, tmp_path):
    model = made_up(family, len(own)) if family else new_causal_lm(TINY, own, 48)
    model.set_attn_implementation("eager")
    model.config.save_pretrained(tmp_path)
    with FlopCounterMode(display=False) as counter:
        model(torch.ones(8, 48, dtype=int)).logits.sum().backward()
    counted = training_operations(
        Pretraining(**RECIPE), equivalent_shape(tmp_path if family else TINY), len(own)
    )
    assert sum(counted) / 60 == pytest.approx(counter.get_total_flops(), rel=0.01)


@pytest.mark.parametrize("count", [1, 2, 7, 64, 1000])
def test_each_epoch_visits_every_block_once(count):
    first, second = shuffled_places(np.arange(2 * count), count, 1, 0).reshape(2, -1)
    assert sorted(first) == sorted(second) == list(range(count))
    if count == 1000:
        orders = [np.arange(count), first, second, shuffled_places(np.arange(count), count, 2, 0)]
        assert np.abs(np.corrcoef(orders) - np.eye(4)).max() < 0.12


def test_a_batch_of_a_huge_corpus_takes_no_more_memory(own, tmp_path):
    tokens = 2 * 10**9
    with (tmp_path / "train.bin").open("wb") as file:
        file.truncate(4 * tokens)
    write(tmp_path / "index.json", json.dumps({"format": 1, "splits": {"train": {"tokens": tokens}}}))
    model = new_causal_lm(TINY, own, 48)
    tracemalloc.start()
    objective = CausalLanguageModelling(model, own, tmp_path, Pretraining(**RECIPE), Compute())
    assert objective.batch_at(0, 800_000).shape == (8, 49)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


def test_what_a_tokenizer_loses_stands_beside_its_score(families, tmp_path):
    (lossy := CausalTokenizer.of(families["wordpiece"], {})).save(tmp_path)
    new_causal_lm(TINY, lossy, 48).save_pretrained(tmp_path)
    found = bits(tmp_path, ["🙂 the a"], tmp_path)
    assert found["lost"] == pytest.approx(1 / 7) and "as unknown (such as 🙂)" in found["losses"]

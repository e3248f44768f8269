import json
import shutil
from collections import Counter

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from support import TINY, goodtok, json_lines
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from goodtok.config.recipes import Pretraining
from goodtok.corpus.shards import open_blocks, write_shards
from goodtok.errors import InputError
from goodtok.models.embeddings import swap_embeddings
from goodtok.models.loading import load_encoder, load_masked_lm
from goodtok.training.masking import NOT_CHOSEN, Masker

RECIPE = {
    "trains": "everything",
    "phases": [{"steps": 40, "length": 32, "warmup": 4}],
    "batch": 8,
    "learning_rate": 5e-3,
    "mixed_precision": True,
}


@pytest.fixture(scope="module")
def other_tokenizer(tokenizer):
    """Smaller, and with its special tokens at other ids."""
    return tokenizer.with_entries(tokenizer.entries[5:150] + tokenizer.entries[4::-1])


def test_blocks_are_the_stream_cut_up_without_its_tail(tokens, checkpoint, paragraphs):
    stream = AutoTokenizer.from_pretrained(checkpoint)(
        paragraphs.read_text(), add_special_tokens=False
    ).input_ids
    blocks = open_blocks(tokens, "train", 31)
    assert isinstance(blocks, np.memmap)
    assert blocks.ravel().tolist() == stream[: len(stream) // 31 * 31]


def test_shards_hold_ids_past_16_bits(tokenizer, tmp_path):
    large = tokenizer.with_entries([*tokenizer.entries, *(f"w{number}" for number in range(70_000))])
    (tmp_path / "text").write_text("w69999 w0\n")
    write_shards(large, {"train": tmp_path / "text"}, tmp_path)
    assert open_blocks(tmp_path, "train", 2).tolist() == [[70_199, 200]]
    with pytest.raises(InputError, match="fewer than one block"):
        open_blocks(tmp_path, "train", 3)
    (tmp_path / "train.bin").write_bytes(b"1234")
    with pytest.raises(InputError, match="damaged"):
        open_blocks(tmp_path, "train", 1)


@pytest.mark.parametrize("whole_words", [False, True])
def test_masking_rates(tokenizer, tokens, whole_words):
    blocks = np.tile(open_blocks(tokens, "train", 126), (40, 1))
    masker = Masker(tokenizer, Pretraining(**RECIPE, whole_words=whole_words))
    inputs, labels = masker.mask(blocks, np.random.default_rng(0))
    chosen = labels != NOT_CHOSEN
    assert (inputs[:, 0] == tokenizer.cls).all() and (inputs[:, -1] == tokenizer.sep).all()
    assert not chosen[:, [0, -1]].any()
    assert (np.where(chosen, labels, inputs)[:, 1:-1] == blocks).all()
    assert chosen[:, 1:-1].mean() == pytest.approx(0.15, abs=0.005)
    assert (inputs[chosen] == tokenizer.mask).mean() == pytest.approx(0.8, abs=0.01)
    assert (inputs[chosen] == labels[chosen]).mean() == pytest.approx(0.1, abs=0.01)
    continues = np.char.startswith(np.array(tokenizer.entries)[blocks[:, 1:]], "##")
    splits_a_word = (chosen[:, 2:-1] != chosen[:, 1:-2])[continues].any()
    assert splits_a_word != whole_words
    if whole_words:
        assert (chosen.sum(1) == round(0.15 * 128)).all()


def test_each_epoch_visits_every_block_once_in_a_new_order(tokenizer):
    masker, blocks = Masker(tokenizer, Pretraining(**RECIPE)), np.arange(20)[:, None].repeat(6, 1)
    batches = [masker.training_batch(blocks, 0, step) for step in range(5)]
    order = [row[1] for inputs, labels in batches for row in np.where(labels == NOT_CHOSEN, inputs, labels)]
    assert Counter(order[:20]) == Counter(order[20:]) == Counter(range(20))
    assert order[:20] != order[20:]


@pytest.mark.parametrize("extra", [0, 100])
def test_new_embeddings_follow_the_protocol(checkpoint, tokenizer, other_tokenizer, extra):
    new = other_tokenizer.with_entries([*other_tokenizer.entries, *map(str, range(100, 100 + extra))])
    before, model = load_masked_lm(checkpoint), load_masked_lm(checkpoint)
    torch.manual_seed(0)
    swap_embeddings(model, tokenizer, new)
    old_table, table = (m.bert.embeddings.word_embeddings.weight.detach() for m in (before, model))
    assert torch.equal(table[145:150], old_table[[4, 3, 2, 1, 0]])
    assert table[:145].std() == pytest.approx(model.config.initializer_range, rel=0.05)
    assert not torch.isclose(table[:145], old_table[5:150]).all(1).any()
    assert model.cls.predictions.decoder.weight is model.bert.embeddings.word_embeddings.weight
    bias = before.cls.predictions.bias.tolist()
    assert model.cls.predictions.decoder.bias.tolist() == [*bias, *[0] * 50][: len(new)]


@pytest.mark.parametrize("start", ["scratch", "checkpoint"])
def test_a_pretrained_model_learns_and_loads_in_transformers(
    checkpoint, other_tokenizer, paragraphs, tmp_path, start
):
    other_tokenizer.save(tmp_path)
    write_shards(other_tokenizer, {"train": paragraphs, "heldout": paragraphs}, tmp_path)
    if start == "scratch":
        own = ["--recipe", RECIPE, "--architecture", TINY.as_dict()]
    else:
        own = [
            "--recipe",
            RECIPE | {"trains": "embeddings", "new_embeddings": "random"},
            "--start",
            checkpoint,
        ]
    output = tmp_path / "output"
    goodtok(
        "pretrain",
        *own,
        "--tokens",
        tmp_path,
        "--tokenizer",
        tmp_path,
        "--output",
        output,
        "--states",
        tmp_path,
    )

    curve = json_lines((output / "curve.jsonl").read_text())
    assert curve[-1]["heldout_loss"] < curve[0]["heldout_loss"] - 0.5
    for loader in (AutoModel, AutoModelForMaskedLM):
        model, report = loader.from_pretrained(output, output_loading_info=True)
        assert not report["missing_keys"]
    assert AutoTokenizer.from_pretrained(output).mask_token_id == other_tokenizer.mask
    masker = Masker(other_tokenizer, Pretraining(**RECIPE))
    inputs, labels = map(torch.from_numpy, masker.heldout_batch(open_blocks(tmp_path, "heldout", 30)))
    tolerance = 0.02 if torch.cuda.is_available() else 1e-4
    assert model(inputs, labels=labels).loss.item() == pytest.approx(curve[-1]["heldout_loss"], abs=tolerance)
    if start == "checkpoint":
        before, after = (load_file(folder / "model.safetensors") for folder in (checkpoint, output))
        for name in before.keys() & after.keys():
            assert torch.equal(before[name], after[name]) == name.startswith(
                ("bert.encoder", "bert.pooler")
            ), name


def test_a_checkpoint_that_lacks_weights_is_refused(checkpoint, tmp_path):
    shutil.copy(checkpoint / "config.json", tmp_path)
    weights = load_file(checkpoint / "model.safetensors")
    del weights["bert.encoder.layer.1.output.dense.weight"]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match=r"lacks 1 weights, such as encoder\.layer\.1\.output"):
        load_encoder(tmp_path)


def test_an_old_checkpoint_loads_the_same(checkpoint, tmp_path):
    """Only pytorch_model.bin, LayerNorm's gamma and beta, and a config without model_type."""
    config = json.loads((checkpoint / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps({k: v for k, v in config.items() if k != "model_type"}))
    weights = {name: tensor + 1 for name, tensor in load_file(checkpoint / "model.safetensors").items()}
    old = {
        n.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): t
        for n, t in weights.items()
    }
    torch.save(old, tmp_path / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    loaded = load_encoder(tmp_path).state_dict()
    assert len(loaded) > 30 and all(
        torch.equal(tensor, weights[f"bert.{name}"]) for name, tensor in loaded.items()
    )

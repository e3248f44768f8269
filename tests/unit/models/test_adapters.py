import json
import shutil
import zipfile

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import ROOT, goodtok, json_lines

from goodtok.errors import InputError
from goodtok.models.adapter_files import read_adapter, save_adapter
from goodtok.models.adapters import Invertible, adapters_of, add_adapter, new_adapter
from goodtok.models.forward import encode, masked_lm_logits
from goodtok.models.loading import load_encoder, load_masked_lm
from goodtok.models.packing import pack

REFERENCE = ROOT / "tests/data/adapters"
OUTPUTS = load_file(REFERENCE / "outputs.safetensors")
OLD_SETTINGS = {"non_linearity": "gelu", "reduction_factor": 2, "invertible_adapter": None}
FINETUNING = {
    "learning_rate": 1e-2,
    "batch": 16,
    "length": 64,
    "epochs": 6,
    "task_adapter": 4,
    "keep_weights": True,
}


def language_tensors(old_names=False):
    tensors = torch.load(REFERENCE / "language/pytorch_adapter.bin")
    if not old_names:
        return tensors
    return {
        name.replace(".adapters.", ".layer_text_lang_adapters.").replace(
            "invertible_", "invertible_lang_"
        ): tensor
        for name, tensor in tensors.items()
    }


@pytest.fixture
def config():
    return load_encoder(REFERENCE / "encoder").config


def test_hidden_states_and_logits_equal_those_of_the_adapters_library(device):
    model = load_masked_lm(REFERENCE / "encoder")
    batch, everything = pack(OUTPUTS["ids"].tolist(), device), torch.arange(24, device=device)
    for name in ("language", "task"):
        assert not torch.allclose(
            encode(model.to(device).bert, batch, everything).cpu(), OUTPUTS["hidden"].flatten(0, 1), atol=0.1
        )
        add_adapter(model.bert, read_adapter(REFERENCE / name, model.config))
    hidden = encode(model.to(device).bert, batch, everything)
    torch.testing.assert_close(hidden.cpu(), OUTPUTS["hidden"].flatten(0, 1), atol=2e-5, rtol=0)
    torch.testing.assert_close(
        masked_lm_logits(model, hidden).cpu(), OUTPUTS["logits"].flatten(0, 1), atol=1e-4, rtol=1e-5
    )


def test_an_old_adapterhub_zip_has_tanh_gelu_and_its_own_invertible_activation(config, tmp_path):
    nice = {"block_type": "nice", "non_linearity": "relu", "reduction_factor": 2}
    with zipfile.ZipFile(tmp_path / "tr.zip", "w") as archive:
        archive.writestr(
            "tr/adapter_config.json", json.dumps({"config": OLD_SETTINGS | {"invertible_adapter": nice}})
        )
        with archive.open("tr/pytorch_adapter.bin", "w") as file:
            torch.save(language_tensors(old_names=True), file)
    old, new = read_adapter(tmp_path / "tr.zip", config), read_adapter(REFERENCE / "language", config)
    torch.testing.assert_close(old.state_dict(), new.state_dict())
    assert old.layers[0].adapter_down[1].approximate == "tanh" and isinstance(
        old.invertible.F[1], torch.nn.ReLU
    )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda tensors, _: tensors.popitem(), "lacks 1 adapter weights"),
        (
            lambda tensors, _: tensors.update({"bert.other.weight": torch.ones(1)}),
            "other.weight would be unused",
        ),
        (lambda tensors, _: tensors.update(language_tensors(old_names=True)), "would be unused"),
        (lambda _, settings: settings.update(inv_adapter=None), "invertible.* would be unused"),
        (lambda _, settings: settings.update(reduction_factor=4), "but must be"),
        (lambda _, settings: settings.update(original_ln_before=False), "only the Pfeiffer layout"),
    ],
)
def test_loading_fails_loudly(config, tmp_path, fault, message):
    tensors, described = (
        language_tensors(),
        json.loads((REFERENCE / "language/adapter_config.json").read_text()),
    )
    fault(tensors, described["config"])
    save_file(tensors, tmp_path / "adapter.safetensors")
    (tmp_path / "adapter_config.json").write_text(json.dumps(described))
    with pytest.raises(InputError, match=message):
        read_adapter(tmp_path, config)


def test_an_adapter_among_a_checkpoints_weights_is_not_discarded(tmp_path):
    described = {"adapters": {"tr": ["text_lang", "abc"]}, "config_map": {"abc": OLD_SETTINGS}}
    config = json.loads((REFERENCE / "encoder/config.json").read_text()) | {"adapters": described}
    (tmp_path / "config.json").write_text(json.dumps(config))
    weights = load_file(REFERENCE / "encoder/model.safetensors")
    tensors = {
        name: tensor for name, tensor in language_tensors(old_names=True).items() if "invertible" not in name
    }
    torch.save(weights | tensors, tmp_path / "pytorch_model.bin")
    (adapter,) = adapters_of(load_encoder(tmp_path))
    stored = "bert.encoder.layer.1.output.layer_text_lang_adapters.language.adapter_up.weight"
    assert torch.equal(adapter.layers[1].adapter_up.weight, tensors[stored])
    torch.save(weights, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="lacks 8 adapter weights"):
        load_encoder(tmp_path)


@pytest.fixture
def finetune(checkpoint, datasets, tmp_path):
    def run(encoder, *options, recipe=FINETUNING):
        inputs = ["--dataset", datasets / "pos", "--tokenizer", checkpoint, "--encoder", encoder]
        places = ["--output", tmp_path / "run", "--states", tmp_path]
        goodtok("finetune", "--task", "pos", "--recipe", recipe, *inputs, *options, *places)
        return tmp_path / "run"

    return run


def test_an_adapter_run_trains_and_stores_only_its_adapter_and_head(finetune, checkpoint, tmp_path, caplog):
    config = load_encoder(checkpoint).config
    plain = (finetune(checkpoint) / "curve.jsonl").read_text()
    save_adapter(new_adapter(config, 2), "language", config, tmp_path / "language")
    run = finetune(checkpoint, "--language-adapter", tmp_path / "language")
    assert (run / "curve.jsonl").read_text() != plain
    assert json_lines((run / "curve.jsonl").read_text())[-1]["dev_accuracy"] > 60
    stored = sum(t.numel() for file in run.rglob("*.safetensors") for t in load_file(file).values())
    assert stored == 2 * (2 * 32 * 8 + 8 + 32) + 17 * 33
    assert f"training {stored:,} weights" in caplog.text
    assert read_adapter(run / "weights", config).inner == 8


def test_a_new_language_adapter_trains_with_the_embeddings_and_reaches_fine_tuning(
    finetune, checkpoint, tokens, tmp_path
):
    recipe = {
        "trains": "embeddings",
        "new_embeddings": "random",
        "new_adapter": 2,
        "batch": 8,
        "learning_rate": 1e-2,
    }
    recipe["phases"] = [{"steps": 10, "length": 32}]
    inputs, encoder = (
        ["--tokens", tokens, "--tokenizer", checkpoint, "--start", checkpoint],
        tmp_path / "encoder",
    )
    goodtok("pretrain", "--recipe", recipe, *inputs, "--output", encoder, "--states", tmp_path)
    before, after = load_encoder(checkpoint), load_encoder(encoder)
    torch.testing.assert_close(after.encoder.state_dict(), before.encoder.state_dict(), atol=0, rtol=0)
    assert not (
        encoder / "adapter_config.json"
    ).exists()  # Where peft is installed, it breaks from_pretrained.
    (adapter,) = adapters_of(after)
    assert (
        adapter.inner == 16
        and adapter.invertible is None
        and adapter.layers[0].adapter_up.bias.abs().min() > 0
    )
    without = shutil.copytree(encoder, tmp_path / "without", ignore=shutil.ignore_patterns("adapter*"))
    assert (finetune(encoder) / "curve.jsonl").read_text() != (finetune(without) / "curve.jsonl").read_text()
    with pytest.raises(InputError, match="lacks the language adapter"):
        finetune(checkpoint, "--encoder-has-adapter")
    with pytest.raises(InputError, match="already has a language adapter"):
        finetune(encoder, "--language-adapter", encoder)


@pytest.mark.parametrize("activation", ["gelu", "relu"])
def test_a_language_adapter_is_kept_with_fully_tuned_weights(finetune, checkpoint, tmp_path, activation):
    config = load_encoder(checkpoint).config
    given = new_adapter(config, 2)
    given.invertible = Invertible(config.hidden_size, 4, activation.replace("gelu", "gelu_new"))
    save_adapter(given, "wiki", config, tmp_path / "wiki")
    recipe = FINETUNING | {"task_adapter": None, "epochs": 1}
    finetune(checkpoint, "--language-adapter", tmp_path / "wiki", recipe=recipe)
    (kept,) = adapters_of(load_encoder(tmp_path / "run/weights"))
    assert kept.invertible.activation == given.invertible.activation
    assert kept.state_dict().keys() == given.state_dict().keys()
    assert not torch.equal(kept.invertible.F[0].weight, given.invertible.F[0].weight)


def test_a_saved_adapter_names_its_encoders_family(config, tmp_path):
    config.model_type = "xlm-roberta"
    save_adapter(new_adapter(config, 2), "pos", config, tmp_path)
    assert json.loads((tmp_path / "adapter_config.json").read_text())["model_type"] == "xlm-roberta"

"""GGUF files, as a real llama.cpp reads them."""

import json

import gguf
import numpy as np
import pytest
import torch
from support import goodtok, write
from support.mixtures import documents
from support.small_models import FAMILIES, save_small_model
from transformers import AutoModelForCausalLM, AutoTokenizer

from goodtok.errors import InputError
from goodtok.models.auto_tokenizer import pin_tokenizer
from goodtok.models.causal import load_causal_lm, swap_vocabulary
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.extend import extend

MIXED = "It's 12345 ka  mi!\n\n\tคน๑ 🙂 <|im_end|>"


def extended_model(family, folder):
    old, model = (
        load_causal_tokenizer(save_small_model(family, folder / "old")),
        load_causal_lm(folder / "old"),
    )
    new = extend(old, [documents("thai", 60) + documents("cyrillic", 30)], 200)
    swap_vocabulary(model, old, new, "random")
    model.save_pretrained(folder / "new")
    new.save(folder / "new")
    pin_tokenizer(folder / "new")
    return folder / "new"


@pytest.mark.parametrize("family", FAMILIES)
def test_llama_cpp_gives_the_ids_and_logits_of_transformers(family, llama_cpp, tmp_path):
    folder, file = extended_model(family, tmp_path), tmp_path / "model.gguf"
    goodtok("export", folder, "--output", file)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    text = "\n".join(
        [*(own for script in ("thai", "cyrillic", "latin") for own in documents(script, 9, 5)), MIXED]
    )
    assert llama_cpp.ids(file, text) == tokenizer.encode(text)
    prompt = " ".join(documents("thai", 1, 7, words=12) + documents("latin", 1, 7, words=12))
    options = ("--save-logits", "--logits-output-dir", tmp_path, "-p", prompt, "-t", 1, "-fa", "off")
    llama_cpp.printed("llama-debug", "-m", file, *options)
    expected = AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([tokenizer.encode(prompt)])).logits[
        0, -1
    ]
    found = np.fromfile(tmp_path / "llamacpp-model.bin", np.float32)
    np.testing.assert_allclose(found, expected.detach(), atol=0.02 * float(expected.detach().std()))


def test_the_file_names_the_parents_pre_tokenizer_with_its_template_and_stop(tmp_path):
    folder, file = extended_model("qwen2", tmp_path), tmp_path / "model.GGUF"
    goodtok("export", folder, "--output", file)
    fields = {
        name.rpartition(".")[2]: field.contents() for name, field in gguf.GGUFReader(file).fields.items()
    }
    tokenizer = AutoTokenizer.from_pretrained(folder)
    assert (fields["pre"], fields["chat_template"]) == ("qwen2", tokenizer.chat_template)
    assert fields["tokens"][fields["eos_token_id"]] == "<|im_end|>"


def test_what_llama_cpp_would_get_wrong_is_refused(tmp_path):
    folder, file = save_small_model("qwen2", tmp_path / "model"), tmp_path / "model.gguf"
    write(folder / "tokenizer.json", (folder / "tokenizer.json").read_text().replace("|'ll", ""))
    with pytest.raises(InputError, match="--pre-tokenizer NAME"):
        goodtok("export", folder, "--output", file)
    assert not file.exists()
    goodtok("export", folder, "--output", taken := tmp_path / "named.gguf", "--pre-tokenizer", "qwen2")
    with pytest.raises(InputError, match="choose another name"):
        goodtok("export", folder, "--output", taken, "--pre-tokenizer", "qwen2")
    config = json.loads((folder / "config.json").read_text())
    for change, message in (
        ({"model_type": "olmo2"}, "this is a olmo2 model"),
        ({"rope_parameters": {"rope_type": "yarn", "factor": 2.0, "rope_theta": 1e4}}, "kind yarn"),
    ):
        write(folder / "config.json", json.dumps(config | change))
        with pytest.raises(InputError, match=message):
            goodtok("export", folder, "--output", file)

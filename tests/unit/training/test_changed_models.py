"""A model whose tokenizer is extended, pruned or replaced keeps all else, as plain transformers sees it."""

import json
import shutil

import pytest
import torch
import transformers
from support import goodtok, write
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from goodtok.artifacts import model_export
from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.cuts import exact_losses
from goodtok.corpus.shards import write_shards
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches
from goodtok.models.causal import check_fit, swap_vocabulary
from goodtok.models.embeddings import swap_embeddings
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
from goodtok.tokenizer.extend import extend
from goodtok.tokenizer.pipeline import Pipeline
from goodtok.tokenizer.prune import prune
from goodtok.tokenizer.transfer import sources_of
from goodtok.training.loop import Training
from goodtok.training.objectives.causal import CausalLanguageModelling

# The weights stay as they start.
RECIPE = {
    **{"objective": "causal", "trains": "everything", "new_embeddings": "fvt", "batch": 2},
    **{"learning_rate": 1e-9, "mixed_precision": False, "phases": [{"steps": 2, "length": 16}]},
}
SIZES = {
    **{"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2},
    **{"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 8},
}
PER_LAYER = {"vocab_size_per_layer_input": 300, "hidden_size_per_layer_input": 4, "global_head_dim": 8}
TEMPLATE = (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + eos_token }}{% endfor %}"
    "<|im_start|>assistant\n<think>"
)
CHAT = [{"role": "user", "content": "1"}]
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|stop|>", "<image>", "<|fim|>", "<|reserved_7|>"]


def chat_tokenizer():
    """Laid out as Qwen's is."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=300, initial_alphabet=alphabet, show_progress=False)
    bpe.train_from_iterator(
        [*["user", "assistant"] * 3, "the river of the town and its quizzical jukebox"], trainer
    )
    bpe.add_special_tokens(SPECIAL)
    bpe.add_tokens(["<think>"])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe,
        eos_token="<|im_end|>",
        pad_token="<|endoftext|>",
        image_token="<image>",
        extra_special_tokens=["<|fim|>"],
        chat_template={"default": TEMPLATE, "terse": "{{ messages[0].content }}<|stop|>"},
        padding_side="left",
        model_max_length=77,
    )


def made_up(family, entries, **config):
    torch.manual_seed(0)
    ids = dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id"))
    sizes = SIZES | ids | {"vocab_size": entries} | config
    return AutoModelForCausalLM.from_config(transformers.AutoConfig.for_model(family, **sizes)).eval()


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("chat"), chat_tokenizer()
    tokenizer.save_pretrained(folder)
    ids = tokenizer.get_vocab()
    named = {"eos_token_id": ids["<|im_end|>"], "pad_token_id": ids["<|endoftext|>"]}
    model = made_up("llama", len(ids) + 5, image_token_id=ids["<image>"], **named)
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    model.save_pretrained(folder)
    generation = named | {
        "eos_token_id": [ids["<|im_end|>"], ids["<|stop|>"]],
        "suppress_tokens": [ids["<|fim|>"], ids["q"]],
        "bad_words_ids": [tokenizer.encode(" the quizzical town")],
        "temperature": 0.3,  # Without sampling, which transformers loads but does not save.
    }
    write(folder / "generation_config.json", json.dumps(generation))
    return folder


@pytest.fixture(scope="module")
def old(base):
    return load_causal_tokenizer(base)


@pytest.fixture(scope="module")
def own(causal_tokens):
    return load_causal_tokenizer(causal_tokens)


def adapted(start, tokenizer, text, folder, start_tokenizer=None):
    tokenizer.save(folder)
    write_shards(load_causal_tokenizer(folder), {"train": text, "heldout": text}, folder)
    inputs = ["--tokens", folder, "--tokenizer", folder, "--start", start, "--states", folder]
    inputs += ["--start-tokenizer", start_tokenizer or start]
    goodtok("pretrain", "--recipe", RECIPE, *inputs, "--output", folder / "model")
    goodtok("export", folder / "model", "--output", folder / "export")
    return folder / "export"


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return write(tmp_path_factory.mktemp("text") / "text.txt", "the kato mira of nelu, sape 1234 town\n" * 9)


def assert_is_the_same_chat_model(base, folder):
    before, after = map(AutoTokenizer.from_pretrained, (base, folder))
    for key in ("chat_template", "padding_side", "model_max_length", "eos_token", "pad_token", "image_token"):
        assert getattr(after, key) == getattr(before, key)
    assert after.extra_special_tokens == ["<|fim|>"]
    first, second = map(AutoModelForCausalLM.from_pretrained, (base, folder))
    assert second.config.vocab_size == len(after)
    names, generation = after.convert_ids_to_tokens, second.generation_config
    assert names(generation.eos_token_id) == ["<|im_end|>", "<|stop|>"]
    assert names(generation.suppress_tokens) == ["<|fim|>", "q"] and generation.temperature == 0.3
    assert names([generation.pad_token_id, second.config.image_token_id]) == ["<|endoftext|>", "<image>"]
    assert after.decode(generation.bad_words_ids[0]) == " the quizzical town"
    controls = "".join(SPECIAL[:-1]) + "<think>"
    old_ids, new_ids = (one.encode(controls, add_special_tokens=False) for one in (before, after))
    torch.testing.assert_close(
        second(torch.tensor([new_ids])).logits[..., new_ids],
        first(torch.tensor([old_ids])).logits[..., old_ids],
    )
    return before, after


@pytest.mark.parametrize(
    "change",
    [
        lambda old, text: extend(old, line_batches([text]), 8),
        lambda old, text: prune(old, line_batches([text])),
    ],
    ids=["extend", "prune"],
)
def test_a_chat_model_keeps_its_template_its_tokens_and_their_cut(base, old, text, change, tmp_path):
    new = change(old, text)
    assert len(new) != len(old)
    before, after = assert_is_the_same_chat_model(base, adapted(base, new, text, tmp_path))
    assert after.special_tokens_map == before.special_tokens_map
    cuts = [one.convert_ids_to_tokens(one.apply_chat_template(CHAT)["input_ids"]) for one in (before, after)]
    assert cuts[0] == cuts[1] and "assistant" in cuts[1]


def test_a_replaced_tokenizer_inherits_all_that_a_chat_needs(base, own, causal_tokens, text, tmp_path):
    assert_is_the_same_chat_model(base, adapted(base, own, text, tmp_path / "child"))
    grandchild = adapted(
        tmp_path / "child/model", extend(own, line_batches([text]), 4), text, tmp_path, causal_tokens
    )
    assert_is_the_same_chat_model(base, grandchild)


def test_without_a_template_the_new_bounds_take_the_place_of_the_old(old, own):
    plain = CausalTokenizer(old.spec, {"bos_token": "<|endoftext|>", "eos_token": "<|endoftext|>"})
    model = made_up(
        "llama", len(plain), bos_token_id=plain.bos, eos_token_id=[plain.eos, plain.ids["<|stop|>"]]
    )
    new, rows = own.succeeding(plain), model.get_input_embeddings().weight.clone()
    swap_vocabulary(model, plain, new, "random")
    assert new.entries[: len(own)] == own.entries and not {"<|endoftext|>", "<|reserved_7|>"} & new.ids.keys()
    assert (new.settings["bos_token"], new.settings["eos_token"]) == ("<s>", "</s>")
    assert model.generation_config.eos_token_id == [new.ids["</s>"], new.ids["<|stop|>"]]
    assert model.config.bos_token_id == new.ids["<s>"]
    for name, source in {"<s>": "<|endoftext|>", "</s>": "<|endoftext|>", "<|stop|>": "<|stop|>"}.items():
        assert model.get_input_embeddings().weight[new.ids[name]].equal(rows[plain.ids[source]])


@pytest.mark.parametrize(
    ("stated", "bounds"),
    [
        ({"eos_token": "<|im_end|>"}, ["<|endoftext|>"] * 2),
        (
            {"bos_token": "<|im_start|>", "eos_token": "<|im_end|>", "chat_template": TEMPLATE},
            ["<|endoftext|>"] * 2,
        ),
        (
            {"bos_token": "<|fim|>", "eos_token": "<|im_end|>", "chat_template": TEMPLATE},
            ["<|fim|>", "<|endoftext|>"],
        ),
        # As version 0.1 saved a chat model's tokenizer, and trained with it.
        ({"bos_token": "<|im_end|>", "eos_token": "<|im_end|>"}, ["<|im_end|>"] * 2),
    ],
)
def test_documents_end_with_the_end_of_a_text_and_not_of_a_turn(base, stated, bounds, tmp_path):
    shutil.copy(base / "tokenizer.json", tmp_path)
    write(tmp_path / "tokenizer_config.json", json.dumps(stated))
    load_causal_tokenizer(tmp_path).save(tmp_path / "saved")
    for tokenizer in map(load_causal_tokenizer, (tmp_path, tmp_path / "saved")):
        assert [tokenizer.entries[piece] for piece in (tokenizer.bos, tokenizer.eos)] == bounds
    assert AutoTokenizer.from_pretrained(tmp_path / "saved").eos_token == "<|im_end|>"


@pytest.mark.parametrize("family", ["GPT2", "GPTNeoX", "Qwen2"])
def test_what_a_class_assumes_is_written_down(family, tmp_path):
    (plain := chat_tokenizer()).add_tokens(["<|padding|>"], special_tokens=True)
    plain.backend_tokenizer.save(str(tmp_path / "tokenizer.json"))
    bounds = dict.fromkeys(("bos_token", "eos_token"), "<|endoftext|>")
    write(tmp_path / "tokenizer_config.json", json.dumps(bounds | {"tokenizer_class": f"{family}Tokenizer"}))
    load_causal_tokenizer(tmp_path).save(tmp_path / "saved")
    before, after = map(AutoTokenizer.from_pretrained, (tmp_path, tmp_path / "saved"))
    assert after.special_tokens_map == before.special_tokens_map != bounds


def test_qwen2_gets_the_ids_of_its_new_tokenizer(base, own, text, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    made_up("qwen2", 320).save_pretrained(tmp_path / "start")
    folder = adapted(tmp_path / "start", own, text, tmp_path, base)
    sample = "the 1234 rivers'  town\n"
    expected = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(sample).ids
    assert transformers.Qwen2Tokenizer.from_pretrained(folder).encode(sample) != expected
    for options in ({}, {"trust_remote_code": True}):
        assert AutoTokenizer.from_pretrained(folder, **options).encode(sample) == expected


@pytest.mark.parametrize(
    ("family", "config", "tables"),
    [
        ("gemma4_text", PER_LAYER, ["model.embed_tokens.weight", "model.embed_tokens_per_layer.weight"]),
        ("phi", {}, ["model.embed_tokens.weight", "lm_head.weight", "lm_head.bias"]),
    ],
)
def test_every_table_follows_the_entries(old, family, config, tables, tmp_path):
    model = made_up(family, len(old), **config | {key: len(old) for key in config if "vocab" in key})
    before = {name: model.get_parameter(name).detach().normal_().clone() for name in tables}
    swap_vocabulary(model, old, old.with_entries(old.entries[::-1]), "copy")
    model.save_pretrained(tmp_path)
    for name, table in before.items():
        assert AutoModelForCausalLM.from_pretrained(tmp_path).get_parameter(name).equal(table.flip(0))


def test_an_untied_masked_model_keeps_both_of_its_tables(tokenizer):
    sizes = {key: value for key, value in SIZES.items() if key not in ("head_dim", "num_key_value_heads")}
    config = transformers.BertConfig(vocab_size=len(tokenizer), tie_word_embeddings=False, **sizes)
    model, ids = transformers.BertForMaskedLM(config).eval(), torch.arange(5, 20)[None]
    before = model(ids).logits
    swap_embeddings(model, tokenizer, tokenizer.with_entries(tokenizer.entries[::-1]), "copy")
    torch.testing.assert_close(model(len(tokenizer) - 1 - ids).logits.flip(-1), before)


def test_a_special_token_may_lie_beyond_the_table(old, text):
    short = old.with_entries(old.entries[:-1])
    model = made_up("gemma3_text", len(short) - 1)
    check_fit(model, short)
    with pytest.raises(InputError, match="the model only"):
        check_fit(model, old)
    ids = torch.arange(9)[None]
    before = model(ids).logits
    swap_vocabulary(model, short, extend(short, line_batches([text]), 5), "fvt")
    assert model(ids).logits.shape[-1] == len(short) + 5
    torch.testing.assert_close(model(ids).logits[..., : len(short) - 1], before)


def test_entries_match_by_their_bytes_and_their_kind(old):
    entries = ["<unk>", "<0x0A>", "<0x20>", "<0x61>", "\n", "▁", "a", "<0x62>", "▁a", " a"]
    model = {"type": "BPE", "vocab": {entry: n for n, entry in enumerate(entries)}, "merges": []}
    gemma = Pipeline({"model": model | {"unk_token": "<unk>", "byte_fallback": True}}, {})
    turned = sources_of(gemma.with_entries(entries[::-1]), gemma, average=False)
    assert turned == [[piece] for piece in range(len(entries))][::-1]
    from_gemma = sources_of(old, gemma, average=False)
    assert [from_gemma[old.ids[entry]] for entry in "ĊĠab"] == [[4], [5], [6], [7]]


def test_an_added_token_stands_for_its_own_letters(tmp_path):
    (plain := chat_tokenizer()).add_tokens(["đem", "café", "a▁b"])
    plain.save_pretrained(tmp_path)
    tokenizer, sample = load_causal_tokenizer(tmp_path), "tôi đem café a▁b về"
    assert tokenizer.decode(plain.encode(sample)) == sample
    assert exact_losses(tokenizer, [sample])[0] == 0


def seeing_model(entries):
    vision = {key: SIZES[key] for key in ("hidden_size", "intermediate_size", "num_attention_heads")}
    vision |= {"num_hidden_layers": 1, "image_size": 8, "patch_size": 4}
    config = transformers.Gemma3Config(
        text_config=SIZES | {"vocab_size": entries}, vision_config=vision, mm_tokens_per_image=4
    )
    return AutoModelForCausalLM.from_config(config)


def test_exactly_the_weights_that_text_reaches_are_trained(own, causal_tokens):
    model, plain = seeing_model(len(own)), seeing_model(len(own))
    objective = CausalLanguageModelling(model, own, causal_tokens, Pretraining(**RECIPE), Compute())
    plain(torch.arange(9)[None]).logits.sum().backward()
    reached = {name for name, weight in plain.named_parameters() if weight.grad is not None}
    assert objective.trained_weights().keys() == reached and not any("vision" in name for name in reached)


def test_a_checkpoint_with_other_trained_weights_and_fewer_rows_resumes(own, causal_tokens, tmp_path):
    def training(entries):
        recipe = Pretraining(**RECIPE)
        objective = CausalLanguageModelling(seeing_model(entries), own, causal_tokens, recipe, Compute())
        if entries == len(own):
            objective.model.requires_grad_(True)
        return Training(objective, recipe, 1, torch.device("cpu"))

    first, second = training(len(own)), training(len(own) + 2)
    first.run(tmp_path / "checkpoint.pt", 0)
    second.run(tmp_path / "checkpoint.pt", 0)
    for name, weight in second.learner.trained_weights().items():
        saved = first.learner.trained_weights()[name]
        assert weight[: len(saved)].equal(saved)
        moments = first.optimizer.state[saved]["exp_avg"], second.optimizer.state[weight]["exp_avg"]
        assert moments[1][: len(saved)].equal(moments[0]) and moments[1].shape == weight.shape


@pytest.fixture(scope="module")
def exported(base, old, text, tmp_path_factory):
    return adapted(base, old, text, tmp_path_factory.mktemp("kept"))


def test_a_kept_tokenizer_leaves_the_generation_config_as_it_is(base, exported):
    assert (
        GenerationConfig.from_pretrained(exported).to_dict()
        == GenerationConfig.from_pretrained(base).to_dict()
    )


def changed_json(name, **changes):
    return lambda draft: write(draft / name, json.dumps(json.loads((draft / name).read_text()) | changes))


def interrupt(_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (changed_json("tokenizer.json", normalizer={"type": "Lowercase"}), InputError, "AutoTokenizer cuts"),
        (changed_json("config.json", rms_norm_eps=1.0), InputError, "gives other logits"),
        (changed_json("config.json", num_hidden_layers=3), InputError, "finds no weight"),
        (interrupt, KeyboardInterrupt, None),
    ],
)
def test_a_faulty_export_leaves_the_old_one(exported, fault, error, message, monkeypatch):
    before = {file.name: file.read_bytes() for file in exported.iterdir()}
    monkeypatch.setattr("goodtok.training.objectives.causal.pin_tokenizer", fault)
    with pytest.raises(error, match=message):
        model_export.export_model(model_export.TrainedFolder(exported.parent / "model"), exported, {})
    assert {file.name: file.read_bytes() for file in exported.iterdir()} == before

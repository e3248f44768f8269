"""A model's own chats, against its plain generation, one at a time."""

import numpy as np
import pytest
import torch
from support.mixtures import documents, write_source
from support.small_models import save_small_model
from transformers import AutoModelForCausalLM, AutoTokenizer

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.shards import write_shards
from goodtok.errors import InputError
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.extend import extend
from goodtok.training.generation import continued
from goodtok.training.jobs import PretrainingJob
from goodtok.training.objectives.adapting import Adapting
from goodtok.training.own_chats import Replay, write_chats
from goodtok.training.prompts import CHAT_PASSES
from goodtok.training.team import ALONE

RECIPE = Pretraining.parse(
    {
        "objective": "causal",
        "trains": "lora",
        "new_embeddings": "fvt",
        "new_rows_first": 0.2,
        "own_chats": 0.25,
    }
    | {"batch": 2, "learning_rate": 1e-2, "phases": [{"steps": 20, "length": 96}]}
)


@pytest.fixture
def base(tmp_path):
    return save_small_model("llama", tmp_path / "base")


@pytest.mark.parametrize("family", ["llama", "gemma3_text", "gpt2"])
def test_prompts_of_any_length_go_on_as_each_would_alone(family, tmp_path, device):
    model = AutoModelForCausalLM.from_pretrained(save_small_model(family, tmp_path)).to(device)
    for weight in model.parameters():
        weight.data *= 8  # So that it does not just repeat its last token.
    random, ends = np.random.default_rng(0), list(range(0, 400, 12))
    prompts = [random.integers(1, 300, size).tolist() for size in random.integers(2, 20, 24)]
    found = continued(model, prompts, 8, ends)
    for ids, own in zip(prompts, found, strict=True):
        written = []
        while len(written) < 8 and not {*written} & {*ends}:
            written.append(int(model(torch.tensor([ids + written], device=device)).logits[0, -1].argmax()))
        assert own == ((written[:-1], True) if written[-1] in ends else (written, False))
    assert {ended for _, ended in found} == {True, False}


@pytest.mark.parametrize("ends", [True, False])
def test_only_an_answer_that_ended_gets_the_end_of_a_turn(base, ends):
    model, tokenizer = AutoModelForCausalLM.from_pretrained(base), load_causal_tokenizer(base)
    model.generation_config.eos_token_id = list(range(len(tokenizer))) if ends else None
    chats = list(write_chats(model, tokenizer, RECIPE))
    assert len(chats) > 20 and all(chat.startswith("<|im_start|>user\n") for chat in chats)
    assert {"<|im_start|>assistant\n<|im_end|>" in chat for chat in chats} == {ends}


def test_chats_take_their_share_of_the_later_phase_and_the_same_after_a_restart(base, tmp_path):
    text = write_source(tmp_path / "text.jsonl", texts := documents("thai", 60))
    (new := extend(load_causal_tokenizer(base), [texts], 60)).save(tokens := tmp_path / "tokens")
    write_shards(new, {"train": text, "heldout": text}, tokens)

    def rows(recipe, phase):
        job = PretrainingJob(recipe, tokens, tokens, start=base, start_tokenizer=base)
        learner = Adapting.for_job(job, Compute(), torch.device("cpu"), ALONE)
        return np.concatenate([learner.batch_at(phase, step) for step in range(16)])

    plain, mixed = RECIPE.model_copy(update={"own_chats": None}), rows(RECIPE, 1)
    changed = mixed[(mixed != rows(plain, 1)).any(1)]
    assert len(changed) == 8 and len(np.unique(changed, axis=0)) > 4
    assert all(
        text.startswith("<|im_start|>user\n")
        for text in AutoTokenizer.from_pretrained(tokens).decode(changed)
    )
    assert (mixed == rows(RECIPE, 1)).all() and (rows(RECIPE, 0) == rows(plain, 0)).all()


def test_a_few_chats_are_not_replayed_over_and_over(base):
    tokenizer, long = load_causal_tokenizer(base), RECIPE.scaled(100)
    replay = Replay(["<|im_start|>" * 96] * 3, tokenizer, long)
    batches = [replay.mixed_into(np.full((2, 97), -1), step) for step in range(long.phases[0].steps + 1)]
    assert (np.concatenate(batches) >= 0).all(1).sum() == 3 * CHAT_PASSES


def test_a_model_without_a_chat_template_is_refused(base):
    (base / "chat_template.jinja").unlink()
    with pytest.raises(InputError, match="has a chat template"):
        list(write_chats(AutoModelForCausalLM.from_pretrained(base), load_causal_tokenizer(base), RECIPE))

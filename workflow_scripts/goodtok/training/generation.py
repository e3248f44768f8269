"""A causal model as a writer: its speed, its answers in a chat, and samples of its own text."""

import time
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import GenerationConfig, PreTrainedModel, PreTrainedTokenizerFast

from goodtok.corpus.mixture import read_heldout
from goodtok.models.causal import context_of, stop_ids
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.training.device import describe, precision, seed_torch
from goodtok.training.prompts import ANSWER_TOKENS, GENERATION_FORMAT, PROMPTS, SAMPLE_TOKENS, SAMPLES_AT_ONCE
from goodtok.training.streams import Stream

TIMED_ROUNDS, TIMED_TOKENS = 3, 24


def chat_tokenizer(tokenizer: CausalTokenizer) -> PreTrainedTokenizerFast:
    with TemporaryDirectory() as scratch:
        tokenizer.save(Path(scratch))
        return PreTrainedTokenizerFast.from_pretrained(scratch)


def ids_of_no_text(model: PreTrainedModel, tokenizer: CausalTokenizer) -> list[int]:
    """Special tokens, and the spare rows of its table."""
    rows = range(model.get_output_embeddings().out_features)
    return [n for n in rows if n >= len(tokenizer) or tokenizer.kind(tokenizer.entries[n]) == "special"]


def try_out(model: PreTrainedModel, tokenizer: CausalTokenizer, heldout: Path) -> dict[str, Any]:
    sources = {
        own.label: {
            "characters": sum(map(len, own.documents)),
            "tokens": sum(map(len, tokenizer.encode_written(own.documents))),
        }
        for own in read_heldout(heldout)
    }
    chat = chat_tokenizer(tokenizer)
    return {
        "format": GENERATION_FORMAT,
        "device": describe(model.device),
        "tokens_per_second": tokens_per_second(model, tokenizer.bos),
        "sources": sources,
        "answers": [_answer(model, chat, prompt) for prompt in PROMPTS] if chat.chat_template else [],
    }


@torch.no_grad()
def tokens_per_second(
    model: PreTrainedModel, bos: int, rounds: int = TIMED_ROUNDS, count: int = TIMED_TOKENS
) -> float:
    """Of one text at a time. The first round sets things up, and the best of the rest is least disturbed."""
    count, laps = int(min(count, context_of(model) - 1)), []
    ids = torch.tensor([[bos]], device=model.device)
    settings = _settings(min_new_tokens=count, max_new_tokens=count, pad_token_id=bos)
    for _ in range(1 + rounds):
        started = time.perf_counter()
        model.generate(ids, attention_mask=torch.ones_like(ids), **settings).tolist()
        laps.append(time.perf_counter() - started)
    return count / min(laps[1:])


def _settings(**own: Any) -> dict[str, Any]:
    """Greedy, whatever the model's own config prefers, which still names its stop tokens."""
    return {"do_sample": False, "num_beams": 1, "max_length": None} | own


@torch.no_grad()
def continued(
    model: PreTrainedModel, prompts: list[list[int]], most: int, ends: list[int], **settings: Any
) -> list[tuple[list[int], bool]]:
    """For each prompt, the ids up to one of `ends`, and whether one came."""
    width = max(map(len, prompts), default=0)
    if not width or (room := int(min(most, context_of(model) - width))) < 1:
        return [([], False)] * len(prompts)
    padded = torch.tensor([[-1] * (width - len(ids)) + ids for ids in prompts], device=model.device)
    settings = _settings(max_new_tokens=room, eos_token_id=ends or None, pad_token_id=0, **settings)
    rows = model.generate(padded.clamp(min=0), attention_mask=(padded >= 0).long(), **settings)[:, width:]
    kept = [list(takewhile(lambda number: number not in ends, row)) for row in rows.tolist()]
    return [(ids, len(ids) < rows.shape[1]) for ids in kept]


def _answer(model: PreTrainedModel, chat: PreTrainedTokenizerFast, prompt: str) -> dict[str, Any]:
    turns = [{"role": "user", "content": prompt}]
    ids = chat.apply_chat_template(turns, add_generation_prompt=True, return_dict=True).input_ids
    ((written, stopped),) = continued(model, [ids], ANSWER_TOKENS, stop_ids(model))
    return {"prompt": prompt, "answer": chat.decode(written), "stopped": stopped}


@torch.no_grad()
def own_outputs(model: PreTrainedModel, tokenizer: CausalTokenizer, rounds: int) -> Iterator[str]:
    """Openings of documents, drawn from its whole distribution. Another model's loss on them is its drift."""
    model.generation_config = GenerationConfig()
    ids = torch.full((SAMPLES_AT_ONCE, 1), tokenizer.bos, device=model.device)
    no_text = ids_of_no_text(model, tokenizer)
    count = int(min(SAMPLE_TOKENS, context_of(model) - 1))
    settings = _settings(do_sample=True, top_k=0, max_new_tokens=count, suppress_tokens=no_text)
    for number in range(rounds):
        seed_torch(0, Stream.OWN_OUTPUTS, number + 1)
        with precision(model.device, "everywhere"):
            written = model.generate(ids, attention_mask=torch.ones_like(ids), **settings)
        for row in written[:, 1:].tolist():
            # The last token may end within a character.
            signs = (sign for sign in tokenizer.decode(row) if sign != "\ufffd")
            if (text := "".join(sign for sign in signs if sign.isprintable() or sign in "\n\t")).strip():
                yield text

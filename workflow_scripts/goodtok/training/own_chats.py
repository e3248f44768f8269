"""Chats that a model writes before it is adapted. On documents alone, it would unlearn to end its answers."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from goodtok.config.recipes import Pretraining
from goodtok.errors import InputError
from goodtok.models.causal import stop_ids
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.training.device import precision, seed_torch
from goodtok.training.generation import chat_tokenizer, continued, ids_of_no_text
from goodtok.training.prompts import (
    CHAT_PASSES,
    CHAT_TOKENS_AT_ONCE,
    QUESTION_TOKENS,
    SAMPLES_AT_ONCE,
    chat_rounds,
)
from goodtok.training.streams import Stream

log = logging.getLogger(__name__)

# It shows where a template puts the user's words.
MARK = "goodtokquestion"


def write_chats(model: PreTrainedModel, tokenizer: CausalTokenizer, recipe: Pretraining) -> Iterator[str]:
    """It samples the user's turn too, and answers greedily.

    An answer that does not end fills its block. Without those, refusals would be far too many.
    """
    assert recipe.own_chats
    chat, no_text, stops = chat_tokenizer(tokenizer), ids_of_no_text(model, tokenizer), stop_ids(model)
    if not chat.chat_template:
        raise InputError("own_chats is for a model that has a chat template")
    ids_of = partial(chat.encode, add_special_tokens=False)
    opening = ids_of(_rendered(chat, MARK).partition(MARK)[0])
    openings = [opening] * min(SAMPLES_AT_ONCE, max(1, CHAT_TOKENS_AT_ONCE // recipe.longest))
    for number in range(chat_rounds(recipe.own_chats * recipe.amount)):
        seed_torch(0, Stream.QUESTIONS, number + 1)
        with precision(model.device, recipe.mixed_precision):
            written = continued(model, openings, QUESTION_TOKENS, no_text, do_sample=True, top_k=0)
            questions = [*filter(None, dict.fromkeys(tokenizer.decode(ids).strip() for ids, _ in written))]
            asked = [ids_of(_rendered(chat, question)) for question in questions]
            answers = continued(model, asked, recipe.longest + 1 - len(opening), stops)
        for question, (ids, ended) in zip(questions, answers, strict=True):
            answer = str(chat.decode(ids))
            yield _rendered(chat, question, answer) if ended else _rendered(chat, question) + answer


class Replay:
    def __init__(self, chats: list[str], tokenizer: CausalTokenizer, recipe: Pretraining) -> None:
        ids_of = partial(chat_tokenizer(tokenizer).encode, add_special_tokens=False)
        self.chats, self.seed = list(map(ids_of, chats)), recipe.seed
        self.share = min(recipe.own_chats or 0, CHAT_PASSES * sum(map(len, self.chats)) / recipe.amount)
        log.info("%d of the model's own chats make up %.1f%% of the blocks", len(chats), 100 * self.share)

    def mixed_into(self, batch: np.ndarray, step: int) -> np.ndarray:
        """At even distances, a row gives way to chats that are laid end to end."""
        for place, row in enumerate(batch, step * len(batch)):
            if int((place + 1) * self.share) > int(place * self.share):
                order = np.random.default_rng([self.seed, Stream.CHATS, place]).permutation(len(self.chats))
                row[:] = np.resize(np.concatenate([self.chats[number] for number in order]), len(row))
        return batch


def _rendered(chat: PreTrainedTokenizerFast, *texts: str) -> str:
    """A question with its answer, or up to where that would begin."""
    turns = [
        {"role": role, "content": text} for role, text in zip(("user", "assistant"), texts, strict=False)
    ]
    return str(chat.apply_chat_template(turns, tokenize=False, add_generation_prompt=len(turns) == 1))

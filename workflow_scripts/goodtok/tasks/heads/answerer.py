"""Linear start and end logits on each window. An answer is an exact slice of its context."""

import logging
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Finetuning
from goodtok.models.layers import normal_linear
from goodtok.models.packing import to_device
from goodtok.tasks.heads.base import Head
from goodtok.tasks.heads.windows import Candidate, Window, best_candidate, best_within, question_windows
from goodtok.tasks.records import Answer, Question
from goodtok.tokenizer.base import Tokenizer

log = logging.getLogger(__name__)


class Answerer(Head[Window]):
    def __init__(self, width: int, examples: Sequence[Question], recipe: Finetuning) -> None:
        super().__init__(["start", "end"], recipe)
        self.edges = normal_linear(width, 2)

    def items(self, examples: Sequence[Question], tokenizer: Tokenizer) -> list[Window]:
        return list(question_windows(examples, tokenizer, self.recipe))

    def trainable(self, items: list[Window]) -> list[Window]:
        if lost := list(dict.fromkeys(item.example.id for item in items if item.target is None)):
            log.warning(
                "not training on %d questions whose answer is not at its offset: %s", len(lost), lost[:20]
            )
        return [item for item in items if item.target is not None]

    def logits(self, bert: PreTrainedModel, items: Sequence[Window]) -> Tensor:
        """[windows, positions, 2]. Positions past a window's end score -inf."""
        flat = self.edges(self.read(bert, items, [range(item.tokens) for item in items]))
        by_window = list(flat.split([item.tokens for item in items]))
        return nn.utils.rnn.pad_sequence(by_window, batch_first=True, padding_value=-torch.inf)

    def loss(self, bert: PreTrainedModel, items: Sequence[Window]) -> Tensor:
        targets = to_device(np.array([item.target for item in items]), self.device)
        return nn.functional.cross_entropy(self.logits(bert, items), targets)

    def predict(self, bert: PreTrainedModel, items: Sequence[Window]) -> list[Candidate | None]:
        logits = self.logits(bert, items).float().cpu().numpy()
        return [self.decode(item, own[: item.tokens]) for item, own in zip(items, logits, strict=True)]

    def decode(self, window: Window, logits: np.ndarray) -> Candidate | None:
        if self.recipe.answer_characters:
            return best_within(window, logits, self.recipe.answer_characters)
        return best_candidate(window, logits, self.recipe.answer_length)

    def assemble(self, items: Sequence[Window], outputs: list[Any]) -> list[Question]:
        """The best candidate of a question's windows, or an empty answer if there is none."""
        predictions = []
        for _, group in groupby(zip(items, outputs, strict=True), key=lambda pair: pair[0].example.id):
            windows, candidates = zip(*group, strict=True)
            _, start, end = max(filter(None, candidates), key=lambda found: found.score, default=(0, 0, 0))
            question = windows[0].example
            answer = Answer(text=question.context[start:end], start=start)
            predictions.append(question.model_copy(update={"answers": [answer]}))
        return predictions

"""A linear layer on the pooler's output."""

from collections.abc import Sequence

from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Finetuning
from goodtok.models.forward import pool
from goodtok.models.layers import normal_linear
from goodtok.models.packing import to_device
from goodtok.tasks.heads.base import Head, Item
from goodtok.tasks.records import LabelledText
from goodtok.tokenizer.base import Tokenizer


class Classifier(Head[Item]):
    def __init__(self, width: int, examples: Sequence[LabelledText], recipe: Finetuning) -> None:
        super().__init__(sorted({example.label for example in examples}), recipe)
        self.classifier = normal_linear(width, len(self.labels))

    def items(self, examples: Sequence[LabelledText], tokenizer: Tokenizer) -> list[Item]:
        """A long text loses its end, as in the paper."""
        texts = tokenizer.encode(example.text for example in examples)
        return [
            Item(example, [[tokenizer.cls, *pieces[: self.recipe.length - 2], tokenizer.sep]])
            for example, pieces in zip(examples, texts, strict=True)
        ]

    def logits(self, bert: PreTrainedModel, items: Sequence[Item]) -> Tensor:
        return self.classifier(self.dropout(pool(bert, self.read(bert, items, [[0]] * len(items)))))

    def loss(self, bert: PreTrainedModel, items: Sequence[Item]) -> Tensor:
        targets = to_device([self.label_ids[item.example.label] for item in items], self.device)
        return nn.functional.cross_entropy(self.logits(bert, items), targets)

    def predict(self, bert: PreTrainedModel, items: Sequence[Item]) -> list[LabelledText]:
        best = self.logits(bert, items).argmax(-1).tolist()
        return [
            item.example.model_copy(update={"label": self.labels[label]})
            for item, label in zip(items, best, strict=True)
        ]

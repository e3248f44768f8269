"""A linear layer on each word's first piece."""

from collections.abc import Sequence

from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Finetuning
from goodtok.models.layers import normal_linear
from goodtok.models.packing import to_device
from goodtok.tasks.heads.base import Head, Item
from goodtok.tasks.heads.words import sentence_items
from goodtok.tasks.records import UPOS, TaggedSentence
from goodtok.tokenizer.base import Tokenizer


class Tagger(Head[Item]):
    # Tags that have an output whether or not the data holds them.
    inventory = ""

    def __init__(self, width: int, examples: Sequence[TaggedSentence], recipe: Finetuning) -> None:
        found = {tag for example in examples for tag in example.tags}
        super().__init__(sorted({*self.inventory.split(), *found}), recipe)
        self.classifier = normal_linear(width, len(self.labels))

    def items(self, examples: Sequence[TaggedSentence], tokenizer: Tokenizer) -> list[Item]:
        return sentence_items(examples, tokenizer, self.recipe.length)

    def logits(self, bert: PreTrainedModel, items: Sequence[Item]) -> Tensor:
        """[words of all items, labels]"""
        vectors = self.read(bert, items, [[start for start, _ in item.spans] for item in items])
        return self.classifier(self.dropout(vectors))

    def loss(self, bert: PreTrainedModel, items: Sequence[Item]) -> Tensor:
        targets = [self.label_ids[tag] for item in items for tag in item.example.tags]
        return nn.functional.cross_entropy(self.logits(bert, items), to_device(targets, self.device))

    def predict(self, bert: PreTrainedModel, items: Sequence[Item]) -> list[TaggedSentence]:
        best = iter(self.logits(bert, items).argmax(-1).tolist())
        return [
            item.example.model_copy(update={"tags": [self.labels[next(best)] for _ in item.spans]})
            for item in items
        ]


class PosTagger(Tagger):
    inventory = UPOS

"""The study's biaffine parser: no MLPs, and the pooler's output as the root."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Finetuning
from goodtok.models.forward import pool
from goodtok.models.packing import to_device
from goodtok.tasks.heads.base import Head, Item
from goodtok.tasks.heads.words import sentence_items
from goodtok.tasks.records import ParsedSentence
from goodtok.tasks.trees import best_tree
from goodtok.tokenizer.base import Tokenizer

RELATIONS = (
    "_ acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse"
    " dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct"
    " reparandum root vocative xcomp"
)


class Parser(Head[Item]):
    def __init__(self, width: int, examples: Sequence[ParsedSentence], recipe: Finetuning) -> None:
        found = {relation for example in examples for relation in example.classes}
        super().__init__(sorted({*RELATIONS.split(), *found}), recipe)
        self.arc = nn.Parameter(torch.zeros(width + 1, width))
        self.relation = nn.Parameter(torch.zeros(len(self.labels), width + 1, width + 1))

    def items(self, examples: Sequence[ParsedSentence], tokenizer: Tokenizer) -> list[Item]:
        return sentence_items(examples, tokenizer, self.recipe.length)

    def loss(self, bert: PreTrainedModel, items: Sequence[Item]) -> Tensor:
        heads = to_device([head for item in items for head in item.example.heads], self.device)
        names = (relation for item in items for relation in item.example.classes)
        relations = to_device([self.label_ids[name] for name in names], self.device)
        words, candidates, rows, arcs = self._arcs(bert, items)
        labelled = self._relations(words, candidates, rows, heads)
        return nn.functional.cross_entropy(arcs, heads) + nn.functional.cross_entropy(labelled, relations)

    def predict(self, bert: PreTrainedModel, items: Sequence[Item]) -> list[ParsedSentence]:
        words, candidates, rows, arcs = self._arcs(bert, items)
        best = self._best_trees(arcs, items) if self.recipe.tree_decoding else arcs.argmax(-1)
        labels = iter(self._relations(words, candidates, rows, best).argmax(-1).tolist())
        heads = iter(best.tolist())
        return [
            item.example.model_copy(
                update={
                    "heads": [next(heads) for _ in item.spans],
                    "relations": [self.labels[next(labels)] for _ in item.spans],
                }
            )
            for item in items
        ]

    def _best_trees(self, arcs: Tensor, items: Sequence[Item]) -> Tensor:
        sentences = arcs.float().cpu().split([len(item.spans) for item in items])
        heads = [head for scores in sentences for head in best_tree(scores[:, : len(scores) + 1].numpy())]
        return to_device(heads, self.device)

    def _arcs(self, bert: PreTrainedModel, items: Sequence[Item]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Words [words, width + 1], candidate heads [sentences, slots, width], each word's sentence [words],
        and arc scores [words, slots]. Slot 0 is the root, and unused slots score -inf."""
        counts = np.array([len(item.spans) for item in items])
        slots = np.arange(counts.max() + 1)
        used = slots <= counts[:, None]
        word_slots = to_device(np.flatnonzero(used & (slots > 0)), self.device)
        roots, vectors = self._vectors(bert, items)

        def by_sentence(values: Tensor) -> Tensor:
            grid = values.new_zeros(used.size, values.shape[-1]).index_copy(0, word_slots, values)
            return grid.view(*used.shape, -1)

        candidates = torch.cat([roots[:, None].to(vectors.dtype), by_sentence(vectors)[:, 1:]], dim=1)
        words = _with_bias(vectors)
        scores = by_sentence(words @ self.arc) @ candidates.transpose(1, 2)
        scores = scores.masked_fill(to_device(~used[:, None], self.device), -torch.inf)
        return words, candidates, word_slots // len(slots), scores.flatten(0, 1).index_select(0, word_slots)

    def _vectors(self, bert: PreTrainedModel, items: Sequence[Item]) -> tuple[Tensor, Tensor]:
        """Each sentence's root, and each word as the mean of its pieces."""
        positions = [[0, *(place for span in item.spans for place in range(*span))] for item in items]
        hidden = self.read(bert, items, positions)
        is_root = np.concatenate(positions) == 0
        roots, pieces = (
            hidden.index_select(0, to_device(np.flatnonzero(wanted), self.device))
            for wanted in (is_root, ~is_root)
        )
        sizes = np.array([end - start for item in items for start, end in item.spans])
        owners = to_device(np.arange(len(sizes)).repeat(sizes), self.device)
        sums = pieces.new_zeros(len(sizes), pieces.shape[-1]).index_add(0, owners, self.dropout(pieces))
        return pool(bert, roots), sums / to_device(sizes[:, None], self.device)

    def _relations(self, words: Tensor, candidates: Tensor, rows: Tensor, heads: Tensor) -> Tensor:
        """[words, labels], for the given head of each word only."""
        chosen = _with_bias(candidates.flatten(0, 1).index_select(0, rows * candidates.shape[1] + heads))
        projected = nn.functional.linear(chosen, self.relation.flatten(0, 1))
        by_label = projected.unflatten(1, (len(self.labels), -1))
        return (by_label * words[:, None]).sum(-1)


def _with_bias(vectors: Tensor) -> Tensor:
    return nn.functional.pad(vectors, (0, 1), value=1.0)

"""Changes to an encoder's word embeddings."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from goodtok.tokenizer.wordpiece import WordPiece


def swap_embeddings(model: Any, old: WordPiece, new: WordPiece) -> None:
    """Give a masked LM random word embeddings for `new`, keeping the rows of the special tokens."""
    config, head = model.config, model.cls.predictions
    weight = torch.randn(len(new), config.hidden_size) * config.initializer_range
    weight[new.special_ids] = model.bert.embeddings.word_embeddings.weight.detach()[old.special_ids]
    # The authors cut the output bias by position, without matching entries.
    bias = nn.functional.pad(head.bias.detach(), (0, len(new) - len(head.bias))).clone()

    embeddings = nn.Embedding.from_pretrained(weight, freeze=False, padding_idx=new.pad)
    model.bert.embeddings.word_embeddings = embeddings
    head.decoder.weight, head.decoder.out_features = embeddings.weight, len(new)
    head.decoder.bias = head.bias = nn.Parameter(bias)
    config.vocab_size, config.pad_token_id = len(new), new.pad


class ActiveRows(nn.Module):
    """Stands in for an embedding table, with only the rows that a dataset uses.

    The other rows would get no gradient, so without weight decay AdamW leaves them as they are. For
    mBERT they are half of all weights.
    """

    rows: Tensor
    places: Tensor

    def __init__(self, table: nn.Embedding, ids: Iterable[int]) -> None:
        super().__init__()
        rows = torch.tensor(sorted(set(ids)))
        places = torch.full((table.num_embeddings,), -1)
        places[rows] = torch.arange(len(rows))
        self.register_buffer("rows", rows, persistent=False)
        self.register_buffer("places", places, persistent=False)
        self.weight = nn.Parameter(table.weight.detach()[rows], table.weight.requires_grad)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(self.places[ids], self.weight)

    def write_into(self, table: nn.Embedding) -> None:
        table.weight.data[self.rows.cpu()] = self.weight.data.cpu()

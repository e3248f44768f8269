"""Changes to an encoder's word embeddings."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.errors import InputError
from goodtok.models.families import family_of, first_position
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.transfer import sources_of


def swap_embeddings(model: PreTrainedModel, old: Tokenizer, new: Tokenizer, start: str = "random") -> None:
    """Give a masked LM word embeddings for `new`. The special tokens always keep theirs."""
    config, decoder = model.config, model.get_output_embeddings()
    table = model.get_input_embeddings().weight.detach()
    is_tied = decoder.weight is model.get_input_embeddings().weight
    old_bias = torch.zeros(len(table)) if decoder.bias is None else decoder.bias.detach()
    sources = sources_of(new, old, average=start == "fvt")
    if start == "random":
        sources = [
            pieces if new.kind(entry) == "special" else []
            for entry, pieces in zip(new.entries, sources, strict=True)
        ]
        # The authors cut the output bias by position, without matching entries.
        bias = nn.functional.pad(old_bias, (0, len(new) - len(old_bias))).clone()
    else:
        bias = _filled(old_bias.mean().repeat(len(new)), old_bias, sources)

    def renewed(rows: Tensor) -> Tensor:
        return _filled(torch.randn(len(new), rows.shape[1]) * config.initializer_range, rows, sources)

    embeddings = nn.Embedding.from_pretrained(renewed(table), freeze=False, padding_idx=new.pad)
    model.set_input_embeddings(embeddings)
    decoder.weight = embeddings.weight if is_tied else nn.Parameter(renewed(decoder.weight.detach()))
    decoder.out_features = len(new)
    if decoder.bias is not None:
        _replace_everywhere(model, decoder.bias, nn.Parameter(bias))
    _move_positions(model.base_model, new.pad)
    config.vocab_size, config.pad_token_id = len(new), new.pad
    for key in ("bos_token_id", "cls_token_id", "eos_token_id", "sep_token_id"):
        if getattr(config, key, None) is not None:
            setattr(config, key, new.cls if key.startswith(("bos", "cls")) else new.sep)
    if getattr(config, "mask_token_id", None) is not None:
        config.mask_token_id = new.mask


def _filled(table: Tensor, rows: Tensor, sources: list[list[int]]) -> Tensor:
    for entry, pieces in enumerate(sources):
        if pieces:
            table[entry] = rows[pieces].mean(0)
    return table


def _replace_everywhere(model: nn.Module, old: Tensor, new: nn.Parameter) -> None:
    """A head holds its decoder's bias under a second name."""
    for module in model.modules():
        for name, weight in list(module.named_parameters(recurse=False)):
            if weight is old:
                setattr(module, name, new)


def _move_positions(bert: PreTrainedModel, pad: int) -> None:
    """RoBERTa's positions start after the padding token's id, which the new vocabulary may change."""
    first, kind = first_position(bert), bert.config.model_type
    if first not in (0, pad + 1):
        if not family_of(bert.config).positions_follow_padding:
            raise InputError(
                f"{kind} needs a tokenizer whose padding token has the id {first - 1}, not {pad}"
            )
        rows = bert.embeddings.position_embeddings.weight.detach()
        table = nn.functional.pad(rows, (0, 0, pad + 1 - first, 0))
        bert.config.max_position_embeddings, bert.config.pad_token_id = len(table), pad
        bert.embeddings.position_embeddings = nn.Embedding.from_pretrained(table.clone(), False, pad)
        bert.embeddings.padding_idx = pad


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

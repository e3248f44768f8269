"""A model's tables that have a row for each entry, whatever its family calls them."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

# The keys of a config that count the entries. Other keys with such names count sounds or segments.
SIZE_KEYS = ("vocab_size", "vocab_size_per_layer_input", "unpadded_vocab_size", "decoder_vocab_size")


def token_tables(model: PreTrainedModel) -> dict[str, Tensor]:
    """The weights and buffers whose length follows the vocabulary's. Tied ones count once."""
    larger = _tensors(_outline(model, model.get_input_embeddings().num_embeddings + 1))
    own = dict(model.named_parameters()) | dict(model.named_buffers())
    return {name: table for name, table in own.items() if table.shape != larger.get(name, table).shape}


@torch.no_grad()
def refill_tables(
    model: PreTrainedModel, tables: dict[str, Tensor], sources: Sequence[Sequence[int]], old_entries: int
) -> None:
    """Give each table a row for each of `sources`: the mean of those old rows, or a random one."""
    outline = _outline(model, len(sources))
    wanted = _tensors(outline)
    for name, table in tables.items():
        table.data = _refilled(table[:old_entries], sources, len(wanted[name]))
    _set_size(model.config, len(sources))
    # Modules remember sizes and ids from their config.
    modules = dict(model.named_modules())
    for name, fresh in outline.named_modules():
        for key, value in vars(fresh).items():
            if name in modules and (type(value) is int or key == "padding_idx"):
                setattr(modules[name], key, value)
    # The padding token may also open documents, so its row must learn.
    for module in model.modules():
        if isinstance(module, nn.Embedding) and any(module.weight is table for table in tables.values()):
            module.padding_idx = None


def _refilled(rows: Tensor, sources: Sequence[Sequence[int]], length: int) -> Tensor:
    if rows.is_floating_point():
        # Around the old rows' mean, since far from it a new entry would take all the probability.
        table = torch.randn(length, *rows.shape[1:]).to(rows).mul_(rows.std(0)).add_(rows.mean(0))
    else:  # Such as the experts to which each entry is routed.
        table = rows[torch.randint(len(rows), (length,))]
    for entry, pieces in enumerate(sources):
        if present := [piece for piece in pieces if piece < len(rows)]:
            is_mixed = len(present) > 1 and rows.is_floating_point()
            table[entry] = rows[present].mean(0) if is_mixed else rows[present[0]]
    return table


def _outline(model: PreTrainedModel, entries: int) -> PreTrainedModel:
    """The model as it would be with so many entries, without memory for its weights."""
    config = copy.deepcopy(model.config)
    _set_size(config, entries)
    with torch.device("meta"):
        return type(model)(config)


def _set_size(config: PreTrainedConfig, entries: int) -> None:
    for part in (config, config.get_text_config()):
        for key in SIZE_KEYS:
            if getattr(part, key, None):
                setattr(part, key, entries)


def _tensors(model: nn.Module) -> dict[str, Tensor]:
    return dict(model.named_parameters(remove_duplicate=False)) | dict(model.named_buffers())

"""What differs between transformers' encoders."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from goodtok.encoder.packing import to_device
from goodtok.errors import InputError

# These have BERT's layers, but count positions from the padding token's id.
ROBERTAS = ("roberta", "xlm-roberta", "camembert")


def has_bert_layers(config: Any) -> bool:
    """Others run padded, through transformers' own forward pass."""
    return config.model_type == "bert" or config.model_type in ROBERTAS


def require_bert_layers(config: Any) -> None:
    if not has_bert_layers(config):
        raise InputError(f"adapters need BERT or one of {', '.join(ROBERTAS)}, not {config.model_type}")


def first_position(bert: Any) -> int:
    pad = getattr(getattr(bert.embeddings, "position_embeddings", None), "padding_idx", None)
    return 0 if pad is None else pad + 1


def has_segments(config: Any) -> bool:
    return getattr(config, "type_vocab_size", 0) > 1


def encode_padded(
    bert: Any, sequences: Sequence[Sequence[int]], second_segments: Sequence[int], places: list[int]
) -> Tensor:
    """Last-layer vectors at `places`, which are counted through all sequences."""
    rows = [torch.tensor(sequence) for sequence in sequences]
    ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=bert.config.pad_token_id)
    columns = torch.arange(ids.shape[1])
    real = columns < torch.tensor(list(map(len, rows)))[:, None]
    inputs = {"input_ids": ids, "attention_mask": real}
    if has_segments(bert.config):
        inputs["token_type_ids"] = real & (columns >= torch.tensor(second_segments)[:, None])
    hidden = bert(**{name: to_device(values.long().numpy(), bert.device) for name, values in inputs.items()})[
        0
    ]
    return hidden.flatten(0, 1).index_select(
        0, to_device(real.numpy().ravel().nonzero()[0][places], bert.device)
    )

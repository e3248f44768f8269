"""What differs between transformers' encoders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from goodtok.errors import InputError
from goodtok.models import modernbert
from goodtok.models.packing import Packed, to_device


@dataclass(frozen=True)
class Family:
    # From a masked LM and its last layer's vectors to the decoder's input. The families that have it run
    # unpadded, and the others through transformers' own forward pass.
    transform: Callable[[PreTrainedModel, Tensor], Tensor] | None = None
    # Its unpadded pass, if its layers are not BERT's. Only those take adapters and speed-ups.
    encode: Callable[[PreTrainedModel, Packed, Tensor], Tensor] | None = None
    # Whether AutoTokenizer reads nothing but a tokenizer.json for it.
    needs_tokenizer_json: bool = False
    # Whether positions count from the padding token's id, and may be moved with it.
    positions_follow_padding: bool = False

    @property
    def has_bert_layers(self) -> bool:
        return bool(self.transform and not self.encode)


BERT = Family(lambda model, vectors: model.cls.predictions.transform(vectors))
ROBERTA = Family(
    lambda model, vectors: model.lm_head.layer_norm(nn.functional.gelu(model.lm_head.dense(vectors))),
    positions_follow_padding=True,
)
MODERNBERT = Family(lambda model, vectors: model.head(vectors), modernbert.encode, needs_tokenizer_json=True)
FAMILIES = {
    "bert": BERT,
    "roberta": ROBERTA,
    "xlm-roberta": ROBERTA,
    "camembert": ROBERTA,
    "modernbert": MODERNBERT,
}
OTHER = Family()


def family_of(config: PreTrainedConfig) -> Family:
    return FAMILIES.get(config.model_type, OTHER)


def runs_unpadded(config: PreTrainedConfig) -> bool:
    return family_of(config).transform is not None


def has_bert_layers(config: PreTrainedConfig) -> bool:
    return family_of(config).has_bert_layers


def require_bert_layers(config: PreTrainedConfig) -> None:
    if not has_bert_layers(config):
        bert, *others = (name for name, family in FAMILIES.items() if family.has_bert_layers)
        raise InputError(
            f"adapters need {bert.upper()} or one of {', '.join(others)}, not {config.model_type}"
        )


def first_position(bert: PreTrainedModel) -> int:
    pad = getattr(getattr(bert.embeddings, "position_embeddings", None), "padding_idx", None)
    return 0 if pad is None else pad + 1


def usable_positions(bert: PreTrainedModel) -> int:
    return bert.config.max_position_embeddings - first_position(bert)


def has_segments(config: PreTrainedConfig) -> bool:
    return getattr(config, "type_vocab_size", 0) > 1


def encode_padded(
    bert: PreTrainedModel,
    sequences: Sequence[Sequence[int]],
    second_segments: Sequence[int],
    places: list[int],
) -> Tensor:
    """Last-layer vectors at `places`, which are counted through all sequences."""
    rows = [torch.tensor(sequence) for sequence in sequences]
    ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=bert.config.pad_token_id)
    columns = torch.arange(ids.shape[1])
    real = columns < torch.tensor(list(map(len, rows)))[:, None]
    inputs = {"input_ids": ids, "attention_mask": real}
    if has_segments(bert.config):
        inputs["token_type_ids"] = real & (columns >= torch.tensor(second_segments)[:, None])
    on_device = {name: to_device(values.long().numpy(), bert.device) for name, values in inputs.items()}
    hidden = bert(**on_device)[0].flatten(0, 1)
    padded_places = real.numpy().ravel().nonzero()[0][places]
    return hidden.index_select(0, to_device(padded_places, bert.device))

"""A fine-tuned model in transformers' own class for its task, where that computes the same."""

import copy
import json
from pathlib import Path

import tokenizers
import torch
import transformers
from torch import Tensor
from transformers import PreTrainedModel

from goodtok.files import read_json, write_json
from goodtok.models.adapters import adapters_of
from goodtok.models.families import has_segments
from goodtok.tasks.heads.predictor import Predictor
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.pipeline import Pipeline

# transformers' names for a head's weights, and ours. RoBERTa's classifier holds its own pooler.
NAMES = {
    "qa_outputs.": "edges.",
    "classifier.out_proj.": "classifier.",
    "classifier.dense.": "pooler.dense.",
    "classifier.": "classifier.",
}


def as_transformers(predictor: Predictor) -> PreTrainedModel | None:
    """None if transformers has no such class, or only one with other layers than were trained."""
    bert, head, name = predictor.bert, predictor.head, predictor.task.transformers_class
    if name is None or adapters_of(bert):
        return None
    config = copy.deepcopy(bert.config)
    config.id2label, config.label2id = dict(enumerate(head.labels)), head.label_ids
    try:
        model = getattr(transformers, name).from_config(config).eval()
    except ValueError:
        return None
    ours = bert.state_dict() | head.state_dict()
    weights = {key: ours.get(_our_name(key, model.base_model_prefix)) for key in model.state_dict()}
    if any(weight is None for weight in weights.values()):
        return None
    model.load_state_dict(weights)
    return model if torch.allclose(*_probe_logits(predictor, model), atol=1e-3) else None


def _our_name(key: str, base: str) -> str:
    theirs = next((prefix for prefix in NAMES if key.startswith(prefix)), None)
    return NAMES[theirs] + key.removeprefix(theirs) if theirs else key.removeprefix(f"{base}.")


@torch.no_grad()
def _probe_logits(predictor: Predictor, model: PreTrainedModel) -> tuple[Tensor, Tensor]:
    record, head = predictor.task.record, predictor.head
    item, *_ = head.items([record.sample(head.labels[0])], predictor.tokenizer)
    ids = torch.tensor(item.sequences[:1])
    inputs = {"input_ids": ids}
    if item.second_segment and has_segments(model.config):
        inputs["token_type_ids"] = (torch.arange(ids.shape[1]) >= item.second_segment).long()[None]
    logits = torch.stack(model(**inputs).to_tuple(), -1)[0]
    theirs = logits[[start for start, _ in item.spans]] if item.spans else logits
    return head.logits(predictor.bert, [item]).flatten(), theirs.flatten()  # type: ignore[operator]


def save_for_transformers(tokenizer: Tokenizer, folder: Path, length: int, segments: bool) -> None:
    """A plain call then gives what goodtok gave the model: a space before a text, and a pair's segments."""
    tokenizer.save(folder)
    names = ["input_ids", "token_type_ids", "attention_mask"] if segments else ["input_ids", "attention_mask"]
    config = folder / "tokenizer_config.json"
    write_json(config, read_json(config) | {"model_max_length": length, "model_input_names": names})
    if not isinstance(tokenizer, Pipeline):
        return
    pipeline = tokenizers.Tokenizer.from_str(json.dumps(tokenizer.spec))
    pipeline.no_padding()
    pipeline.no_truncation()
    if tokenizer.lead:
        steps = [tokenizers.normalizers.Prepend(tokenizer.lead), *filter(None, [pipeline.normalizer])]
        pipeline.normalizer = tokenizers.normalizers.Sequence(steps)
    cls, sep = (tokenizer.entries[piece] for piece in (tokenizer.cls, tokenizer.sep))
    pipeline.post_processor = tokenizers.processors.TemplateProcessing(
        single=[cls, "$A", sep],
        pair=[cls, "$A", *[sep] * tokenizer.separators, f"$B:{segments:d}", f"{sep}:{segments:d}"],
        special_tokens=[(cls, tokenizer.cls), (sep, tokenizer.sep)],
    )
    write_json(folder / "tokenizer.json", json.loads(pipeline.to_str()))

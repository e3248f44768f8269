"""A fine-tuned model, loaded from the weights that its run kept."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from goodtok.config.recipes import Finetuning
from goodtok.files import read_json
from goodtok.models.adapter_files import read_adapter
from goodtok.models.adapters import add_adapter
from goodtok.models.loading import load_encoder
from goodtok.models.memory import CPU, unless_out_of_memory
from goodtok.tasks import Task
from goodtok.tasks.records import Example
from goodtok.tokenizer.loading import load_tokenizer


class Predictor:
    def __init__(
        self,
        task: Task,
        recipe: Finetuning,
        weights: Path,
        encoder: Path | None = None,
        language_adapter: Path | None = None,
    ) -> None:
        """`encoder` and `language_adapter` lie below a task adapter."""
        self.task, self.recipe, self.tokenizer = task, recipe, load_tokenizer(weights)
        self.bert = load_encoder(encoder or weights)
        for adapter in filter(None, (language_adapter, encoder and weights)):
            add_adapter(self.bert, read_adapter(adapter, self.bert.config))
        # Not every encoder has a pooler of its own, so transformers may not have loaded the trained one.
        if encoder is None:
            with safe_open(weights / "model.safetensors", "pt") as saved:
                keys = [key for key in saved.keys() if key.startswith("pooler.")]  # noqa: SIM118
                self.bert.load_state_dict({key: saved.get_tensor(key) for key in keys}, strict=False)
        one_of_each = [task.record.sample(label) for label in read_json(weights / "labels.json")]
        self.head = task.head()(self.bert.config.hidden_size, one_of_each, recipe)
        self.head.load_state_dict(load_file(weights / "head.safetensors"))
        self.to(CPU)

    def to(self, device: torch.device) -> None:
        self.bert.to(device).eval()
        self.head.to(device).eval()

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> list[Example]:
        items = self.head.items(examples, self.tokenizer)
        with unless_out_of_memory():
            return self.head.predict_all(self.bert, items)
        self.to(CPU)
        return self.head.predict_all(self.bert, items)

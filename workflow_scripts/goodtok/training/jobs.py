"""The two kinds of training job, and what identifies each. A finished job never imports torch."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from goodtok.config.datasets import SPLITS
from goodtok.config.recipes import Architecture, Finetuning, Pretraining
from goodtok.files import read_json
from goodtok.training.operations import equivalent_shape, training_operations
from goodtok.training.state import State, adapter_content, content_of, encoder_content, tokenizer_content


def training_tokens(shards: Path) -> int:
    return read_json(shards / "index.json")["splits"]["train"]["tokens"]


def bytes_per_token(shards: Path) -> float:
    train = read_json(shards / "index.json")["splits"]["train"]
    return train["bytes"] / train["tokens"]


def split_files(dataset: Path) -> dict[str, Path]:
    files = {split: dataset / f"{split}.jsonl" for split in SPLITS}
    return {split: file for split, file in files.items() if split != "test" or file.exists()}


@dataclass(frozen=True)
class PretrainingJob:
    recipe: Pretraining
    tokens: Path
    tokenizer: Path
    architecture: Architecture | None = None
    start: Path | None = None
    start_tokenizer: Path | None = None
    # The last phase's length, if the config states it in bytes. Here the recipe has it in tokens.
    context_bytes: int | None = None

    @classmethod
    def of(
        cls,
        recipe: Pretraining,
        tokens: Path,
        same_text_as: Path | None = None,
        same_compute_as: Path | None = None,
        **rest: Any,
    ) -> Self:
        """Its steps are scaled to the compute or the text that the recipe has with other shards."""
        stated, in_bytes = recipe, recipe.length_in == "bytes"

        def with_shards(shards: Path) -> Pretraining:
            return stated.in_tokens(bytes_per_token(shards)) if in_bytes else stated

        recipe = with_shards(tokens)
        if same_compute_as:
            shape = equivalent_shape(rest.get("architecture") or rest["start"])
            own, theirs = (
                sum(training_operations(with_shards(one), shape, read_json(one / "index.json")["vocabulary"]))
                for one in (tokens, same_compute_as)
            )
            recipe = recipe.scaled(theirs / own)
        if same_text_as and not in_bytes:
            recipe = recipe.scaled(training_tokens(tokens) / training_tokens(same_text_as))
        return cls(recipe, tokens, context_bytes=stated.phases[-1].length if in_bytes else None, **rest)

    @property
    def settings(self) -> dict[str, Any]:
        # How often held-out loss is measured does not affect the weights.
        recipe = {key: value for key, value in self.recipe.as_dict().items() if key != "evaluate_every"}
        shape = {"architecture": self.architecture.as_dict()} if self.architecture else {}
        return {"recipe": recipe, **shape}

    def state(self, root: Path) -> State:
        # The index holds the checksums of the shards, so gigabytes need not be read.
        inputs = {
            "tokens": content_of([self.tokens / "index.json"]),
            "tokenizer": tokenizer_content(self.tokenizer),
        }
        if self.start and self.start_tokenizer:
            inputs["start"] = encoder_content(self.start) | tokenizer_content(self.start_tokenizer)
        return State(root, "pretrain", self.settings, inputs)


@dataclass(frozen=True)
class FinetuningJob:
    recipe: Finetuning
    task: str
    seed: int
    dataset: Path
    tokenizer: Path
    encoder: Path | None = None
    language_adapter: Path | None = None
    encoder_has_adapter: bool = False
    # In place of an encoder: that of a new one, which the seed draws.
    architecture: Architecture | None = None

    @property
    def settings(self) -> dict[str, Any]:
        shape = {"architecture": self.architecture.as_dict()} if self.architecture else {}
        return {"recipe": self.recipe.as_dict(), "task": self.task, "seed": self.seed, **shape}

    def state(self, root: Path) -> State:
        """The same run with its weights kept serves too, if it is finished or has begun."""
        inputs = {
            "dataset": content_of(split_files(self.dataset).values()),
            "tokenizer": tokenizer_content(self.tokenizer),
        }
        if self.encoder:
            inputs["encoder"] = encoder_content(self.encoder)
        if self.language_adapter:
            inputs["language_adapter"] = adapter_content(self.language_adapter)
        own = State(root, "finetune", self.settings, inputs)
        kept = State(root, "finetune", replace(self, recipe=self.recipe.keeping_weights()).settings, inputs)
        return kept if kept.result.exists() or (kept.has_begun and not own.result.exists()) else own

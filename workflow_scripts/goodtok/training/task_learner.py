"""A task's head on an encoder, with the best dev checkpoint kept."""

import math
from collections.abc import Iterator
from pathlib import Path

from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.config.recipes import Compute, Finetuning, Phase
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.models.adapter_files import save_adapter
from goodtok.models.adapters import adapters_of, add_adapter, new_adapter
from goodtok.models.embeddings import ActiveRows
from goodtok.models.families import runs_unpadded
from goodtok.models.loading import check_fit, save_encoder
from goodtok.tasks import Task
from goodtok.tasks.heads.base import Item, within_tokens
from goodtok.tasks.records import Example
from goodtok.tokenizer.base import Tokenizer
from goodtok.training.loop import Learner
from goodtok.training.speedups import Speedups
from goodtok.training.streams import shuffled


class TaskLearner(Learner):
    def __init__(
        self,
        task: Task,
        splits: dict[str, list[Example]],
        bert: PreTrainedModel,
        tokenizer: Tokenizer,
        recipe: Finetuning,
        seed: int,
        compute: Compute,
    ) -> None:
        self.tokens_per_pass = compute.finetuning_tokens_per_pass or math.inf
        check_fit(bert, tokenizer, recipe.length)
        self.task, self.splits, self.bert, self.recipe, self.seed = task, splits, bert, recipe, seed
        examples = [example for split in splits.values() for example in split]
        self.head = task.head()(bert.config.hidden_size, examples, recipe)
        self.items = {name: self.head.items(split, tokenizer) for name, split in splits.items()}
        self.items["train"] = self.head.trainable(self.items["train"])
        if not self.items["train"]:
            raise InputError("no training example is usable")
        if recipe.task_adapter:
            bert.requires_grad_(False)
            add_adapter(bert, new_adapter(bert.config, recipe.task_adapter))
        self.table = bert.get_input_embeddings()
        if recipe.weight_decay == 0 and runs_unpadded(bert.config):
            items = (item for split in self.items.values() for item in split)
            used = (piece for item in items for sequence in item.sequences for piece in sequence)
            bert.set_input_embeddings(ActiveRows(self.table, used))
        self.model = nn.ModuleDict({"bert": bert, "head": self.head})
        self.speedups = speedups = Speedups(compute.named_speedups)
        self.head.encoder_pass = speedups.encoder_pass()
        if compute.finetuning_tokens_per_pass:
            speedups.accumulate_in(bert.parameters())
        self.steps_per_epoch = math.ceil(len(self.items["train"]) / recipe.batch)
        self.phases = [Phase(steps=recipe.epochs * self.steps_per_epoch, length=recipe.length)]
        self.evaluate_every = recipe.evaluate_every
        self.memory = {"best_score": -math.inf, "best_step": 0, "best_weights": {}, "misses": 0}

    def batch(self, step: int) -> list[Item]:
        epoch, place = divmod(step, self.steps_per_epoch)
        items = self.items["train"]
        order = shuffled(len(items), self.seed, epoch)
        return [items[index] for index in order[place * self.recipe.batch :][: self.recipe.batch]]

    def losses(self, phase: int, step: int) -> Iterator[tuple[Tensor, int]]:
        items = self.batch(step)
        passes = list(within_tokens(items, self.tokens_per_pass))
        for part in passes:
            loss = self.head.loss(self.bert, part)
            # A head's loss is a mean over its words or, where it has none, over its items.
            share = _targets(part) / _targets(items)
            yield loss if len(passes) == 1 else loss * share, sum(item.tokens for item in part)

    def shrink_passes(self, phase: int, step: int) -> bool:
        passes = within_tokens(self.batch(step), self.tokens_per_pass)
        if sizes := [sum(item.tokens for item in part) for part in passes if len(part) > 1]:
            self.tokens_per_pass = (max(sizes) + 1) // 2
            self.speedups.accumulate_in(self.bert.parameters())
        return bool(sizes)

    def predict(self, split: str) -> list[Example]:
        return self.head.predict_all(self.bert, self.items[split])

    def evaluate(self, phase: int, steps_done: int) -> dict[str, float]:
        scores = self.task.score(self.splits["dev"], self.predict("dev"))
        if (score := scores[self.task.primary]) > self.memory["best_score"]:
            self.memory.update(
                best_score=score, best_step=steps_done, best_weights=self.copy_weights(), misses=0
            )
        else:
            self.memory["misses"] += 1
        return {f"dev_{metric}": value for metric, value in scores.items()}

    def dev_score(self) -> float:
        return self.memory["best_score"]

    def evaluates(self, steps_done: int, ends_phase: bool) -> bool:
        """A run that is too short for any scoring is scored at its end all the same."""
        at_end = self.recipe.evaluate_at_end or steps_done < self.evaluate_every
        return super().evaluates(steps_done, ends_phase and at_end)

    def should_stop(self) -> bool:
        return 0 < self.recipe.patience <= self.memory["misses"]

    def save_weights(self, folder: Path) -> None:
        """Only what was trained."""
        if self.recipe.task_adapter:
            save_adapter(adapters_of(self.bert)[-1], self.task.name, self.bert.config, folder)
        else:
            if isinstance(active := self.bert.get_input_embeddings(), ActiveRows):
                active.write_into(self.table)
                self.bert.set_input_embeddings(self.table)
            save_encoder(self.bert, folder)
        save_file(self.head.cpu().state_dict(), folder / "head.safetensors")
        write_json(folder / "labels.json", self.head.labels)


def _targets(items: list[Item]) -> int:
    return sum(len(item.spans) or 1 for item in items)

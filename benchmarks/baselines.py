"""The transformers Trainer at its best: SDPA attention, fused AdamW, our allocator, and bf16 on a GPU."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.trainer_pt_utils import LengthGroupedSampler

from goodtok.config.recipes import Compute, Optimization
from goodtok.models.adapters import Bottleneck
from goodtok.models.attention import ANY_SHAPE_KERNELS
from goodtok.tasks.heads.base import Item
from goodtok.training.device import choose_device
from race import Clock
from workloads import ENDLESS, Batch, CausalModelling, Modelling, Tuning, Work

IGNORED = -100

Features = dict[str, Any]


class Stream(torch.utils.data.IterableDataset):
    def __init__(self, batch_at: Callable[[int], list[Features]]) -> None:
        self.batch_at = batch_at

    def __iter__(self) -> Iterator[Features]:
        return (features for step in count() for features in self.batch_at(step))


class Laps(transformers.TrainerCallback):
    def __init__(self, clock: Clock, steps: int) -> None:
        self.clock, self.steps = clock, steps

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step % self.steps == 0:
            self.clock.lap()


class AdaptedOutput(nn.Module):
    """BertOutput with a Pfeiffer adapter."""

    def __init__(self, output: Any, width: int, reduction: int) -> None:
        super().__init__()
        self.output, self.adapter = output, Bottleneck(width, width // reduction, "gelu_new")

    def forward(self, inner: Tensor, hidden: Tensor) -> Tensor:
        change = self.output.dropout(self.output.dense(inner))
        return self.output.LayerNorm(change + self.adapter(self.output.LayerNorm(change + hidden)) + hidden)


def tag(work: Tuning, clock: Clock, fixed_padding: bool = False, compiled: bool = False) -> None:
    objective = work.objective(Compute())
    labels = objective.head.label_ids
    chosen = work.typical(work.epoch(objective) if fixed_padding else _grouped_by_length(objective))
    del objective
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        work.encoder, num_labels=len(labels), attn_implementation="sdpa"
    )
    if work.recipe.task_adapter:
        model.bert.requires_grad_(False)
        for layer in model.bert.encoder.layer:
            layer.output = AdaptedOutput(layer.output, model.config.hidden_size, work.recipe.task_adapter)

    def features(item: Item) -> Features:
        tags = {start: labels[tag] for (start, _), tag in zip(item.spans, item.example.tags, strict=True)}
        return {
            "input_ids": item.sequences[0],
            "labels": [tags.get(n, IGNORED) for n in range(len(item.sequences[0]))],
        }

    padding = {"padding": "max_length", "max_length": work.recipe.length} if fixed_padding else {}
    collator = transformers.DataCollatorForTokenClassification(_tokenizer(work), **padding)
    batches = Stream(lambda step: list(map(features, chosen[step % len(chosen)])))
    with torch.nn.attention.sdpa_kernel(ANY_SHAPE_KERNELS):
        _train(model, batches, collator, work, clock, compiled)


def _grouped_by_length(objective: Any) -> list[Batch]:
    """The batches of an epoch under train_sampling_strategy="group_by_length"."""
    items, size = objective.items["train"], objective.recipe.batch
    lengths, generator = [item.tokens for item in items], torch.Generator().manual_seed(0)
    order = list(LengthGroupedSampler(size, lengths=lengths, generator=generator))
    return [[items[index] for index in order[start : start + size]] for start in range(0, len(order), size)]


def model_language(work: Modelling, clock: Clock, compiled: bool = False) -> None:
    objective, tokenizer = work.objective(Compute()), _tokenizer(work)
    blocks, config, size = objective.blocks["train"][0], objective.model.config, work.recipe.batch
    del objective
    model = transformers.AutoModelForMaskedLM.from_config(config, attn_implementation="sdpa")
    model.bert.encoder.requires_grad_(work.recipe.trains == "everything")

    def batch_at(step: int) -> list[Features]:
        rows = (blocks[row % len(blocks)].tolist() for row in range(step * size, (step + 1) * size))
        return [{"input_ids": [tokenizer.cls_token_id, *row, tokenizer.sep_token_id]} for row in rows]

    _train(
        model,
        Stream(batch_at),
        transformers.DataCollatorForLanguageModeling(tokenizer),
        work,
        clock,
        compiled,
    )


def predict_next(work: CausalModelling, clock: Clock, compiled: bool = False) -> None:
    objective: Any = work.objective(Compute())
    blocks, config, size = objective.blocks[0], objective.model.config, work.recipe.batch
    del objective
    config.use_cache = False
    model = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="sdpa")

    def batch_at(step: int) -> list[Features]:
        rows = (blocks[row % len(blocks)].astype(int) for row in range(step * size, (step + 1) * size))
        return [dict.fromkeys(("input_ids", "labels"), torch.from_numpy(row)) for row in rows]

    _train(model, Stream(batch_at), transformers.default_data_collator, work, clock, compiled)


def answer(work: Tuning, clock: Clock) -> None:
    """Only the logits. Our side also turns them into answers."""
    windows = [
        {
            "input_ids": item.sequences[0],
            "token_type_ids": [int(n >= (item.second_segment or 0)) for n in range(item.tokens)],
        }
        for item in work.dev_items(work.objective(Compute()))
    ]
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(
        work.encoder, attn_implementation="sdpa"
    )
    collator = transformers.DataCollatorWithPadding(_tokenizer(work))
    with tempfile.TemporaryDirectory() as folder:
        trainer = transformers.Trainer(model, _arguments(work.recipe, folder), collator)
        while True:
            trainer.predict(windows)
            clock.lap()


def _tokenizer(work: Tuning | Modelling) -> Any:
    return transformers.BertTokenizer.from_pretrained(work.tokenizer)


def _train(model: Any, batches: Stream, collator: Any, work: Work, clock: Clock, compiled: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        arguments = _arguments(work.recipe, folder, compiled)
        transformers.Trainer(model, arguments, collator, batches, callbacks=[Laps(clock, work.steps)]).train()


def _arguments(recipe: Optimization, folder: str, compiled: bool = False) -> Any:
    on_gpu = choose_device().type == "cuda"  # It also sets the allocator.
    return transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=recipe.batch,
        per_device_eval_batch_size=recipe.batch,
        learning_rate=recipe.rates[0],
        weight_decay=recipe.weight_decay,
        max_steps=ENDLESS,
        optim="adamw_torch_fused",
        bf16=on_gpu,
        torch_compile=compiled,
        dataloader_pin_memory=on_gpu,
        dataloader_num_workers=int(on_gpu),
        logging_strategy="no",
        logging_nan_inf_filter=False,  # It would wait for the GPU at every step.
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )

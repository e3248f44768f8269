"""Our training step beside the plain transformers model's, on synthetic tokens and random weights.

    python benchmarks/training_step.py [--steps N]

It needs neither Snakemake nor a network. Both sides use BERT-base, SDPA attention, fused AdamW, clipping, and
the same batches and precision; the plain side pads each batch to its longest sentence.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import torch
from torch.nn.attention import sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from transformers import BertForMaskedLM, BertForTokenClassification

from goodtok.corpus.shards import write_shards
from goodtok.encoder.forward import ANY_SHAPE_KERNELS
from goodtok.encoder.loading import new_masked_lm
from goodtok.study.recipes import Architecture, Compute, Finetuning, Phase, Pretraining
from goodtok.tasks import TASKS
from goodtok.tasks.records import TaggedSentence
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.device import choose_device, describe, precision
from goodtok.training.finetune import TaskObjective
from goodtok.training.loop import Training
from goodtok.training.pretrain import MaskedLanguageModelling

BERT_BASE = Architecture(layers=12, width=768, heads=12, feed_forward=3072)
ROUNDS = 5
DEVICE = choose_device()

Step = Callable[[], None]


def vocabulary(size: int) -> WordPiece:
    words = [f"w{number}" for number in range(size - len(SPECIAL_TOKENS))]
    return WordPiece([*SPECIAL_TOKENS, *words], {"do_lower_case": False})


def plain_step(model: Any, batch_at: Callable[[int], dict[str, torch.Tensor]], mixed: bool) -> Step:
    model.to(DEVICE).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer, steps = torch.optim.AdamW(weights, lr=1e-5, fused=True), count()

    def step() -> None:
        batch = {name: part.to(DEVICE, non_blocking=True) for name, part in batch_at(next(steps)).items()}
        with precision(DEVICE, mixed):
            loss = model(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def pretraining(folder: Path, length: int, trains: Any, compiled: bool) -> tuple[Training, Step]:
    tokenizer = vocabulary(71_007)
    lines = (" ".join(random.choices(tokenizer.entries[5:], k=1000)) for _ in range(100))
    (folder / "text").write_text("\n".join(lines))
    write_shards(tokenizer, dict.fromkeys(("train", "heldout"), folder / "text"), folder)
    phases = [Phase(steps=10**6, length=length)]
    recipe = Pretraining(learning_rate=1e-5, batch=64, mixed_precision=True, phases=phases, trains=trains)
    model = new_masked_lm(BERT_BASE, tokenizer).to(DEVICE)
    objective = MaskedLanguageModelling(model, tokenizer, folder, recipe, Compute(compile=compiled))
    plain = BertForMaskedLM(model.config)
    plain.bert.encoder.requires_grad_(trains == "everything")

    def batch_at(step: int) -> dict[str, torch.Tensor]:
        inputs, labels = objective.masker.training_batch(objective.blocks["train"][0], 0, step)
        return {"input_ids": torch.from_numpy(inputs), "labels": torch.from_numpy(labels)}

    return Training(objective, recipe, 1, DEVICE), plain_step(plain, batch_at, mixed=True)


def tagging(mixed: bool) -> tuple[Training, Step]:
    """Sentence lengths are log-normal with a mean of 21 pieces, about those of Turkish-IMST under mBERT."""
    tokenizer = vocabulary(119_547)
    lengths = [min(200, 1 + int(random.lognormvariate(2.8, 0.7))) for _ in range(3664)]
    sentences: list[Any] = [
        TaggedSentence(id=str(n), words=random.choices(tokenizer.entries[5:5000], k=k), tags=["X"] * k)
        for n, k in enumerate(lengths)
    ]
    recipe = Finetuning(learning_rate=1e-5, batch=32, length=256, epochs=1000, mixed_precision=mixed)
    bert = new_masked_lm(BERT_BASE, tokenizer).bert
    bert.config.num_labels = 17
    objective = TaskObjective(TASKS["pos"], {"train": sentences}, bert, tokenizer, recipe, 1)

    def batch_at(step: int) -> dict[str, torch.Tensor]:
        ids = pad_sequence(
            [torch.tensor(item.sequences[0]) for item in objective.batch(step)], batch_first=True
        )
        return {"input_ids": ids, "attention_mask": ids > 0, "labels": torch.where(ids > 0, 0, -100)}

    plain = sdpa_kernel(ANY_SHAPE_KERNELS)(
        plain_step(BertForTokenClassification(bert.config), batch_at, mixed)
    )
    return Training(objective, recipe, 1, DEVICE), plain


def seconds(step: Step, steps: int) -> float:
    started = time.perf_counter()
    for _ in range(steps):
        step()
    if DEVICE.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - started


def compare(name: str, training: Training, plain: Step, steps: int) -> None:
    warm_up = seconds(training.take_step, steps)
    seconds(plain, steps)
    before = training.tokens
    times = [(seconds(training.take_step, steps), seconds(plain, steps)) for _ in range(ROUNDS)]
    ratios = [theirs / ours for ours, theirs in times]
    speed = (training.tokens - before) / sum(ours for ours, _ in times)
    print(
        f"{name}: {speed:,.0f} tokens/s, {statistics.median(ratios):.2f} times the plain model"
        f" ({min(ratios):.2f} to {max(ratios):.2f}); warm-up {warm_up:.0f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20, help="steps in each timed round")
    steps = parser.parse_args().steps
    random.seed(0)
    print(f"{describe(DEVICE)}, torch {torch.__version__}")
    for mixed in (False, True):
        compare(f"pos, {'bf16' if mixed else 'fp32'}", *tagging(mixed), steps)
    for trains, length in (("everything", 128), ("embeddings", 512)):
        for compiled in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                name = f"pretraining {trains}, length {length}" + (", compiled" if compiled else "")
                compare(name, *pretraining(Path(folder), length, trains, compiled), steps)


if __name__ == "__main__":
    main()

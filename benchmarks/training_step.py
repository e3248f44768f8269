"""For a GPU: agreement with the plain model, then goodtok beside the Trainer.

It uses synthetic tokens and random weights, and needs neither Snakemake nor a network.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import BertForMaskedLM, BertModel

import lineups
import workloads
from goodtok.config.recipes import Architecture, Compute
from goodtok.corpus.shards import write_shards
from goodtok.encoder.loading import new_masked_lm, save_encoder
from goodtok.files import write_json
from goodtok.tasks.records import TaggedSentence
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.device import choose_device
from goodtok.training.loop import backpropagate
from race import Side, race, show, summarise

SMALL = Architecture(layers=2, width=128, heads=2, feed_forward=256, dropout=0)
ROUNDS = 5
# Of the gradient's norm. bf16 keeps 8 bits.
TOLERANCE = 0.03 if workloads.on_gpu() else 1e-4


def modelling(
    folder: Path, shape: Architecture, entries: int, recipe: Any, steps: int
) -> workloads.Modelling:
    tokenizer = _save_vocabulary(entries, folder)
    lines = (" ".join(random.choices(tokenizer.entries[5:], k=1000)) for _ in range(100))
    (folder / "text").write_text("\n".join(lines))
    write_shards(tokenizer, dict.fromkeys(("train", "heldout"), folder / "text"), folder)
    return workloads.Modelling(shape, folder, folder, recipe, steps)


def tagging(folder: Path, shape: Architecture, entries: int, steps: int) -> workloads.Tuning:
    """Sentence lengths are log-normal with a mean of 21 pieces, about those of Turkish-IMST under mBERT."""
    tokenizer = _save_vocabulary(entries, folder)
    save_encoder(new_masked_lm(shape, tokenizer), folder)
    words, lengths = (
        tokenizer.entries[5:5000],
        (1 + int(random.lognormvariate(2.8, 0.7)) for _ in range(3664)),
    )
    sentences: list[Any] = [
        TaggedSentence(id=str(n), words=random.choices(words, k=min(k, 200)), tags=["X"] * min(k, 200))
        for n, k in enumerate(lengths)
    ]
    return workloads.Tuning("pos", sentences, folder, folder, workloads.pos_recipe(), steps)


def _save_vocabulary(size: int, folder: Path) -> WordPiece:
    words = [f"w{number}" for number in range(size - len(SPECIAL_TOKENS))]
    tokenizer = WordPiece([*SPECIAL_TOKENS, *words], {"do_lower_case": False})
    tokenizer.save(folder)
    return tokenizer


def gradient_error(work: workloads.Tuning | workloads.Modelling, compute: Compute) -> float:
    """The largest relative distance from the plain fp32 model. CUDA graphs first replay in the third step."""
    device, objective = choose_device(), work.objective(compute)
    model: Any = objective.model.to(device).eval()
    if isinstance(work, workloads.Modelling):
        plain = BertForMaskedLM(model.config)
        plain.load_state_dict(model.state_dict(), strict=False)
    else:
        plain = BertModel.from_pretrained(work.encoder)
    plain.to(device).eval()
    errors = []
    for step in (0, 1, 1, 1):
        model.zero_grad()
        plain.zero_grad()
        backpropagate(objective.losses(0, step), device, mixed=True)
        ours = _gradient(model.bert)
        _plain_loss(plain, objective, step).backward()
        errors.append(((ours - (wanted := _gradient(plain.base_model))).norm() / wanted.norm()).item())
    return float(torch.tensor(errors).max())


def _plain_loss(plain: Any, objective: Any, step: int) -> torch.Tensor:
    as_tensor = partial(torch.tensor, device=plain.device)
    if isinstance(plain, BertForMaskedLM):
        inputs, labels = objective.masker.training_batch(objective.blocks["train"][0], 0, step)
        return plain(input_ids=as_tensor(inputs), labels=as_tensor(labels)).loss
    items = objective.batch(step)
    ids = pad_sequence([as_tensor(item.sequences[0]) for item in items], batch_first=True)
    words = plain(input_ids=ids, attention_mask=ids > 0).last_hidden_state[ids >= len(SPECIAL_TOKENS)]
    return -objective.head.classifier(words).log_softmax(-1)[:, objective.head.label_ids["X"]].mean()


def _gradient(bert: Any) -> torch.Tensor:
    return torch.cat([weight.grad.flatten() for weight in bert.encoder.parameters()])


def check_agreement(folder: Path) -> bool:
    recipe, errors = workloads.pretraining_recipe("everything", 8, 32), []
    works: dict[str, workloads.Tuning | workloads.Modelling] = {
        "pretraining": modelling(folder / "a", SMALL, 1001, recipe, 1),
        "fine-tuning": tagging(folder / "b", SMALL, 1001, 1),
    }
    for name, work in works.items():
        for setting, compute in lineups.settings_for(work).items():
            torch.compiler.reset()
            errors.append(gradient_error(work, compute.changed({"tokens_per_pass": 128})))
            print(f"{name}, {setting}: gradients differ by {errors[-1]:.1e} (limit {TOLERANCE})", flush=True)
    return all(error <= TOLERANCE for error in errors)


def comparisons(folder: Path, shape: Architecture, steps: int) -> Iterator[tuple[str, str, dict[str, Side]]]:
    for name, trains, batch, length in (
        ("pretrain", "everything", 64, 128),
        ("pretrain_embeddings", "embeddings", 16, 512),
    ):
        work = modelling(
            folder / name, shape, 71_007, workloads.pretraining_recipe(trains, batch, length), steps
        )
        yield name, f"{batch} x {length} tokens", lineups.modelling(work)
    yield "finetune", "pos, batch 32", lineups.tagging(tagging(folder / "pos", shape, 119_547, steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20, help="steps in each timed round")
    parser.add_argument("--output", type=Path, default=Path("results/benchmarks-gpu.json"))
    given, results, started = parser.parse_args(), {}, time.monotonic()
    random.seed(0)
    print(f"{workloads.device_name()}, torch {torch.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        agrees = check_agreement(Path(folder))
        for name, work, sides in comparisons(Path(folder), workloads.BERT_BASE, given.steps):
            results[name] = summarise(race(sides, ROUNDS), workloads.matmul_rate()) | {
                "work": work,
                "unit": "tokens",
            }
            show(name, results[name])
            write_json(given.output, results)
    print(f"{time.monotonic() - started:.0f} s in all")
    sys.exit(None if agrees else "A fast path disagrees with the plain model; see the first lines.")


if __name__ == "__main__":
    main()

"""For a GPU: goodtok beside the Trainer. Autotuning is what checks that they agree.

It uses synthetic tokens and random weights, and needs neither Snakemake nor a network.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

import lineups
import workloads
from goodtok.config.recipes import Architecture
from goodtok.files import write_json
from goodtok.models.loading import new_masked_lm, save_encoder
from goodtok.starters.trial.sizing import SIZES
from goodtok.training.autotune.synthetic import made_up_sentences, made_up_tokenizer, write_made_up_shards
from goodtok.training.operations import BERT_BASE
from race import Side, race, show, summarise

ROUNDS = 5


def modelling(
    folder: Path, shape: Architecture, entries: int, recipe: Any, steps: int
) -> workloads.Modelling:
    (tokenizer := made_up_tokenizer(entries)).save(folder)
    write_made_up_shards(tokenizer, 100_000, folder)
    return workloads.Modelling(shape, folder, folder, recipe, steps)


def tagging(folder: Path, shape: Architecture, entries: int, steps: int) -> workloads.Tuning:
    """As many sentences as Turkish-IMST has, and about as long under mBERT."""
    (tokenizer := made_up_tokenizer(entries)).save(folder)
    save_encoder(new_masked_lm(shape, tokenizer), folder)
    sentences = made_up_sentences(made_up_tokenizer(min(entries, 5000)), 3664, 23, 200)
    return workloads.Tuning("pos", sentences, folder, folder, workloads.pos_recipe(), steps)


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
    causal = workloads.causal_modelling(folder / "causal", SIZES[-1], 32_000, steps)
    yield "pretrain_causal", "Llama of 12 layers, 32 x 512 tokens", lineups.causal_modelling(causal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the comparisons; all if left out")
    parser.add_argument("--steps", type=int, default=20, help="steps in each timed round")
    parser.add_argument("--output", type=Path, default=Path("results/benchmarks-gpu.json"))
    given, results, started = parser.parse_args(), {}, time.monotonic()
    print(f"{workloads.device_name()}, torch {torch.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        for name, work, sides in comparisons(Path(folder), BERT_BASE, given.steps):
            if given.names and name not in given.names:
                continue
            results[name] = summarise(race(sides, ROUNDS), workloads.matmul_rate()) | {
                "work": work,
                "unit": "tokens",
            }
            show(name, results[name])
            write_json(given.output, results)
    print(f"{time.monotonic() - started:.0f} s in all")


if __name__ == "__main__":
    main()

"""For a GPU: goodtok beside the Trainer. Autotuning is what checks that they agree.

It uses synthetic tokens and random weights, and needs neither Snakemake nor a network.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

import lineups
import workloads
from goodtok.config.recipes import Architecture
from goodtok.errors import unknown
from goodtok.files import write_json
from goodtok.models.loading import new_masked_lm, save_encoder
from goodtok.starters.trial.sizing import SIZES
from goodtok.training.autotune.synthetic import made_up_sentences, made_up_tokenizer, write_made_up_shards
from goodtok.training.operations import BERT_BASE
from goodtok.training.rehearsal import SMALL
from race import Side, race, show, summarise

ROUNDS = 5
NAMES = ("pretrain", "pretrain_embeddings", "finetune", "pretrain_causal")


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


def comparison(name: str, folder: Path, layers: int, steps: int) -> tuple[str, dict[str, Side]]:
    """Without a GPU, the models and batches are toys, which only show that the script works."""
    shape, size, shrink = BERT_BASE.changed({"layers": layers}), SIZES[-1]._replace(layers=layers), 1
    if not workloads.on_gpu():
        shape, size, shrink, steps = SMALL, SIZES[0], 16, 1
    if name == "finetune":
        work = tagging(folder, shape, 119_547 // shrink, steps)
        return f"BERT of {shape.layers} layers, pos, batch 32", lineups.tagging(work)
    if name == "pretrain_causal":
        causal = workloads.causal_modelling(folder, size, 32_000 // shrink, steps)
        text = f"Llama of {size.layers} layers, {size.batch} x {size.length} tokens"
        return text, lineups.causal_modelling(causal)
    trains, batch, length = ("everything", 64, 128) if name == "pretrain" else ("embeddings", 16, 512)
    recipe = workloads.pretraining_recipe(trains, batch // shrink, length)
    sides = lineups.modelling(modelling(folder, shape, 71_007 // shrink, recipe, steps))
    return f"BERT of {shape.layers} layers, {recipe.batch} x {length} tokens", sides


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"among {', '.join(NAMES)}; all if left out")
    parser.add_argument("--steps", type=int, default=20, help="steps in each timed round")
    parser.add_argument("--layers", type=int, default=12, help="fewer compile sooner")
    parser.add_argument("--output", type=Path, default=Path("results/benchmarks-gpu.json"))
    given, results, started = parser.parse_args(), {}, time.monotonic()
    if others := set(given.names) - set(NAMES):
        parser.error(unknown("comparison", others.pop(), NAMES))
    print(f"{workloads.device_name()}, torch {torch.__version__}")
    for name in given.names or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            work, sides = comparison(name, Path(folder), given.layers, given.steps)
            laps = race(sides, ROUNDS)
        rate = workloads.matmul_rate() if workloads.on_gpu() else None
        results[name] = summarise(laps, rate) | {"work": work, "unit": "tokens"}
        show(name, results[name])
        write_json(given.output, results)
    print(f"{time.monotonic() - started:.0f} s in all")


if __name__ == "__main__":
    main()

"""The time to a fixed bits per byte: a trial's recipe, beside its earlier one and the transformers Trainer.

Each baseline trains for a fixed number of steps, and its score is the mark. goodtok trains for twice as long
each time until it passes every mark, and its time to each is interpolated. All runs have one thread.
"""

import argparse
import math
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from goodtok.config.catalog import TokenizerTraining
from goodtok.config.recipes import Architecture, Compute, Phase, Pretraining
from goodtok.corpus.documents import write_documents
from goodtok.corpus.shards import open_blocks, write_shards
from goodtok.files import write_json
from goodtok.formats.articles import line_batches
from goodtok.formats.text import read_documents
from goodtok.starters.trial.sizing import SIZES
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.families import train_tokenizer
from goodtok.tokenizer.forms import CAUSAL
from goodtok.training.bits import score_file
from goodtok.training.jobs import PretrainingJob, bytes_per_token
from goodtok.training.loop import Training
from goodtok.training.objectives.causal import CausalLanguageModelling
from goodtok.training.team import ALONE

LANGUAGES = ("hu", "ru")
ENTRIES, DOCUMENTS, HELDOUT_BYTES, CUT_BYTES = 4000, 2000, 100_000, 126
SIZE, CPU = SIZES[0], torch.device("cpu")
# What the trial of release 0.1 took at that size.
EARLIER_ARCHITECTURE = SIZE.architecture.changed({"heads": 2, "tied": True})
BATCH, LENGTH, EARLIER_RATE, WEIGHT_DECAY = 8, 128, 6e-3, 0.1
TRAINER_RATES = (1.5e-3, 3e-3, 6e-3)


class Run(NamedTuple):
    seconds: float
    bits_per_byte: float


def prepare(text: Path, folder: Path) -> None:
    write_documents(lambda: islice(read_documents(text), DOCUMENTS), folder, HELDOUT_BYTES)
    splits = {split: folder / f"{split}.jsonl" for split in ("train", "heldout")}
    training = TokenizerTraining(size=ENTRIES, family="byte-bpe")
    (tokenizer := train_tokenizer(line_batches([splits["train"]]), training, CAUSAL)).save(
        folder / "tokenizer"
    )
    write_shards(tokenizer, splits, folder / "tokens")


def scored(model: Any, folder: Path, started: float) -> Run:
    seconds, tokenizer = time.perf_counter() - started, load_causal_tokenizer(folder / "tokenizer")
    return Run(
        seconds, score_file(model.eval(), tokenizer, folder / "heldout.jsonl", CUT_BYTES)["bits_per_byte"]
    )


def with_goodtok(folder: Path, architecture: Architecture, recipe: Pretraining) -> Run:
    job = PretrainingJob.of(
        recipe, folder / "tokens", tokenizer=folder / "tokenizer", architecture=architecture
    )
    learner = CausalLanguageModelling.for_job(job, Compute(), CPU, ALONE)
    training, started = Training(learner, job.recipe, job.recipe.seed, CPU), time.perf_counter()
    while training.step < training.total_steps:
        training.take_step()
    return scored(learner.model, folder, started)


def trials_recipe(folder: Path, steps: int) -> Run:
    """At the first of its rates, without the tries and the branch."""
    recipe = SIZE.recipe(steps, bytes_per_token(folder / "tokens"))
    return with_goodtok(
        folder, SIZE.architecture, recipe.changed({"learning_rate": recipe.rates[0], "branches": []})
    )


def earlier_recipe(folder: Path, steps: int) -> Run:
    phases = [Phase(steps=steps, length=LENGTH, warmup=steps // 5)]
    settings = {"batch": BATCH, "learning_rate": EARLIER_RATE, "weight_decay": WEIGHT_DECAY, "phases": phases}
    recipe = Pretraining.parse({"objective": "causal", "trains": "everything", **settings})
    return with_goodtok(folder, EARLIER_ARCHITECTURE, recipe)


def with_trainer(folder: Path, steps: int, rate: float) -> Run:
    """A stock Llama of the same size, whose blocks begin as they will when it is scored."""
    transformers.set_seed(0)
    bos, blocks = (
        load_causal_tokenizer(folder / "tokenizer").bos,
        open_blocks(folder / "tokens", "train", LENGTH),
    )
    rows = torch.from_numpy(np.pad(blocks.astype(np.int64), ((0, 0), (1, 0)), constant_values=bos))
    config = transformers.LlamaConfig(
        vocab_size=ENTRIES,
        num_hidden_layers=SIZE.layers,
        hidden_size=SIZE.width,
        num_attention_heads=SIZE.architecture.heads,
        intermediate_size=SIZE.architecture.feed_forward,
        use_cache=False,
    )
    arguments = transformers.TrainingArguments(
        str(folder / "trainer"),
        per_device_train_batch_size=BATCH,
        max_steps=steps,
        learning_rate=rate,
        warmup_steps=steps // 10,
        weight_decay=WEIGHT_DECAY,
        optim="adamw_torch_fused",
        use_cpu=True,
        logging_strategy="no",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    model, examples = (
        transformers.LlamaForCausalLM(config),
        [{"input_ids": row, "labels": row} for row in rows],
    )
    trainer = transformers.Trainer(model, arguments, train_dataset=examples)
    trainer.remove_callback(transformers.PrinterCallback)
    started = time.perf_counter()
    trainer.train()
    return scored(model, folder, started)


def seconds_to(mark: float, runs: list[Run]) -> float:
    """`runs` get longer and better. A mark that even the first has passed counts as taking all of that."""
    bits, times = zip(*((run.bits_per_byte, math.log(run.seconds)) for run in reversed(runs)), strict=True)
    return math.exp(np.interp(mark, bits, times, left=math.inf))


def measure(text: Path, steps: int) -> dict[str, Any]:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        prepare(text, folder := Path(name))
        tried = {rate: with_trainer(folder, steps, rate) for rate in TRAINER_RATES}
        best = min(tried, key=lambda rate: tried[rate].bits_per_byte)
        marks = {
            "The recipe of release 0.1": earlier_recipe(folder, steps),
            f"The Trainer at {best}": tried[best],
        }
        ours = [trials_recipe(folder, steps // 4)]
        while ours[-1].bits_per_byte > min(run.bits_per_byte for run in marks.values()) and len(ours) < 5:
            ours.append(trials_recipe(folder, steps // 4 * 2 ** len(ours)))
    baselines = {
        name: run._asdict() | {"ratio": run.seconds / seconds_to(run.bits_per_byte, ours)}
        for name, run in marks.items()
    }
    return {"baselines": baselines, "goodtok": ours, "trainer_by_rate": tried}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", type=Path, required=True, help="a folder with text/hu.jsonl.bz2 and ru's")
    parser.add_argument("--steps", type=int, default=800, help="of each baseline")
    parser.add_argument("--output", type=Path, default=Path("results/benchmarks-learning.json"))
    given = parser.parse_args()
    texts = [given.mirror / f"text/{code}.jsonl.bz2" for code in LANGUAGES]
    if missing := [text for text in texts if not text.exists()]:
        parser.error(f"{missing[0]} does not exist; set GOODTOK_MIRROR")
    with ProcessPoolExecutor(len(texts), multiprocessing.get_context("spawn")) as pool:
        results = dict(zip(LANGUAGES, pool.map(partial(measure, steps=given.steps), texts), strict=True))
    write_json(given.output, results)
    for code, result in results.items():
        for name, run in result["baselines"].items():
            print(
                f"{code}: {name} takes {run['seconds']:.0f} s to {run['bits_per_byte']:.3f} bits per byte,"
                f" which is {run['ratio']:.2f} times our time"
            )


if __name__ == "__main__":
    main()

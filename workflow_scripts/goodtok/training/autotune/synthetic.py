"""A workload's real learner, on made-up tokens and random weights."""

import math
from pathlib import Path

import numpy as np

from goodtok.config.recipes import Architecture, Compute, Finetuning, Phase, Pretraining
from goodtok.corpus.shards import write_shards
from goodtok.models.loading import new_masked_lm
from goodtok.tasks import TASKS
from goodtok.tasks.records import Example, TaggedSentence
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.autotune.workload import Workload
from goodtok.training.device import choose_device, seed_torch
from goodtok.training.jobs import PretrainingJob
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.objectives.blocks import LanguageModelling
from goodtok.training.streams import Stream
from goodtok.training.task_learner import TaskLearner
from goodtok.training.team import ALONE

ENDLESS = 10**6
BATCHES = 8
# Of the logarithm of a sentence's length, as in Turkish-IMST under mBERT.
LENGTH_SPREAD = 0.7

MadeUp = LanguageModelling | TaskLearner


def made_up_tokenizer(entries: int) -> WordPiece:
    words = [f"w{number}" for number in range(entries - len(SPECIAL_TOKENS))]
    return WordPiece([*SPECIAL_TOKENS, *words], {"do_lower_case": False})


def write_made_up_shards(tokenizer: WordPiece, tokens: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    words = np.random.default_rng(0).choice(tokenizer.entries[len(SPECIAL_TOKENS) :], tokens)
    (text := folder / "text.txt").write_text(" ".join(words) + "\n")
    write_shards(tokenizer, {"train": text, "heldout": text}, folder)


def made_up_sentences(tokenizer: WordPiece, count: int, typical: int, longest: int) -> list[Example]:
    random, words = np.random.default_rng(0), np.array(tokenizer.entries[len(SPECIAL_TOKENS) :])
    lengths = random.lognormal(math.log(typical) - LENGTH_SPREAD**2 / 2, LENGTH_SPREAD, count)
    return [
        TaggedSentence(
            id=str(number),
            words=random.choice(words, size).tolist(),
            tags=random.choice(["NOUN", "VERB", "X"], size).tolist(),
        )
        for number, size in enumerate(lengths.clip(3, longest).astype(int) - 2)
    ]


def made_up_pretraining(
    architecture: Architecture, recipe: Pretraining, entries: int, compute: Compute, folder: Path
) -> LanguageModelling:
    tokenizer = made_up_tokenizer(entries)
    write_made_up_shards(tokenizer, recipe.batch * recipe.longest, folder)
    tokenizer.save(folder / "tokenizer")
    job = PretrainingJob(recipe, folder, folder / "tokenizer", architecture)
    return OBJECTIVES[recipe.objective].learner().for_job(job, compute, choose_device(), ALONE)


def made_up_learner(workload: Workload, compute: Compute, folder: Path) -> MadeUp:
    """The same data and weights at every call, on the device. `folder` must outlive the learner."""
    longest = max(workload.lengths)
    shape = workload.shape.changed({"positions": longest})
    # With weight decay, fine-tuning keeps the whole table of embeddings, which transformers can read too.
    common = {"learning_rate": 1e-5, "weight_decay": 0.01}
    common |= {"batch": workload.batch, "mixed_precision": workload.mixed_precision}
    if workload.pretrains:
        phases = [Phase(steps=ENDLESS, length=length) for length in workload.lengths]
        own = {"trains": workload.trains, "phases": phases, "new_adapter": workload.adapter}
        return made_up_pretraining(shape, Pretraining.parse(common | own), workload.entries, compute, folder)
    tokenizer = made_up_tokenizer(workload.entries)
    seed_torch(0, Stream.WEIGHTS)
    bert = new_masked_lm(shape, tokenizer).bert
    tuning = Finetuning.parse(
        common | {"length": longest, "epochs": ENDLESS, "task_adapter": workload.adapter}
    )
    sentences = made_up_sentences(tokenizer, BATCHES * workload.batch, workload.tokens or longest, longest)
    splits = {"train": sentences, "dev": sentences}
    learner = TaskLearner(TASKS["pos"], splits, bert, tokenizer, tuning, 1, compute)
    learner.model.to(choose_device())
    return learner

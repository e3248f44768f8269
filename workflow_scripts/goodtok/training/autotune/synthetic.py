"""A workload's real objective, on made-up tokens and random weights."""

import math
from pathlib import Path

import numpy as np

from goodtok.config.recipes import Architecture, Compute, Finetuning, Phase, Pretraining
from goodtok.corpus.shards import write_shards
from goodtok.models.causal import new_causal_lm
from goodtok.models.loading import new_masked_lm
from goodtok.tasks import TASKS
from goodtok.tasks.records import Example, TaggedSentence
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.autotune.workload import Workload
from goodtok.training.device import choose_device, seed_torch
from goodtok.training.objectives.causal import CausalLanguageModelling
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.objectives.task import TaskObjective
from goodtok.training.streams import Stream

ENDLESS = 10**6
BATCHES = 8
# Of the logarithm of a sentence's length, as in Turkish-IMST under mBERT.
LENGTH_SPREAD = 0.7

MadeUp = MaskedLanguageModelling | TaskObjective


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


def made_up_causal(
    architecture: Architecture, recipe: Pretraining, entries: int, compute: Compute, folder: Path
) -> CausalLanguageModelling:
    words, length = made_up_tokenizer(entries), recipe.phases[0].length
    write_made_up_shards(words, BATCHES * recipe.batch * length, folder)
    seed_torch(0, Stream.WEIGHTS)
    tokenizer = CausalTokenizer.of(words, {})
    model = new_causal_lm(architecture, tokenizer, length).to(choose_device())
    return CausalLanguageModelling(model, tokenizer, folder, recipe, compute)


def made_up_objective(workload: Workload, compute: Compute, folder: Path) -> MadeUp:
    """The same data and weights at every call, on the device. `folder` must outlive the objective."""
    tokenizer, longest, device = made_up_tokenizer(workload.entries), max(workload.lengths), choose_device()
    seed_torch(0, Stream.WEIGHTS)
    model = new_masked_lm(workload.shape.changed({"positions": longest}), tokenizer)
    # With weight decay, fine-tuning keeps the whole table of embeddings, which transformers can read too.
    common = {"learning_rate": 1e-5, "weight_decay": 0.01}
    common |= {"batch": workload.batch, "mixed_precision": workload.mixed_precision}
    if workload.pretrains:
        phases = [Phase(steps=ENDLESS, length=length) for length in workload.lengths]
        own = {"trains": workload.trains, "phases": phases, "new_adapter": workload.adapter}
        write_made_up_shards(tokenizer, workload.batch * longest, folder)
        recipe = Pretraining.parse(common | own)
        return MaskedLanguageModelling(model.to(device), tokenizer, folder, recipe, compute)
    tuning = Finetuning.parse(
        common | {"length": longest, "epochs": ENDLESS, "task_adapter": workload.adapter}
    )
    sentences = made_up_sentences(tokenizer, BATCHES * workload.batch, workload.tokens or longest, longest)
    splits, size = {"train": sentences, "dev": sentences}, compute.finetuning_tokens_per_pass
    objective = TaskObjective(
        TASKS["pos"], splits, model.bert, tokenizer, tuning, 1, size, compute.named_speedups
    )
    objective.model.to(device)
    return objective

"""Fine-tune an encoder on a task, keep the best dev checkpoint, and save its predictions."""

import math
from pathlib import Path

import torch
from transformers import PreTrainedModel

from goodtok.cluster.notes import saving_on_interrupt
from goodtok.config.recipes import Compute, Finetuning
from goodtok.errors import InputError
from goodtok.models.adapter_files import read_adapter
from goodtok.models.adapters import adapters_of, add_adapter
from goodtok.models.loading import load_encoder, new_encoder
from goodtok.tasks import task_named
from goodtok.tasks.records import read_examples, write_examples
from goodtok.tasks.run_checks import divergence
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.fit import warn_of_losses
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.device import allow_tf32, choose_device, precision, seed_torch
from goodtok.training.jobs import FinetuningJob, split_files
from goodtok.training.loop import Training
from goodtok.training.monitor import Monitor
from goodtok.training.provenance import write_records
from goodtok.training.rates import train_at_best_rate
from goodtok.training.state import State
from goodtok.training.streams import Stream
from goodtok.training.task_learner import TaskLearner


def finetune(
    job: FinetuningJob, state: State, compute: Compute, result: Path, deadline: float, monitor: Monitor
) -> None:
    task, tokenizer, device = task_named(job.task), load_tokenizer(job.tokenizer), choose_device()
    allow_tf32(device, compute.tf32)
    splits = {split: read_examples(file, task.record) for split, file in split_files(job.dataset).items()}
    warn_of_losses(job.tokenizer, tokenizer, (" ".join(example.content) for example in splits["dev"]))

    def run(recipe: Finetuning, checkpoint: Path, folder: Path | None) -> Training:
        assert folder
        seed_torch(job.seed, Stream.WEIGHTS)
        learner = TaskLearner(task, splits, _encoder(job, tokenizer), tokenizer, recipe, job.seed, compute)
        training = Training(learner, recipe, job.seed, device)
        if recipe.evaluate_at_start and not checkpoint.exists():
            training.evaluate(phase=0)
        with saving_on_interrupt():
            training.run(checkpoint, compute.checkpoint_seconds, deadline, monitor)
            learner.restore_weights(learner.memory["best_weights"])
            learner.model.eval()
            with torch.no_grad(), precision(device, training.mixed):
                for split in splits.keys() - {"train"}:
                    write_examples(folder / "predictions" / f"{split}.jsonl", learner.predict(split))
            if state.identity["settings"]["recipe"].get("keep_weights"):
                learner.save_weights(folder / "weights")
                tokenizer.save(folder / "weights")
            write_records(folder, training, monitor, **_facts(job, learner))
        return training

    train_at_best_rate(job.recipe, state, run, result)


def _encoder(job: FinetuningJob, tokenizer: Tokenizer) -> PreTrainedModel:
    if job.architecture:
        return new_encoder(job.architecture, tokenizer)
    assert job.encoder
    bert = load_encoder(job.encoder)
    if job.encoder_has_adapter and not adapters_of(bert):
        raise InputError(f"{job.encoder} lacks the language adapter that this model is pretrained with")
    if job.language_adapter:
        if adapters_of(bert):
            raise InputError(f"{job.encoder} already has a language adapter")
        add_adapter(bert, read_adapter(job.language_adapter, bert.config))
    return bert


def _facts(job: FinetuningJob, learner: TaskLearner) -> dict[str, object]:
    facts = {"best_step": learner.memory["best_step"], "speedups": learner.speedups.in_use}
    facts["tokens_per_pass"] = learner.tokens_per_pass if math.isfinite(learner.tokens_per_pass) else None
    if job.encoder and (curve := job.encoder / "curve.jsonl").exists() and (rise := divergence(curve)):
        facts["encoder_diverged"] = rise
    return facts

"""Pretrain a model on token shards, and save it with its tokenizer."""

from dataclasses import replace
from pathlib import Path

from goodtok.cluster.notes import saving_on_interrupt
from goodtok.config.recipes import Compute, Pretraining
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.jobs import PretrainingJob, training_tokens
from goodtok.training.loop import Training
from goodtok.training.monitor import Monitor
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.provenance import write_records
from goodtok.training.rates import train_at_best_rate
from goodtok.training.state import State
from goodtok.training.team import ALONE, Team


def pretrain(
    job: PretrainingJob,
    state: State,
    compute: Compute,
    result: Path,
    deadline: float,
    monitor: Monitor | None,
    team: Team = ALONE,
) -> None:
    """Of a team, only the leader has a monitor, and writes."""
    device = choose_device()
    allow_tf32(device, compute.tf32)

    def run(recipe: Pretraining, checkpoint: Path, folder: Path | None) -> Training:
        own = replace(job, recipe=recipe)
        learner = OBJECTIVES[recipe.objective].learner().for_job(own, compute, device, team)
        facts = learner.facts(own)
        training = Training(learner, recipe, recipe.seed, device, team)
        if folder and not checkpoint.exists():
            training.evaluate(phase=0)
        with saving_on_interrupt():
            training.run(checkpoint, compute.checkpoint_seconds, deadline, monitor)
            if monitor and folder:
                learner.save(folder)
                facts |= {"speedups": learner.speedups.in_use, "tokens_per_pass": learner.tokens_per_pass}
                write_records(folder, training, monitor, corpus_tokens=training_tokens(job.tokens), **facts)
        return training

    train_at_best_rate(job.recipe, state, run, result, team)

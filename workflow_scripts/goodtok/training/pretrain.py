"""Pretrain a model on token shards, and save it with its tokenizer."""

from pathlib import Path

from goodtok.config.recipes import Compute
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.jobs import PretrainingJob, training_tokens
from goodtok.training.loop import Training
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.provenance import write_records
from goodtok.training.state import State
from goodtok.training.team import ALONE, Team


def pretrain(
    job: PretrainingJob, state: State, compute: Compute, result: Path, deadline: float, team: Team = ALONE
) -> None:
    device = choose_device()
    allow_tf32(device, compute.tf32)
    learner = OBJECTIVES[job.recipe.objective].learner().for_job(job, compute, device, team)
    facts = learner.facts(job)
    training = Training(learner, job.recipe, job.recipe.seed, device, team)
    if not state.checkpoint.exists():
        training.evaluate(phase=0)
    training.run(state.checkpoint, compute.checkpoint_seconds, deadline)
    if team.leads:
        learner.save(result)
        facts |= {"speedups": learner.speedups.in_use, "tokens_per_pass": compute.pretraining_pass}
        write_records(result, training, state, corpus_tokens=training_tokens(job.tokens), **facts)

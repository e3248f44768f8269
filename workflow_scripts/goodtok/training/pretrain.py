"""Pretrain a model on token shards, and save it with its tokenizer."""

import math
from pathlib import Path

from goodtok.config.recipes import Compute
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.jobs import PretrainingJob, training_tokens
from goodtok.training.loop import Training
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.provenance import speed_facts, write_records
from goodtok.training.requirements import require_compiler
from goodtok.training.state import State
from goodtok.training.team import ALONE, Team


def pretrain(
    job: PretrainingJob,
    state: State,
    compute: Compute,
    result: Path,
    deadline: float = math.inf,
    team: Team = ALONE,
) -> None:
    device = choose_device()
    if device.type == "cuda" and (compute.compile or "cuda_graphs" in compute.named_speedups):
        require_compiler()
    allow_tf32(device, compute.tf32)
    learner = OBJECTIVES[job.recipe.objective].learner().for_job(job, compute, device, team)
    facts = learner.facts(job)
    training = Training(learner, job.recipe, job.recipe.seed, device, team)
    if not state.checkpoint.exists():
        training.evaluate(phase=0)
    training.run(state.checkpoint, compute.checkpoint_seconds, deadline)
    if team.leads:
        learner.save(result)
        facts |= speed_facts(compute, device, pretrains=True)
        write_records(result, training, state.identity, corpus_tokens=training_tokens(job.tokens), **facts)

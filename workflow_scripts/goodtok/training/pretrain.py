"""Pretrain a model on token shards, and save it with its tokenizer."""

from pathlib import Path

from goodtok.cluster.notes import saving_on_interrupt
from goodtok.config.recipes import Compute
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.jobs import PretrainingJob, training_tokens
from goodtok.training.loop import Training
from goodtok.training.monitor import Monitor
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.provenance import write_records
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
    learner = OBJECTIVES[job.recipe.objective].learner().for_job(job, compute, device, team)
    facts = learner.facts(job)
    training = Training(learner, job.recipe, job.recipe.seed, device, team)
    if not state.checkpoint.exists():
        training.evaluate(phase=0)
    with saving_on_interrupt():
        training.run(state.checkpoint, compute.checkpoint_seconds, deadline, monitor)
        if monitor:
            learner.save(result)
            facts |= {"speedups": learner.speedups.in_use, "tokens_per_pass": learner.tokens_per_pass}
            write_records(result, training, monitor, corpus_tokens=training_tokens(job.tokens), **facts)

"""Pretrain a model on token shards, and save it with its tokenizer."""

import math
from pathlib import Path

from goodtok.config.recipes import Compute
from goodtok.encoder.loading import save_encoder
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.jobs import PretrainingJob, training_tokens
from goodtok.training.loop import Training
from goodtok.training.objectives.masked import MaskedLanguageModelling, starting_model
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
    tokenizer, device = load_tokenizer(job.tokenizer), choose_device()
    if device.type == "cuda" and (compute.compile or "cuda_graphs" in compute.named_speedups):
        require_compiler()
    allow_tf32(device, compute.tf32)
    model = starting_model(job, tokenizer).to(device)
    objective = MaskedLanguageModelling(model, tokenizer, job.tokens, job.recipe, compute, team)
    training = Training(objective, job.recipe, job.recipe.seed, device, team)
    if not state.checkpoint.exists():
        training.evaluate(phase=0)
    training.run(state.checkpoint, compute.checkpoint_seconds, deadline)
    if team.leads:
        save_encoder(model, result)
        tokenizer.save(result)
        facts = speed_facts(compute, device, pretrains=True)
        write_records(result, training, state.identity, corpus_tokens=training_tokens(job.tokens), **facts)

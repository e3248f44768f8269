"""Pretrain a model on token shards, and save it with its tokenizer."""

import math
from pathlib import Path
from typing import Any

import torch

from goodtok.config.recipes import Compute
from goodtok.models.auto_tokenizer import pin_tokenizer
from goodtok.models.loading import save_encoder
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.device import allow_tf32, choose_device
from goodtok.training.jobs import PretrainingJob, training_tokens
from goodtok.training.loop import Training
from goodtok.training.objectives import causal
from goodtok.training.objectives.blocks import LanguageModelling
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
    device = choose_device()
    if device.type == "cuda" and (compute.compile or "cuda_graphs" in compute.named_speedups):
        require_compiler()
    allow_tf32(device, compute.tf32)
    tokenizer, objective, facts = _prepared(job, compute, device, team)
    training = Training(objective, job.recipe, job.recipe.seed, device, team)
    if not state.checkpoint.exists():
        training.evaluate(phase=0)
    training.run(state.checkpoint, compute.checkpoint_seconds, deadline)
    if team.leads:
        save_encoder(objective.model, result)
        tokenizer.save(result)
        if job.recipe.is_causal:
            pin_tokenizer(result)
        facts |= speed_facts(compute, device, pretrains=True)
        write_records(result, training, state.identity, corpus_tokens=training_tokens(job.tokens), **facts)


def _prepared(
    job: PretrainingJob, compute: Compute, device: torch.device, team: Team
) -> tuple[Tokenizer, LanguageModelling, dict[str, Any]]:
    """With what the provenance says of the model."""
    rest = job.tokens, job.recipe, compute, team
    if job.recipe.is_causal:
        own = causal.tokenizer_of(job)
        model = causal.starting_model(job, own).to(device)
        return own, causal.CausalLanguageModelling(model, own, *rest), causal.facts_of(job, model)
    tokenizer = load_tokenizer(job.tokenizer)
    return tokenizer, MaskedLanguageModelling(starting_model(job, tokenizer).to(device), tokenizer, *rest), {}

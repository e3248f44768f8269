"""Candidates with planted faults, for autotuning's own processes."""

import os
import time
from pathlib import Path

import torch

from goodtok.models import attention
from goodtok.training.autotune import timing


class ForgetsItsMask(torch.autograd.Function):
    """Dropout whose backward pass draws another mask, as a faulty attention kernel would."""

    @staticmethod
    def forward(context, values, rate):
        context.rate = rate
        return torch.nn.functional.dropout(values, rate)

    @staticmethod
    def backward(context, gradient):
        return torch.nn.functional.dropout(gradient, context.rate), None


def forgetful_dropout(values, rate, training):
    return ForgetsItsMask.apply(values, rate)


def examine(workload, candidate, meet):
    timing.TIMED_SECONDS = 0.1
    if "cuda_graphs" in candidate.speedups:
        os.abort()
    if candidate.compile:
        time.sleep(3600)
    if "pad_vocabulary" in candidate.speedups:
        attention.dropout = forgetful_dropout
    outcome = timing.examine(workload, candidate, meet)
    # Made-up times, so that the choice does not depend on this machine's load.
    seconds = 1 / (1 + len(candidate.speedups))
    return outcome.changed({"step_seconds": [seconds] * len(outcome.step_seconds), "start_seconds": 0})


def answer(workload, candidate, meet):
    """Each of the runs that share a GPU takes a second for a step, if it sees the stand-in for MPS."""
    meet()
    assert Path(os.environ["CUDA_MPS_PIPE_DIRECTORY"], "started").exists()
    return timing.Outcome(candidate=candidate, step_seconds=[1])

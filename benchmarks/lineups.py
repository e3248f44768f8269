"""The sides of each training benchmark. A GPU adds the compiled Trainer, and goodtok with speed-ups."""

from functools import partial
from typing import get_args

import baselines
from goodtok.config.recipes import Compute, Speedup
from race import BASELINE, OURS, Side
from workloads import CausalModelling, Modelling, Tuning, Work, on_gpu, train

# Variable-length attention stands apart, so that a fault in it hides nothing about the others.
SETTINGS = {
    OURS: Compute(compile=True),
    "goodtok, graphs": Compute(
        compile=True, speedups=[name for name in get_args(Speedup) if name != "varlen_attention"]
    ),
    "goodtok, varlen": Compute(compile=True, speedups=["varlen_attention"]),
}


def tagging(work: Tuning, fixed_padding: bool = False) -> dict[str, Side]:
    return _sides(work, partial(baselines.tag, work, fixed_padding=fixed_padding))


def modelling(work: Modelling) -> dict[str, Side]:
    return _sides(work, partial(baselines.model_language, work))


def causal_modelling(work: CausalModelling) -> dict[str, Side]:
    return _sides(work, partial(baselines.predict_next, work))


def settings_for(work: Work) -> dict[str, Compute]:
    """Pretraining has no padding to avoid, and a causal model takes no graphs."""
    if isinstance(work, CausalModelling):
        return {OURS: SETTINGS[OURS]}
    return {name: row for name, row in SETTINGS.items() if isinstance(work, Tuning) or "varlen" not in name}


def _sides(work: Work, trainer: partial[None]) -> dict[str, Side]:
    sides: dict[str, Side] = {name: partial(train, work, row) for name, row in settings_for(work).items()}
    if not on_gpu():
        return {OURS: sides[OURS], BASELINE: trainer}
    # Our pretraining is compiled there, and our fine-tuning is not.
    compiled = not isinstance(work, Tuning)
    other = "uncompiled baseline" if compiled else "compiled baseline"
    return sides | {
        BASELINE: partial(trainer, compiled=compiled),
        other: partial(trainer, compiled=not compiled),
    }

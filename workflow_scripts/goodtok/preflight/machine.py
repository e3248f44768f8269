"""Whether the machine that this runs on can train."""

import os
from functools import partial

from goodtok.cluster.gpus import leaving_gpu_free
from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.preflight.findings import Finding


def training_step(compute: Compute, gpus: int, cpu_allowed: bool, expects_gpu: bool) -> Finding:
    try:
        from goodtok.training.device import gpu_works
        from goodtok.training.rehearsal import rehearse
        from goodtok.training.requirements import gpu_fault, require_gpus

        require_gpus(gpus, cpu_allowed)
        place, not_compiled = leaving_gpu_free(partial(rehearse, compute))
        text = f"a step ran on {place}"
    except InputError as error:
        return Finding("FAILED", "Training", str(error))
    except Exception as error:  # Libraries, drivers and compilers fail in many ways.
        remedy = "Try compute.compile: false and no speedups, or another TORCH_BUILD (docs/install.md)"
        return Finding("FAILED", "Training", f"a step failed with {str(error).strip()[:400]!r}. {remedy}")
    if not gpu_works() and (expects_gpu or gpu_fault()):
        cause = gpu_fault() or "For more than a small study, use a machine or a partition that has one"
        return Finding(
            "warning", "Training", f"no GPU is usable on {os.uname().nodename}, so {text}. {cause}"
        )
    if not_compiled:
        remedy = "Compiling needs a C compiler (try `module load gcc`) and Python.h (Debian's python3-dev)"
        return Finding("warning", "Training", f"{text}, but uncompiled, after {not_compiled[0]}. {remedy}")
    return Finding("ok", "Training", text)

"""Whether the machine that this runs on can train."""

import os

from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.preflight.findings import Finding


def training_step(compute: Compute, gpus: int, cpu_allowed: bool, expects_gpu: bool) -> Finding:
    try:
        from goodtok.training.device import gpu_works
        from goodtok.training.rehearsal import rehearse
        from goodtok.training.requirements import gpu_fault, require_gpus

        require_gpus(gpus, cpu_allowed)
        text = f"a step ran on {rehearse(compute)}"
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
    return Finding("ok", "Training", text)

"""From `compute` with its `auto` to the settings that a job trains with."""

import logging
import math
import os
import time
from collections.abc import Sequence

import psutil
import torch
from filelock import Timeout

from goodtok.cluster.faults import BROKEN, UNAVAILABLE, sick_node
from goodtok.cluster.notes import SHARING, asked_to_stop
from goodtok.cluster.requests import RUN_MEMORY_MB
from goodtok.config.recipes import Compute
from goodtok.files import read_json
from goodtok.models.families import FAMILIES, OTHER
from goodtok.tasks import task_named
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.autotune.isolation import in_isolation
from goodtok.training.autotune.record import Candidate, Outcome, Record
from goodtok.training.autotune.search import FEWEST_STEPS, Search
from goodtok.training.autotune.timing import examine
from goodtok.training.autotune.workload import Workload
from goodtok.training.device import choose_device, describe, gpu_works
from goodtok.training.jobs import FinetuningJob, PretrainingJob, split_files
from goodtok.training.objectives import OBJECTIVES
from goodtok.training.operations import shape_in

log = logging.getLogger(__name__)


def has_candidates() -> bool:
    """No speed-up gains anything on a CPU."""
    return gpu_works()


def resolved(job: PretrainingJob | FinetuningJob, compute: Compute, deadline: float) -> Compute:
    """Runs what the record still lacks of the search for the job's workload."""
    if compute.speedups != "auto" or not has_candidates():
        return compute
    workload, steps = _work_of(job, compute)
    uncompiled = compute.changed({"compile": False})
    if sum(steps) < FEWEST_STEPS:
        return uncompiled
    if not workload:
        return compute
    # A lone run is over soon. Those that share a GPU would disturb the timing of one among them.
    waits = workload.pretrains or SHARING in os.environ
    search = run_search(workload, compute, deadline, waits)
    for line in search.left_out():
        log.info("left out %s", line)
    if chosen := search.choice(steps):
        log.info("training with %s", chosen.candidate)
        return chosen.candidate.applied_to(compute, workload)
    return uncompiled


def run_search(
    workload: Workload, compute: Compute, deadline: float = math.inf, waits: bool = True
) -> Search:
    """While another job runs the same search, it waits for that or takes what is known so far."""
    record = own_record()

    def measure(candidate: Candidate) -> Outcome | None:
        if asked_to_stop() or time.monotonic() + compute.trial_seconds > deadline:
            return None
        log.info("autotuning %s: %s", workload, candidate)
        outcome = in_isolation(examine, workload, candidate, compute.trial_seconds)
        if BROKEN.search(outcome.fault):
            raise sick_node(outcome.fault.partition(": ")[2])
        if outcome.fault:
            log.warning("Autotuning leaves out %s: it %s", candidate, outcome.fault)
        is_plain = not (candidate.compile or candidate.speedups or candidate.runs > 1)
        # If even the plain path dies, the node is at fault, and another may do better.
        died = is_plain and outcome.fault.startswith(("crashed", "failed", "did not"))
        if not died and not (candidate.runs == 1 and UNAVAILABLE.search(outcome.fault)):
            record.add(workload, outcome)
        return outcome

    patience = min(deadline - time.monotonic(), 10 * compute.trial_seconds) if waits else 0
    try:
        held = record.lock(workload).acquire(timeout=max(0, patience), poll_interval=1)
    except Timeout:
        return Search(workload, compute, record.current().outcomes(workload))
    with held:
        search = Search(workload, compute, record.current().outcomes(workload), measure)
        if compute.runs_per_job == "auto" and "SLURM_JOB_ID" in os.environ:
            search.shared(min(compute.training_threads, _room_for_runs()))
        return search


def own_record() -> Record:
    return Record(device=describe(choose_device()), torch=str(torch.__version__))


def _room_for_runs() -> int:
    memory = int(os.environ.get("SLURM_MEM_PER_NODE") or 0) or psutil.virtual_memory().available // 2**20
    return min(len(os.sched_getaffinity(0)), memory // RUN_MEMORY_MB)


def _work_of(job: PretrainingJob | FinetuningJob, compute: Compute) -> tuple[Workload | None, Sequence[int]]:
    """With its steps at each length. The speed-ups are written for BERT's layers."""
    if isinstance(job, PretrainingJob):
        steps = [phase.steps for phase in job.recipe.phases]
        if not OBJECTIVES[job.recipe.objective].is_autotuned:
            return None, steps
    else:
        with split_files(job.dataset)["train"].open("rb") as file:
            steps = [job.recipe.epochs * math.ceil(sum(1 for _ in file) / job.recipe.batch)]
    start = job.encoder if isinstance(job, FinetuningJob) else job.start
    shape = shape_in(start) if start else job.architecture
    kind = read_json(start / "config.json").get("model_type") if start else shape and shape.family
    if not (shape and FAMILIES.get(kind or "bert", OTHER).has_bert_layers):
        return None, steps
    if isinstance(job, PretrainingJob):
        entries = len(load_tokenizer(job.tokenizer))
        return Workload.of_pretraining(job.recipe, shape, entries, compute.pretraining_gpus), steps
    return Workload.of_finetuning(job.recipe, shape, task_named(job.task).typical_tokens), steps

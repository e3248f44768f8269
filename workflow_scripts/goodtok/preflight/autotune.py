"""The part of `check` that tries the speed-ups for each kind of training job to come."""

import math
from collections.abc import Iterator

from goodtok.cluster.notes import SickNode
from goodtok.config.recipes import Compute
from goodtok.preflight.findings import Finding
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Cell
from goodtok.study.sizes import Sizes
from goodtok.study.stages import FINETUNING, PRETRAINING
from goodtok.training.autotune.search import FEWEST_STEPS
from goodtok.training.autotune.workload import Workload

SUBJECT = "Speed-ups"


def workloads_to_come(downloads: Downloads) -> list[Workload]:
    grid = downloads.layout.grid
    if grid.config.compute.speedups != "auto":
        return []
    sizes, remaining = Sizes(grid), downloads.standing.remaining()
    models = (job.wildcards.values() for job in remaining if job.stage is PRETRAINING)
    found = [
        sizes.pretraining(language, model)
        for language, model in models
        if sizes.is_autotuned(language, model)
        and sum(phase.steps for phase in grid.recipe_of(language, model).phases) >= FEWEST_STEPS
    ]
    runs = (job.wildcards for job in remaining if job.stage is FINETUNING)
    cells = dict.fromkeys(Cell(run["language"], run["model"], run["task"]) for run in runs)
    tuned = (cell for cell in cells if sizes.is_autotuned(cell.language, cell.model))
    found += [sizes.finetuning(cell) for cell in tuned if sizes.steps(cell) >= FEWEST_STEPS]
    return list({workload.as_json(): workload for workload in found}.values())


def try_speedups(
    workloads: list[Workload], compute: Compute, deadline: float = math.inf
) -> Iterator[Finding]:
    from goodtok.training.autotune.resolve import has_candidates, own_record, run_search

    for workload in workloads if has_candidates() else ():
        try:
            search = run_search(workload, compute, deadline)
            best = search.shared(compute.training_threads)
        except SickNode as error:
            yield Finding("FAILED", SUBJECT, str(error))
            return
        left_out = "".join(f" Left out: {line}." for line in search.left_out())
        if best:
            plain = next(outcome for outcome in search.seen if not outcome.fault)
            gain = plain.step_seconds[0] / best.step_seconds[0]
            text = (
                f"for {workload}, the fastest is {best.candidate}, at {gain:.2f} times the plain path's speed"
            )
            yield Finding("ok", SUBJECT, f"{text}.{left_out} The record is {own_record().path}")
        else:
            text = f"nothing was timed for {workload}.{left_out} Its first training job tries again"
            yield Finding("warning", SUBJECT, text)

"""How long a study's trainings take: by its finished jobs, else by autotuning, else by assumed speeds."""

import math
from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

from goodtok.study.grid import Cell, Grid
from goodtok.study.sizes import BYTES_PER_TOKEN, Sizes
from goodtok.study.speeds import CPU_SPEEDS, GPU_SPEEDS, weights
from goodtok.training.attempts import ran_on_cpu
from goodtok.training.autotune.record import Record
from goodtok.training.autotune.search import Search
from goodtok.training.autotune.workload import Workload
from goodtok.training.operations import compute_ratio

# Words a second on one core: extraction and segmentation together, and one pass of a tokenizer.
CORPUS_SPEED, TOKENIZER_SPEED = 6_000, 330_000
SEGMENTER_EPOCH_SECONDS = 8
# The rest are guesses.
BYTES_PER_WEIGHT, BYTES_PER_ENTRY, RECORD_BYTES = 4, 10, 30e3

Provenance = dict[str, Any]


class Work(NamedTuple):
    disk: float = 0
    cpu_seconds: float = 0
    cores: int = 1
    gpu_seconds: float = 0
    # What timed it: "jobs" that have finished, "autotuning", or nothing.
    timed_by: str = ""
    # The share of its time that it takes if early stopping comes as soon as it can.
    shortest: float = 1


class Forecast:
    def __init__(self, sizes: Sizes, records: dict[tuple[str, ...], Provenance], cores: int = 0) -> None:
        """`records` are of finished trainings, by their wildcards. `cores` stand for a host without a GPU."""
        self.sizes, self.grid, config = sizes, sizes.grid, sizes.grid.config
        self.cells, self.on_cpu = self.grid.cells(), bool(cores) or config.cluster.gpu == "none"
        self.cores = min(config.compute.training_threads, cores or config.compute.training_threads)
        self.speeds = CPU_SPEEDS.on_cores(self.cores) if self.on_cpu else GPU_SPEEDS
        self.autotuned = None if self.on_cpu or config.compute.speedups != "auto" else Record.latest()
        # Speeds of different machines cannot be mixed, and the latest is the likeliest to be used again.
        latest = max(records.values(), key=lambda record: record["finished"], default={})
        self.device = latest.get("device") if not cores or ran_on_cpu(latest.get("device", "")) else None
        self._timed = defaultdict[object, list[tuple[str, Provenance]]](list)
        for (language, model, *run), record in records.items():
            if record["device"] == self.device and record["seconds"]:
                self._timed[_kind(self.grid, language, model, *run[:1])].append((language, record))

    def on_device(self, disk: float, seconds: float) -> Work:
        return Work(disk, seconds * self.cores, self.cores, 0 if self.on_cpu else seconds)

    def pretraining(self, language: str, model: str) -> Work:
        grid, sizes = self.grid, self.sizes
        recipe = grid.recipe_of(language, model).in_tokens(BYTES_PER_TOKEN)
        shape, entries = sizes.shape(language, model), sizes.entries(language, model)
        equal, reference = grid.equal_budget(language, model)
        if equal == "compute":
            other_entries = sizes.tokenizer_entries(language, reference)
            recipe = recipe.scaled(compute_ratio(recipe, shape, entries, other_entries))
        steps = [phase.steps for phase in recipe.phases]
        search = (
            self._search(sizes.pretraining(language, model)) if sizes.is_autotuned(language, model) else None
        )
        if alike := [record for _, record in self._timed[_kind(grid, language, model)]]:
            seconds, timed_by = recipe.amount / _speed(alike), "jobs"
        elif search and (choice := search.choice(steps)):
            seconds, timed_by = choice.seconds_for(steps) * grid.config.compute.pretraining_gpus, "autotuning"
        else:
            seconds, timed_by = self.speeds.pretraining_seconds(recipe, shape, entries), ""
        # A finished job's seconds include its branches, and not its other tries.
        runs = 1 if timed_by == "jobs" else recipe.work
        if (rates := len(recipe.rates)) > 1:
            runs *= rates if recipe.try_for == 1 else 1 + rates * recipe.try_for / recipe.work
        seconds *= runs
        disk = BYTES_PER_WEIGHT * weights(shape, entries) + BYTES_PER_ENTRY * entries + RECORD_BYTES
        return self.on_device(disk, seconds + self.speeds.start_up)._replace(timed_by=timed_by)

    def finetuning(self, language: str, model: str, task: str, seed: str) -> Work:
        cell, sizes = Cell(language, model, task), self.sizes
        recipe, data, steps = self.grid.finetuning(cell), sizes.data(cell), sizes.steps(cell)
        seconds, timed_by = self._run_seconds(cell, steps)
        soonest = min(steps, (recipe.patience + 1) * recipe.evaluate_every) if recipe.patience else steps
        shortest = self._run_seconds(cell, soonest)[0] / seconds
        alike = self._timed[_kind(self.grid, *cell)]
        if on_same_data := [_device_seconds(record) for code, record in alike if code == language]:
            seconds, timed_by, shortest = self.speeds.start_up + fmean(on_same_data), "jobs", 1
        elif alike:
            tokens = steps * recipe.batch * data.tokens_per_item
            seconds, timed_by = self.speeds.start_up + tokens / _speed([one for _, one in alike]), "jobs"
        seconds *= len(recipe.rates)
        disk = (sum(data.examples.values()) - data.examples["train"]) * data.bytes_per_example + RECORD_BYTES
        if recipe.keep_weights and not recipe.task_adapter:
            disk += BYTES_PER_WEIGHT * weights(sizes.shape(language, model), sizes.entries(language, model))
        return self.on_device(disk, seconds)._replace(timed_by=timed_by, shortest=shortest)

    def _run_seconds(self, cell: Cell, steps: int) -> tuple[float, str]:
        """A run's share of the device, if it ends at this step, and what timed it."""
        recipe, data = self.grid.finetuning(cell), self.sizes.data(cell)
        workload = self.sizes.finetuning(cell)
        shape, length, speeds = workload.shape, data.tokens_per_item, self.speeds
        dev, test = (
            speeds.prediction_seconds(data.examples.get(split, 0) * data.items_per_example, shape, length)
            for split in ("dev", "test")
        )
        # The last is for the predictions that are saved.
        scorings = recipe.evaluate_at_start + math.ceil(steps / recipe.evaluate_every) + 1
        seconds = steps * speeds.step_seconds(recipe, shape, length) + scorings * dev + test
        search = self._search(workload)
        if not (search and (alone := search.choice([steps])) and search.best):
            return speeds.start_up + seconds, ""
        shared = search.shared(self.grid.config.compute.training_threads) or search.best
        slowness = alone.step_seconds[0] / speeds.step_seconds(recipe, shape, workload.tokens or length)
        slowness *= shared.step_seconds[0] / search.best.step_seconds[0]
        start = (speeds.start_up + alone.start_seconds) / shared.candidate.runs
        return start + seconds * slowness, "autotuning"

    def _search(self, workload: Workload) -> Search | None:
        if not self.autotuned:
            return None
        return Search(workload, self.grid.config.compute, self.autotuned.outcomes(workload))


def _kind(grid: Grid, language: str, model: str, task: str = "") -> object:
    """What trainings of the same speed share."""
    if task:
        return "fine-tuning", task, grid.catalog.models[model].tuning
    *_, root = grid.lineage(language, model).values()
    return grid.model(language, model).pretraining, root.architecture


def _device_seconds(record: Provenance) -> float:
    return record["seconds"] * record.get("processes", 1)


def _speed(records: list[Provenance]) -> float:
    return sum(record["tokens"] for record in records) / sum(map(_device_seconds, records))

"""What a selection costs. Speeds come from finished jobs, else from the trial, else from assumptions."""

import math
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from goodtok import paths
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Cell, Grid
from goodtok.study.jobs import Job
from goodtok.study.sizes import BYTES_PER_TOKEN, WORDS_PER_DUMP_BYTE, Sizes
from goodtok.study.speeds import CPU_SPEEDS, GPU_SPEEDS, weights
from goodtok.study.status import Scanner, Status
from goodtok.training.autotune.record import Record
from goodtok.training.autotune.search import Search
from goodtok.training.autotune.workload import Workload
from goodtok.training.operations import compute_ratio

# Words a second on one core: extraction and segmentation together, and one pass of a tokenizer.
CORPUS_SPEED, TOKENIZER_SPEED = 6_000, 330_000
SEGMENTER_EPOCH_SECONDS = 8
# The rest are guesses.
TEXT_BYTES_PER_WORD, TOKEN_BYTES_PER_WORD = 20, 8
ENCODER_BYTES, SMALL_FILE_BYTES = 700e6, 2e6
BYTES_PER_WEIGHT, BYTES_PER_ENTRY, RECORD_BYTES = 4, 10, 30e3
SMALL_JOB_SECONDS = 1


class Cost(NamedTuple):
    stage: str
    language: str
    done: bool
    disk: float = 0
    cpu_seconds: float = 0
    gpu_seconds: float = 0
    measured: bool = False
    stale: bool = False
    # Whether its speed is that of the trial of speed-ups.
    tried: bool = False
    # The share of its time that it takes if early stopping comes as soon as it can.
    shortest: float = 1
    cores: int = 1


def _gpu_seconds(record: dict[str, Any]) -> float:
    return record["seconds"] * record.get("processes", 1)


class Estimate:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.scanner = grid, (scanner := Scanner(grid))
        self.layout, self.downloads = scanner.jobs.layout, Downloads(scanner.jobs.layout, scanner.jobs)
        scanner.jobs.require_own_inputs()
        self.remaining = set(self.downloads.standing.remaining())
        self._firsts: dict[object, object] = {}
        self.sizes, self.on_cpu = Sizes(grid), grid.config.cluster.gpu == "none"
        self.cores = grid.config.compute.training_threads
        self.speeds = CPU_SPEEDS.on_cores(self.cores) if self.on_cpu else GPU_SPEEDS
        self.trials = None if self.on_cpu or grid.config.compute.speedups != "auto" else Record.latest()
        self.encoders = {
            (language, model): scanner.encoder(language, model)
            for language in grid.config.languages
            for model in grid.pretrained_models(language)
        }
        self.runs = {cell: [scanner.run(cell, seed) for seed in grid.config.seeds] for cell in grid.cells()}
        statuses = [*self.encoders.values(), *(status for runs in self.runs.values() for status in runs)]
        records = [s.provenance for s in statuses if s.provenance and s.state != "stale"]
        # Speeds of different machines cannot be mixed, and the latest is the likeliest to be used again.
        self.device = max(records, key=lambda record: record["finished"])["device"] if records else None

    def without_gpu(self, cores: int) -> "Estimate":
        """The same work on a machine with these cores."""
        other = copy(self)
        other.on_cpu, other.cores, other.trials = True, min(self.cores, cores), None
        other.speeds = CPU_SPEEDS.on_cores(other.cores)
        other.device = self.device if str(self.device).startswith("CPU") else None
        return other

    def jobs(self) -> Iterator[Cost]:
        yield from self._downloads()
        for language in self.grid.config.languages:
            yield from self._preparation(language)
        yield from self._pretraining()
        yield from self._bits()
        yield from self._finetuning()

    def words(self, language: str) -> float:
        return self.sizes.words(language)

    def in_mirror(self, path: str) -> Path | None:
        return self.sizes.in_mirror(path)

    def _downloads(self) -> Iterator[Cost]:
        dumps = {
            self.layout.dump(self.grid.corpus(language)): self.words(language) / WORDS_PER_DUMP_BYTE
            for language in filter(self.grid.needs_corpus, self.grid.config.languages)
        }
        for path in self.downloads.needed():
            weights = path.startswith(f"resources/{paths.HUB_FOLDERS['weights']}/")
            size = dumps.get(path, ENCODER_BYTES if weights else SMALL_FILE_BYTES)
            yield Cost("Downloads", "", Path(path).exists(), 0 if self.in_mirror(path) else size)

    def _preparation(self, language: str) -> Iterator[Cost]:
        grid = self.grid
        words = self.words(language) if grid.needs_corpus(language) else 0

        def job(stage: str, described: Job, disk: float, seconds: float) -> Cost:
            state = self.scanner.stage(described).state
            done, stale = state == "finished" or described not in self.remaining, state == "stale"
            return Cost(stage, language, done, disk, seconds + SMALL_JOB_SECONDS, stale=stale)

        described = self.scanner.jobs
        if grid.causal_models(language):
            yield job(
                "Corpora", described.documents(language), words * TEXT_BYTES_PER_WORD, words / TOKENIZER_SPEED
            )
        if grid.needs_sentences(language):
            name = grid.corpus(language).segmenter
            if (
                name
                and not (row := grid.catalog.segmenters[name]).file
                and self._firsts.setdefault(name, language) == language
            ):
                yield job("Segmenters", described.segmenter(name), 0, row.epochs * SEGMENTER_EPOCH_SECONDS)
            seconds = words / (CORPUS_SPEED if name else TOKENIZER_SPEED)
            corpus = job("Corpora", described.segmentation(language), words * TEXT_BYTES_PER_WORD, seconds)
            yield corpus._replace(cores=grid.config.compute.corpus_threads)
        shards = dict.fromkeys(
            grid.model(language, model).tokenizer for model in grid.pretrained_models(language)
        )
        for name in dict.fromkeys([*grid.tokenizers(language), *shards]):
            one_pass, learnt = words / TOKENIZER_SPEED, grid.tokenizer(language, name).checkpoint is None
            yield job("Tokenizers", described.tokenizer(language, name), 0, one_pass * learnt)
            if name in shards:
                yield job(
                    "Token shards", described.tokens(language, name), words * TOKEN_BYTES_PER_WORD, one_pass
                )
        for task, cell in {cell.task: cell for cell in self.runs if cell.language == language}.items():
            data = self.sizes.data(cell)
            size = sum(data.examples.values()) * data.bytes_per_example
            yield job("Datasets", described.dataset(language, task), size, 0)

    def _pretraining(self) -> Iterator[Cost]:
        def kind(language: str, model: str) -> object:
            *_, root = self.grid.lineage(language, model).values()
            return self.grid.model(language, model).pretraining, root.architecture

        for key, status in self.encoders.items():
            recipe, shape, entries = (
                self.grid.recipe_of(*key),
                self.sizes.shape(*key),
                self.sizes.entries(*key),
            )
            equal, reference = self.grid.equal_budget(*key)
            if equal == "compute":
                recipe = recipe.scaled(
                    compute_ratio(recipe, shape, entries, self.sizes.tokenizer_entries(key[0], reference))
                )
            steps = [phase.steps for phase in recipe.phases]
            alike = self._records(
                [other for name, other in self.encoders.items() if kind(*name) == kind(*key)]
            )
            search = None if recipe.is_causal else self._search(self.sizes.pretraining(*key))
            tried = search and search.choice(steps)
            if alike:
                seconds = (
                    recipe.batch * sum(phase.steps * phase.length for phase in recipe.phases) / _speed(alike)
                )
            elif tried:
                seconds = tried.seconds_for(steps) * self.grid.config.compute.pretraining_gpus
            else:
                seconds = self.speeds.pretraining_seconds(recipe, shape, entries)
            disk = BYTES_PER_WEIGHT * weights(shape, entries) + BYTES_PER_ENTRY * entries + RECORD_BYTES
            trains = self._is_first(self.scanner.jobs.pretraining(*key), key[0])
            cost = self._training(
                "Pretraining", key[0], status, disk * trains, (seconds + self.speeds.start_up) * trains
            )
            yield cost._replace(measured=bool(alike), tried=bool(tried and not alike))

    def _bits(self) -> Iterator[Cost]:
        grid = self.grid
        for language in grid.config.languages:
            for model in grid.causal_models(language):
                # Each text's held-out part, or a tenth of it.
                sizes = (
                    min(grid.corpus(code).heldout_bytes, self.words(code) / WORDS_PER_DUMP_BYTE / 10)
                    for code in grid.scored_texts(language)
                )
                shape, entries = self.sizes.shape(language, model), self.sizes.entries(language, model)
                seconds = self.speeds.bits_seconds(sum(sizes) / BYTES_PER_TOKEN, shape, entries)
                job = self.scanner.jobs.bits(language, model)
                status = self.scanner.stage(job) if job in self.remaining else Status("finished")
                yield self._training("Bits per byte", language, status, RECORD_BYTES, seconds)

    def _is_first(self, job: Job, *place: str) -> bool:
        """A job that equals an earlier one only links its result."""
        return self._firsts.setdefault((*place, job.settings_digest), job) is job

    def _finetuning(self) -> Iterator[Cost]:
        def kind(cell: Cell) -> tuple[str, str | None]:
            return cell.task, self.grid.catalog.models[cell.model].tuning

        for cell, statuses in self.runs.items():
            recipe = self.grid.finetuning(cell)
            others = [other for other in self.runs if kind(other) == kind(cell)]
            twins = self._records(
                [s for other in others if other.language == cell.language for s in self.runs[other]]
            )
            alike = self._records([status for other in others for status in self.runs[other]])
            data, steps = self.sizes.data(cell), self.sizes.steps(cell)
            seconds, tried = self._run_seconds(cell, steps)
            soonest = min(steps, (recipe.patience + 1) * recipe.evaluate_every) if recipe.patience else steps
            shortest = 1 if twins else self._run_seconds(cell, soonest)[0] / seconds
            if alike:
                tokens = steps * recipe.batch * data.tokens_per_item
                seconds = self.speeds.start_up + (
                    fmean(map(_gpu_seconds, twins)) if twins else tokens / _speed(alike)
                )
            predicted = sum(data.examples.values()) - data.examples["train"]
            disk = predicted * data.bytes_per_example + RECORD_BYTES
            if recipe.keep_weights and not recipe.task_adapter:
                disk += BYTES_PER_WEIGHT * weights(self.sizes.shape(*cell[:2]), self.sizes.entries(*cell[:2]))
            if not self._is_first(self.scanner.jobs.finetuning(*cell, "1"), cell.language, cell.task):
                disk = seconds = 0
            for status in statuses:
                cost = self._training("Fine-tuning", cell.language, status, disk, seconds)
                yield cost._replace(measured=bool(alike), tried=tried and not alike, shortest=shortest)

    def _run_seconds(self, cell: Cell, steps: int) -> tuple[float, bool]:
        """A run's share of the device, if it ends at this step, and whether the trial gives its speed."""
        recipe, data, workload = (
            self.grid.finetuning(cell),
            self.sizes.data(cell),
            self.sizes.finetuning(cell),
        )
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
            return speeds.start_up + seconds, False
        shared = search.shared(self.grid.config.compute.training_threads) or search.best
        slowness = alone.step_seconds[0] / speeds.step_seconds(recipe, shape, workload.tokens or length)
        slowness *= shared.step_seconds[0] / search.best.step_seconds[0]
        return (speeds.start_up + alone.start_seconds) / shared.candidate.runs + seconds * slowness, True

    def _search(self, workload: Workload) -> Search | None:
        return (
            Search(workload, self.grid.config.compute, self.trials.outcomes(workload))
            if self.trials
            else None
        )

    def _records(self, statuses: list[Status]) -> list[dict[str, Any]]:
        usable = (status.provenance for status in statuses if status.state != "stale")
        return [
            record for record in usable if record and record["device"] == self.device and record["seconds"]
        ]

    def _training(self, stage: str, language: str, status: Status, disk: float, seconds: float) -> Cost:
        done, stale = status.state in ("finished", "unscored"), status.state == "stale"
        gpu_seconds = 0 if self.on_cpu else seconds
        return Cost(
            stage, language, done, disk, seconds * self.cores, gpu_seconds, stale=stale, cores=self.cores
        )


def _speed(records: list[dict[str, Any]]) -> float:
    return sum(record["tokens"] for record in records) / sum(map(_gpu_seconds, records))

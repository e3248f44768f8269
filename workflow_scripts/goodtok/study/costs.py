"""What a selection costs. Finished jobs give the speed where they can, and assumptions elsewhere."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from goodtok import paper, paths
from goodtok.files import read_json
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Cell, Grid
from goodtok.study.jobs import Job
from goodtok.study.status import Scanner, Status
from goodtok.tasks import TASKS


class Speeds(NamedTuple):
    """Tokens a second for BERT-base."""

    device: str
    everything: int
    embeddings: int
    finetuning: int


# From docs/speed.md.
GPU_SPEEDS = Speeds("one H100", 238_000, 396_000, 17_400)
CPU_SPEEDS = Speeds("2 CPU cores", 222, 267, 230)
# Words a second on one core: extraction and segmentation together, and one pass of a tokenizer.
CORPUS_SPEED, TOKENIZER_SPEED = 6_000, 330_000
# The rest are guesses.
TRAINING_EXAMPLES = 10_000
WIKIPEDIA_WORDS = 200e6
GROWTH_SINCE_PAPER = 2
WORDS_PER_DUMP_BYTE = 0.17
TEXT_BYTES_PER_WORD, TOKEN_BYTES_PER_WORD = 20, 8
ENCODER_BYTES, SMALL_FILE_BYTES = 600e6, 10e6
SMALL_JOB_SECONDS = 10


class Cost(NamedTuple):
    stage: str
    language: str
    done: bool
    disk: float = 0
    cpu_seconds: float = 0
    gpu_seconds: float = 0
    measured: bool = False
    stale: bool = False


def _gpu_seconds(record: dict[str, Any]) -> float:
    return record["seconds"] * record.get("processes", 1)


class Estimate:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.scanner = grid, (scanner := Scanner(grid))
        self.layout, self.downloads = scanner.jobs.layout, Downloads(scanner.jobs.layout, scanner.jobs)
        scanner.jobs.require_own_inputs()
        self.remaining = set(self.downloads.packed.remaining())
        self._firsts: dict[object, Job] = {}
        self.speeds = CPU_SPEEDS if grid.config.cluster.gpu == "none" else GPU_SPEEDS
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

    def jobs(self) -> Iterator[Cost]:
        yield from self._downloads()
        for language in self.grid.config.languages:
            yield from self._preparation(language)
        yield from self._pretraining()
        yield from self._finetuning()

    def words(self, language: str) -> float:
        corpus = self.grid.corpus(language)
        if size := sum(map(self._size, self.layout.corpus_files(corpus))):
            return size * WORDS_PER_DUMP_BYTE
        printed = paper.find("corpus_sizes", language=language, checkpoint="bert-base-multilingual-cased")
        return int(printed["words"]) * GROWTH_SINCE_PAPER if printed else WIKIPEDIA_WORDS

    def in_mirror(self, path: str) -> Path | None:
        mirror = self.grid.config.mirror
        place = Path(mirror or "", path.removeprefix("resources/"))
        return place if mirror and place.exists() else None

    def _size(self, path: str) -> int:
        place = self.in_mirror(path) or Path(path)
        return place.stat().st_size if place.is_file() else 0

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
        if grid.needs_corpus(language):
            yield job(
                "Corpora", described.segmentation(language), words * TEXT_BYTES_PER_WORD, words / CORPUS_SPEED
            )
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
        for task in dict.fromkeys(cell.task for cell in self.runs if cell.language == language):
            yield job("Datasets", described.dataset(language, task), SMALL_FILE_BYTES, 0)

    def _pretraining(self) -> Iterator[Cost]:
        def kind(language: str, model: str) -> object:
            *_, root = self.grid.lineage(language, model).values()
            return self.grid.model(language, model).pretraining, root.architecture

        for key, status in self.encoders.items():
            recipe = self.grid.recipe_of(*key)
            tokens = recipe.batch * sum(phase.steps * phase.length for phase in recipe.phases)
            alike = self._records(
                [other for name, other in self.encoders.items() if kind(*name) == kind(*key)]
            )
            seconds = tokens / (_speed(alike) if alike else getattr(self.speeds, recipe.trains))
            trains = self._is_first(self.scanner.jobs.pretraining(*key), key[0])
            disk, seconds = (ENCODER_BYTES, seconds) if trains else (0, 0)
            yield self._training("Pretraining", key[0], status, disk, seconds, bool(alike))

    def _is_first(self, job: Job, *place: str) -> bool:
        """A job that equals an earlier one only links its result."""
        return self._firsts.setdefault((*place, job.essence_digest), job) is job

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
            tokens = (
                recipe.epochs * self._examples(cell) * min(recipe.length, TASKS[cell.task].typical_tokens)
            )
            speed = _speed(alike) if alike else self.speeds.finetuning
            seconds = fmean(map(_gpu_seconds, twins)) if twins else tokens / speed
            disk = SMALL_FILE_BYTES + ENCODER_BYTES * (recipe.keep_weights and not recipe.task_adapter)
            if not self._is_first(self.scanner.jobs.finetuning(*cell, "1"), cell.language, cell.task):
                disk = seconds = 0
            for status in statuses:
                yield self._training("Fine-tuning", cell.language, status, disk, seconds, bool(alike))

    def _examples(self, cell: Cell) -> int:
        report = Path(paths.dataset_report(cell.language, cell.task))
        row = self.grid.dataset(cell.language, cell.task)
        size = (
            read_json(report)["splits"]["train"]["examples"] if report.exists() else row.expected.get("train")
        )
        return min(size or TRAINING_EXAMPLES, row.sample.get("train") or size or TRAINING_EXAMPLES)

    def _records(self, statuses: list[Status]) -> list[dict[str, Any]]:
        usable = (status.provenance for status in statuses if status.state != "stale")
        return [
            record for record in usable if record and record["device"] == self.device and record["seconds"]
        ]

    def _training(
        self, stage: str, language: str, status: Status, disk: float, seconds: float, measured: bool
    ) -> Cost:
        done, cores = status.state in ("finished", "unscored"), self.grid.config.compute.training_threads
        return Cost(stage, language, done, disk, seconds * cores, seconds, measured, status.state == "stale")


def _speed(records: list[dict[str, Any]]) -> float:
    return sum(record["tokens"] for record in records) / sum(map(_gpu_seconds, records))

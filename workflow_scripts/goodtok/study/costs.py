"""What each job of a selection costs, and whether it is done."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from goodtok import paths
from goodtok.study.downloads import Downloads
from goodtok.study.forecast import Forecast, Work
from goodtok.study.grid import Grid
from goodtok.study.job import Job
from goodtok.study.jobs import Jobs
from goodtok.study.sizes import WORDS_PER_DUMP_BYTE, Sizes

DOWNLOADS = "Downloads"
# Guesses.
ENCODER_BYTES, SMALL_FILE_BYTES = 700e6, 2e6
SMALL_JOB_SECONDS = 1


class Cost(NamedTuple):
    label: str
    # Empty if languages may share it.
    language: str
    work: Work
    done: bool
    stale: bool = False
    trains: bool = False


class Estimate:
    def __init__(self, grid: Grid, is_quick: bool = False) -> None:
        """A quick one reads no large file, and needs none of the user's."""
        self.grid, self.jobs, self.sizes = grid, Jobs(grid), Sizes(grid, is_quick)
        if not is_quick:
            self.jobs.require_own_inputs()
        self.downloads = Downloads(self.jobs)
        self.remaining = set(self.downloads.standing.remaining())
        status = self.downloads.standing.freshness.status
        self.statuses = {job: status(job) for job in self.jobs.selected() if job.stage.cost}
        self.records = {
            tuple(job.wildcards.values()): found.provenance
            for job, found in self.statuses.items()
            if found.provenance and found.state == "finished"
        }
        self.forecast = Forecast(self.sizes, self.records)

    def costs(self, cores_without_gpu: int = 0) -> Iterator[Cost]:
        forecast = (
            Forecast(self.sizes, self.records, cores_without_gpu) if cores_without_gpu else self.forecast
        )
        yield from self._downloads()
        for job, work in self.works(forecast, self.statuses):
            state = self.statuses[job].state
            done, stale = state == "finished" or job not in self.remaining, state == "stale"
            yield Cost(
                job.stage.label, job.wildcards.get("language", ""), work, done, stale, bool(job.training)
            )

    def works(self, forecast: Forecast, jobs: Iterable[Job]) -> Iterator[tuple[Job, Work]]:
        trainings = set[object]()
        for job in jobs:
            assert job.stage.cost
            work = job.stage.cost(forecast, *job.wildcards.values())
            # A training that equals that of another model only links its result.
            training = (
                job.settings_digest,
                *(job.wildcards.get(name) for name in ("language", "task", "seed")),
            )
            if not job.training:
                work = work._replace(cpu_seconds=work.cpu_seconds + SMALL_JOB_SECONDS)
            elif training in trainings:
                work = Work()
            trainings.add(training)
            yield job, work

    def _downloads(self) -> Iterator[Cost]:
        dumps = {
            self.jobs.layout.dump(self.grid.corpus(language)): self.sizes.words(language)
            / WORDS_PER_DUMP_BYTE
            for language in filter(self.grid.text_views, self.grid.config.languages)
        }
        for path in self.downloads.needed():
            is_weights = path.startswith(f"resources/{paths.HUB_FOLDERS['weights']}/")
            size = dumps.get(path, ENCODER_BYTES if is_weights else SMALL_FILE_BYTES)
            yield Cost(DOWNLOADS, "", Work(0 if self.sizes.in_mirror(path) else size), Path(path).exists())

"""The results that came from a pack or an older release.

This goodtok could not make them again, so they stand as they are, until the config asks for something else.
"""

import shutil
from functools import cache
from pathlib import Path

from goodtok import paths
from goodtok.errors import InputError
from goodtok.files import atomic_folder, read_json
from goodtok.study.freshness import Freshness
from goodtok.study.job import Job, with_upstream
from goodtok.study.jobs import Jobs
from goodtok.study.stages import FINETUNING, PRETRAINING, TOKENIZER
from goodtok.study.upgrade import is_older
from goodtok.training.state import content_of

# The inputs whose content must go on fitting a kept model or shard.
FITTING = ("tokenizer", "start", "encoder", "dataset")


class StandingResults:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.freshness = jobs, Freshness(jobs)
        self.any = Path(paths.PACKS).exists() or any(row.made_with for row in jobs.catalog.languages.values())
        self.has_result, self.is_kept = cache(self._has_result), cache(self._is_kept)

    def _is_kept(self, job: Job) -> bool:
        """Whether an older release finished it here, and the study goes on with that."""
        if not self.freshness.is_from_older_release(job) or self.freshness.pack_of(job):
            return False
        fitting = () if job.stage is TOKENIZER else FITTING
        earlier = (given.origin for given in job.inputs if given.option in fitting)
        return all(Path(file).exists() for file in job.kept_files) and all(
            self.has_all_outputs(origin) for origin in earlier if isinstance(origin, Job)
        )

    def _has_result(self, job: Job) -> bool:
        """Whether all that tables and figures read of this job stands, and is not stale."""
        is_there = self.any and (self.is_kept(job) or (self.freshness.pack_of(job) and job.marker.exists()))
        if not is_there or self.freshness.is_outdated(job):
            return False
        return all(run.marker.exists() for run in job.earlier() if run.stage is FINETUNING)

    def has_all_outputs(self, job: Job) -> bool:
        """Whether all that later jobs read stands too."""
        return self.has_result(job) and (self.is_kept(job) or Path(job.file(job.stage.read_later)).exists())

    def need_not_run(self, job: Job) -> bool:
        """Whether its result stands, or it is optional and its inputs stayed with a pack's sender."""
        left_behind = (
            self.freshness.pack_of(one) and not (Path(one.output).exists() or self.freshness.is_outdated(one))
            for one in job.earlier()
        )
        return self.has_result(job) or (self.any and job.stage.optional and any(left_behind))

    def to_be_made(self, files: list[str]) -> list[str]:
        return [file for file in files if not (self.any and self.need_not_run(self.jobs.writer_of(file)))]

    def remaining(self) -> list[Job]:
        """The jobs of the selection whose outputs do not stand."""
        wanted = (job for job in self.jobs.wanted() if not self.need_not_run(job))
        return with_upstream(
            wanted, lambda job: self.has_result(job) if job.training else self.has_all_outputs(job)
        )

    def restore_tokenizers(self) -> None:
        """A kept model has a copy of its tokenizer. One made anew could differ, and so retrain it."""
        grid = self.jobs.grid
        for language in (code for code in grid.config.languages if grid.catalog.languages[code].made_with):
            for model in grid.pretrained_models(language):
                job = self.jobs.of(PRETRAINING, language, model)
                folder = job.named_paths()["tokenizer"]
                is_wanted = is_older(self.freshness.stamp(str(folder))) and not folder.exists()
                if is_wanted and job.marker.exists() and not self.freshness.is_outdated(job):
                    digests = read_json(job.marker)["inputs"]["tokenizer"]
                    if content_of(copies := [Path(job.output, name) for name in digests]) == digests:
                        with atomic_folder(folder) as draft:
                            for file in copies:
                                shutil.copy2(file, draft)

    def refuse_training_again(self, job: Job) -> None:
        if job.training and self.has_result(job) and not self.has_all_outputs(job):
            extra = job.stage.packed[job.stage.read_later]
            raise InputError(
                f"New work needs the {extra} of {job.marker.parent}, which the pack"
                f" {self.freshness.pack_of(job)} does not hold. Unpack one that was made with"
                f" `goodtok pack --with {extra}`, or delete that folder to train it again."
            )

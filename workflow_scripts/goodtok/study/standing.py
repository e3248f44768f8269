"""The results that came from a pack or an older release.

This goodtok could not make them again, so they stand as they are, until the config asks for something else.
"""

import shutil
from functools import cache
from pathlib import Path

from goodtok import paths
from goodtok.errors import InputError
from goodtok.files import atomic_folder, read_json
from goodtok.study.jobs import Job, Jobs, with_upstream
from goodtok.study.stamps import Stamps
from goodtok.study.upgrade import is_older
from goodtok.training.state import content_of

# The inputs whose content must go on fitting a kept model or shard.
FITTING = ("tokenizer", "start", "encoder", "dataset")


class StandingResults:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.stamps = jobs, Stamps()
        self.any = Path(paths.PACKS).exists() or any(row.made_with for row in jobs.catalog.languages.values())
        self.holds, self.keeps = cache(self._holds), cache(self._keeps)

    def _keeps(self, job: Job) -> bool:
        """Whether an older release finished it here, and the study goes on with that."""
        if not (job.kept_files and is_older(self.stamps.read(job.output))) or self.stamps.pack_of(job):
            return False
        fitting = () if job.output.startswith("results/tokenizers/") else FITTING
        earlier = (given.origin for given in job.inputs if given.option in fitting)
        return all(Path(file).exists() for file in job.kept_files) and all(
            self.supplies(origin) for origin in earlier if isinstance(origin, Job)
        )

    def _holds(self, job: Job) -> bool:
        """Whether all that tables and figures read of this job is there, and is not stale."""
        is_there = self.any and (self.keeps(job) or (self.stamps.pack_of(job) and marker_of(job).exists()))
        if not is_there or self.stamps.outdated(job):
            return False
        run = next((one for one in (job, *job.earlier()) if one.command.endswith(":finetune")), None)
        if run and run.options["recipe"].keep_weights and marker_of(run).exists():
            return read_json(marker_of(run))["settings"]["recipe"].get("keep_weights", False)
        return not run or marker_of(run).exists()

    def supplies(self, job: Job) -> bool:
        """Whether all that later jobs read is there too."""
        if self.holds(job) and self.keeps(job):
            return True
        needed = {
            "pretrain": "/model.safetensors",
            "finetune": "/dev.jsonl",
            "convert-dataset": "/train.jsonl",
        }
        return self.holds(job) and Path(job.output + needed.get(job.command.split(":")[1], "")).exists()

    def spares(self, job: Job) -> bool:
        """Whether it need not run: a pack gave its result, or it is optional and its inputs stayed behind."""
        left_behind = (
            self.stamps.pack_of(one) and not (Path(one.output).exists() or self.stamps.outdated(one))
            for one in job.earlier()
        )
        return self.holds(job) or (self.any and job.optional and any(left_behind))

    def not_held(self, files: list[str]) -> list[str]:
        return [file for file in files if not (self.any and self.spares(self.jobs.writer_of(file)))]

    def remaining(self) -> list[Job]:
        """The jobs of the selection whose outputs do not stand."""
        wanted = (job for job in self.jobs.last_jobs() if not self.spares(job))
        return with_upstream(wanted, lambda job: self.supplies(job) or bool(job.training and self.holds(job)))

    def restore_tokenizers(self) -> None:
        """A kept model has a copy of its tokenizer. One made anew could differ, and so retrain it."""
        grid = self.jobs.grid
        for language in (code for code in grid.config.languages if grid.catalog.languages[code].made_with):
            for model in grid.pretrained_models(language):
                job = self.jobs.pretraining(language, model)
                folder = job.named_paths()["tokenizer"]
                is_wanted = is_older(self.stamps.read(str(folder))) and not folder.exists()
                if is_wanted and marker_of(job).exists() and not self.stamps.outdated(job):
                    digests = read_json(marker_of(job))["inputs"]["tokenizer"]
                    if content_of(copies := [Path(job.output, name) for name in digests]) == digests:
                        with atomic_folder(folder) as draft:
                            for file in copies:
                                shutil.copy2(file, draft)

    def refuse_training_again(self, job: Job) -> None:
        if job.training and self.holds(job) and not self.supplies(job):
            part = "weights" if job.command.endswith(":pretrain") else "predictions"
            folder = marker_of(job).parent
            raise InputError(
                f"New work needs the {part} of {folder}, which the pack {self.stamps.pack_of(job)} does not"
                f" hold. Unpack one that was made with `goodtok pack --with {part}`, or delete that folder to"
                " train it again."
            )


def marker_of(job: Job) -> Path:
    """The file that shows that a job's result is there, even without its weights, predictions or text."""
    if job.training:
        return Path(job.places.get("output", job.output), "provenance.json")
    return Path(job.output)

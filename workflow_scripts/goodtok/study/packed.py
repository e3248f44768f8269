"""The results that came from a pack. They stand as they are, until the config asks for something else."""

from functools import cache
from pathlib import Path

from goodtok import paths
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.study.jobs import Job, Jobs, with_upstream
from goodtok.study.stamps import Stamps


class PackedResults:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.stamps, self.any = jobs, Stamps(), Path(paths.PACKS).exists()
        self.holds = cache(self._holds)

    def _holds(self, job: Job) -> bool:
        """Whether a pack gave all that tables and figures read of this job, and that is not stale."""
        if not (self.any and self.stamps.pack_of(job) and marker_of(job).exists()) or self.stamps.outdated(
            job
        ):
            return False
        run = next((one for one in (job, *job.earlier()) if one.command.endswith(":finetune")), None)
        if run and run.options["recipe"].keep_weights and marker_of(run).exists():
            return read_json(marker_of(run))["settings"]["recipe"].get("keep_weights", False)
        return not run or marker_of(run).exists()

    def supplies(self, job: Job) -> bool:
        """Whether it also gave all that later jobs read."""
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
        return [file for file in files if not (self.any and self.spares(self.jobs.making(file)))]

    def remaining(self) -> list[Job]:
        """The jobs of the selection whose outputs no pack stands in for."""
        wanted = (job for job in self.jobs.last_jobs() if not self.spares(job))
        return with_upstream(wanted, lambda job: self.supplies(job) or bool(job.training and self.holds(job)))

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

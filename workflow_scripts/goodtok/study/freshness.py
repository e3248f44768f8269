"""Whether a job's result is current, and if not, why. The workflow, plans, snapshots and packs all ask here.

Nothing is changed, so this may run beside the workflow.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from goodtok import paths
from goodtok.digests import content_digest
from goodtok.errors import InputError, first_of
from goodtok.files import file_digest
from goodtok.study.job import Input, Job, StudyJobs
from goodtok.study.stages import FINETUNING, SCORING
from goodtok.study.stages.given import digests_for
from goodtok.study.stamps import handed_on, own_digests, read_record, read_stamp
from goodtok.study.upgrade import is_older
from goodtok.training.jobs import split_files
from goodtok.training.state import content_of, encoder_content, tokenizer_content

log = logging.getLogger(__name__)

# By an input's option: what users call it, and the digests that a training's fingerprint has of it.
FINGERPRINTED: dict[str, tuple[str, Callable[[Path], dict[str, str]]]] = {
    "tokens": ("corpus", lambda folder: content_of([folder / "index.json"])),
    "dataset": ("task data", lambda folder: content_of(split_files(folder).values())),
    "tokenizer": ("tokenizer", tokenizer_content),
}


class Change(NamedTuple):
    # "earlier" is a change to a job before it. "code" includes the options that no later job depends on.
    part: Literal["earlier", "input", "settings", "code"]
    reason: str


class Status(NamedTuple):
    state: Literal["finished", "unscored", "stale", "unfinished"]
    reason: str = ""
    provenance: dict[str, Any] | None = None


class Freshness:
    """The stamps, records and inputs as they are now. Each is read once."""

    def __init__(self, jobs: StudyJobs) -> None:
        self.jobs = jobs
        self.stamp, self.content = cache(read_stamp), cache(content_digest)
        self.change = cache(self._change)
        self._provenance = cache(lambda job: read_record(job.marker) if job.training else None)
        self._digests = cache(lambda option, folder: FINGERPRINTED[option][1](folder))

    def _change(self, job: Job) -> Change | None:
        """What sets the job apart from the one that made its result. A deleted input has not changed."""
        return (
            self._in_fingerprint(job)
            or self._in_earlier_jobs(job)
            or _in_setup(job)
            or self.since_last_start(job)
        )

    def is_outdated(self, job: Job) -> bool:
        """Whether later jobs would now get something else from it. Code does not count for that."""
        change = self.change(job)
        return change is not None and change.part != "code"

    def status(self, job: Job) -> Status:
        """A training that only needs to link its result again is finished."""
        provenance = self._provenance(job)
        if not (provenance if job.training else job.marker.exists()):
            return Status("unfinished")
        if (change := self.change(job)) and (self.is_outdated(job) or not job.training):
            return Status("stale", change.reason, provenance)
        return Status("finished", "", provenance)

    def result_status(self, job: Job) -> Status:
        """As `status`, but a run's fine-tuning and its scoring count as one, which is finished with both."""
        if job.stage not in (FINETUNING, SCORING):
            return self.status(job)
        run, scores = (
            self.status(self.jobs.of(stage, *job.wildcards.values())) for stage in (FINETUNING, SCORING)
        )
        return (
            run._replace(state="unscored") if run.state == "finished" and scores.state != "finished" else run
        )

    def pack_of(self, job: Job) -> str | None:
        """The pack that its result came from. Running the job here ends that."""
        return (self.stamp(job.output) or {}).get("pack")

    def is_from_older_release(self, job: Job) -> bool:
        return job.may_be_kept and is_older(self.stamp(job.output))

    def _in_fingerprint(self, job: Job) -> Change | None:
        """A training's provenance has all that its state is named by."""
        if not (job.training and (record := self._provenance(job))):
            return None
        # A pack's result does not depend on the bytes in which this goodtok would write its inputs, nor an
        # older release's on its shards. Shards also set the steps for equal text.
        is_packed = bool(self.pack_of(job))
        has_other_shards = "tokens" in job.named_paths() and (is_packed or self.is_from_older_release(job))
        # Without the shards that it was trained on, the stamp speaks for the recipe.
        with suppress(FileNotFoundError, InputError):
            if not has_other_shards and not _has_settings(record["settings"], job.training().settings):
                return Change("settings", f"the {job.stage.label.lower()} recipe changed")
        for given in job.inputs:
            if is_packed or (has_other_shards and given.option == "tokens"):
                continue
            if given.option in FINGERPRINTED:
                present = self._digests(given.option, Path(given.path))
                if not present.items() <= record["inputs"][given.option].items():
                    return Change("input", f"the {FINGERPRINTED[given.option][0]} changed")
            elif self._was_trained_anew(given, record):
                return Change("input", f"{Path(given.path).name} was pretrained anew")
        return None

    def _was_trained_anew(self, given: Input, record: dict[str, Any]) -> bool:
        """Weights are read only if the dates say so. Unpacking has compared a pack's copy of them."""
        start = given.origin
        if not (isinstance(start, Job) and (own := self._provenance(start))) or self.pack_of(start):
            return False
        if own["finished"] <= record["finished"]:
            return False
        with suppress(InputError):
            return not encoder_content(Path(given.path)).items() <= record["inputs"][given.option].items()
        return True

    def _in_earlier_jobs(self, job: Job) -> Change | None:
        for earlier in job.earlier():
            if (change := self.change(earlier)) and self.is_outdated(earlier):
                is_model = earlier.training and job.training
                return Change(
                    "earlier", f"{earlier.wildcards['model']} is stale" if is_model else change.reason
                )
        return None

    def since_last_start(self, job: Job) -> Change | None:
        """By its stamp, which a failed attempt leaves too."""
        if not (stamp := self.stamp(job.output)):
            return None
        if len(digests := digests_for(job.inputs, stamp["inputs"])) != len(job.inputs):
            return Change("input", f"{job.output} has other inputs now")
        for given, recorded in zip(job.inputs, digests, strict=True):
            if recorded is None and "pack" in stamp:
                continue
            if isinstance(given.origin, Job):
                if handed_on(self.stamp(given.origin.output)) not in (None, recorded):
                    return Change("input", f"{given.path} was made anew")
            elif Path(given.path).exists() and self.content(Path(given.path), given.patterns) != recorded:
                return Change("input", f"{Path(given.path).name} changed")
        wanted = own_digests(job)
        if stamp["settings"] != wanted["settings"]:
            return Change("settings", f"the settings of {job.output} changed")
        # What a pack holds cannot be made again from it, nor an older release's result by this one.
        is_final = "pack" in stamp or self.is_from_older_release(job)
        if not is_final and stamp["making"] != wanted["making"]:
            return Change("code", f"the code or the options of {job.output} changed")
        return None


def _has_settings(recorded: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Weights that were kept unasked do no harm."""
    recipes = (wanted["recipe"], wanted["recipe"] | {"keep_weights": True})
    return recorded["recipe"] in recipes and recorded.get("architecture") == wanted.get("architecture")


def _in_setup(job: Job) -> Change | None:
    """The setup beside a model or a run says which part of the config it is that changed."""
    wanted = job.content_settings if job.training else job.options.get("setup")
    if not (wanted and (recorded := read_record(file := Path(job.file(paths.SETUP))))):
        return None
    # The scores of an earlier run, and their setup, stay in place until the new one is scored.
    scored, predictions = recorded.pop("predictions", None), Path(job.file("predictions/dev.jsonl"))
    with suppress(FileNotFoundError):
        # Predictions that are linked again keep their date, but their folder does not.
        written = max(place.stat().st_mtime for place in (predictions, predictions.parent))
        if scored and written >= file.stat().st_mtime and scored != file_digest(predictions):
            return None if job.training else Change("input", f"{predictions} was made anew")
    edited = (part for part in recorded if recorded[part] != wanted.get(part))
    return next((Change("settings", f"the {part} changed in the config") for part in edited), None)


def warn_of_left_out(states: Mapping[Job, str]) -> None:
    """About the jobs whose output is there, so that the user takes them for finished."""
    present = (job for job in states if not job.training and Path(job.output).exists())
    if left_out := [job.output for job in present if states[job] != "finished"]:
        log.warning(
            "Left out, because the config, an input or goodtok has changed since: %s. Run the study again"
            " to bring them up to date. After an upgrade, that repeats no training.",
            first_of(left_out, 3),
        )

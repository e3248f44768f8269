"""The state of every job of a study, and the hours behind and ahead. It may run beside the workflow."""

import math
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from goodtok.cluster.gpus import installed_cards
from goodtok.study.activity import Activities, Activity, State
from goodtok.study.costs import DOWNLOADS, Estimate
from goodtok.study.forecast import Forecast
from goodtok.study.grid import Grid
from goodtok.study.job import Job, with_upstream
from goodtok.study.spent import spent
from goodtok.study.stages import (
    EXTRACTION,
    EXTRACTION_CHUNK,
    PRETRAINING,
    SEGMENTATION,
    SEGMENTATION_CHUNK,
    STAGES,
)
from goodtok.training.attempts import Attempt, all_attempts, ran_on_cpu

ARTIFACTS = "Tables and figures"
WHOLES = {EXTRACTION_CHUNK: EXTRACTION, SEGMENTATION_CHUNK: SEGMENTATION}
STAGE_FOLDERS = {stage.output.partition("{")[0] for stage in STAGES}
PROGRESS = ("step", "steps", "loss", "tokens_per_second", "seconds_left")


class Entry(NamedTuple):
    output: str
    stage: str
    state: State
    # Those that are known of reason, log, node, slurm_job and a training's progress.
    details: dict[str, Any]


class Left(NamedTuple):
    hours: float
    on_cpu: bool
    # The number of jobs that these hours are for, by the device that timed them. Empty is for none.
    timed_on: Counter[str]


class Overview:
    def __init__(self, grid: Grid) -> None:
        self.estimate = Estimate(grid, is_quick=True)
        self.jobs, self.freshness = self.estimate.jobs, self.estimate.downloads.standing.freshness
        attempts = all_attempts()
        self.latest = {attempt.output: attempt for attempt in attempts}
        self.activities = Activities({(one.node, one.process) for one in attempts if one.is_alive})
        self.runs = [run for run in self.activities.live.values() if run.about.get("outputs")]
        self.statuses = {job: self.freshness.status(job) for job in self.jobs.selected()}
        # What lies behind a finished result is not made again, even if it is missing.
        wanted = (job for job in self.jobs.wanted() if not self._is_settled(job))
        self.needed = set(with_upstream(wanted, self._is_settled))
        self.entries = {entry.output: entry for entry in self._results()}
        self.entries |= {entry.output: entry for entry in self._started()}
        self.spent = spent(attempts, (one.provenance for one in self.statuses.values() if one.provenance))

    def _is_settled(self, job: Job) -> bool:
        return self.statuses[job].state == "finished" or job not in self.estimate.remaining

    def _results(self) -> Iterator[Entry]:
        awaited = {given.path for job in self.needed for given in job.inputs}
        for path in self.estimate.downloads.needed():
            if (is_there := Path(path).exists()) or path in awaited:
                yield Entry(path, DOWNLOADS, "finished" if is_there else "waiting", {})
        # Only a run knows into how many chunks it cuts a corpus.
        planned = (output for run in self.runs for output in run.about["outputs"])
        chunks = (job for job in map(self.jobs.find, planned) if job and self._is_open_chunk(job))
        for job, status in (
            self.statuses | {chunk: self.freshness.status(chunk) for chunk in chunks}
        ).items():
            if status.state == "stale":
                yield Entry(job.output, job.stage.label, "stale", {"reason": status.reason})
            elif status.state == "finished":
                yield Entry(job.output, job.stage.label, "finished", {})
            elif job in self.needed or job.stage in WHOLES:
                yield Entry(job.output, job.stage.label, "waiting", {})

    def _is_open_chunk(self, job: Job) -> bool:
        whole = WHOLES.get(job.stage)
        status = whole and self.statuses.get(self.jobs.of(whole, job.wildcards["language"]))
        return bool(status and status.state != "finished")

    def _started(self) -> Iterator[Entry]:
        for activity in self.activities:
            outputs = activity.record["outputs"]
            job = next(filter(None, map(self.jobs.find, outputs)), None)
            output = job.output if job else outputs[0]
            label = job.stage.label if job else DOWNLOADS if output.startswith("resources/") else ARTIFACTS
            if activity.state == "waiting" or (activity.state == "failed" and self._is_past(activity, job)):
                continue
            yield Entry(output, label, activity.state, self._details(activity, job))

    def _is_past(self, failure: Activity, job: Job | None) -> bool:
        """Whether its result is there after all, the study no longer asks for it, or it has been changed."""
        if job:
            # A target of a live run may lie outside the selection.
            is_asked = job in self.statuses or self._is_open_chunk(job)
            if not (is_asked or failure.record["run"] in self.activities.live):
                return True
            is_there = self.freshness.status(job).state == "finished"
            return is_there or ("process" in failure.record and self._has_changed(job))
        output = failure.record["outputs"][0]
        # Tables and figures have no entry while they wait.
        is_open = output in self.entries or not output.startswith(("resources/", *STAGE_FOLDERS))
        return not is_open or Path(output).exists()

    def _has_changed(self, job: Job) -> bool:
        """Since it last began."""
        return bool(
            self.freshness.since_last_start(job) or any(map(self.freshness.is_outdated, job.earlier()))
        )

    def _details(self, activity: Activity, job: Job | None) -> dict[str, Any]:
        record = activity.record
        details = {"reason": activity.reason, "node": activity.node, "slurm_job": record.get("slurm_id")}
        if activity.state != "queued":
            # What ends a job before it begins is told only in SLURM's log, or in none.
            details["log"] = (
                record["log"] if "process" in record else next(iter(record.get("other_logs", ())), "")
            )
        attempt = self._attempt(job) if job and activity.state == "running" else None
        if attempt and attempt.started >= record.get("started", math.inf):
            details |= {name: getattr(attempt, name) for name in PROGRESS}
        return {name: value for name, value in details.items() if value not in (None, "")}

    def _attempt(self, job: Job) -> Attempt | None:
        return self.latest.get(job.file(".")) if job.training else None

    def left(self) -> Left:
        """A training that has begun is timed by itself. A pretraining also times others of its kind."""
        begun = {
            job: attempt
            for job in self.needed
            if (attempt := self._attempt(job)) and attempt.seconds_left is not None
            if attempt.ended != "finished" and (attempt.is_alive or not self._has_changed(job))
        }
        records = self.estimate.records | {
            tuple(job.wildcards.values()): _as_provenance(attempt)
            for job, attempt in begun.items()
            if job.stage is PRETRAINING and attempt.tokens_per_second
        }
        forecast = Forecast(self.estimate.sizes, records)
        device = forecast.device or next((attempt.device for attempt in begun.values()), "")
        if ran_on_cpu(device) if device else not (shutil.which("sbatch") or installed_cards()):
            forecast = Forecast(self.estimate.sizes, records, len(os.sched_getaffinity(0)))
        autotuned = forecast.autotuned.device if forecast.autotuned else ""
        seconds, timed_on = 0.0, Counter[str]()
        for job, work in self.estimate.works(forecast, filter(self._needs_device, self.statuses)):
            if attempt := begun.get(job):
                seconds += (attempt.seconds_left or 0) * (attempt.gpus or 1)
                timed_on[attempt.device] += 1
            else:
                seconds += work.cpu_seconds / work.cores if forecast.on_cpu else work.gpu_seconds
                timed_on[{"jobs": device, "autotuning": autotuned}.get(work.timed_by, "")] += 1
        return Left(seconds / 3600, forecast.on_cpu, timed_on)

    def _needs_device(self, job: Job) -> bool:
        return bool(
            job in self.needed and job.stage.need and job.stage.need(self.jobs.grid.config.compute).gpus
        )


def _as_provenance(attempt: Attempt) -> dict[str, Any]:
    """Of its last second."""
    now = datetime.fromtimestamp(attempt.updated, UTC).isoformat(timespec="seconds")
    speed = {"tokens": attempt.tokens_per_second, "seconds": 1, "processes": attempt.gpus or 1}
    return {"device": attempt.device, "finished": now, **speed}

"""Which jobs have finished, and which of those the config or a newer input has outdated."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from goodtok import paths
from goodtok.errors import first_of
from goodtok.files import file_digest, read_json
from goodtok.study.grid import Cell, Grid
from goodtok.study.jobs import Job, Jobs
from goodtok.study.stamps import Stamps
from goodtok.training.jobs import split_files
from goodtok.training.state import content_of, tokenizer_content

log = logging.getLogger(__name__)


class Status(NamedTuple):
    state: Literal["finished", "unscored", "stale", "unfinished"]
    reason: str = ""
    provenance: dict[str, Any] | None = None


class Scanner:
    """Reads no weights and changes nothing, so it may run beside the workflow."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.jobs, self.stamps = grid, Jobs(grid), Stamps()
        self.encoder = cache(self._encoder)
        self._dataset = cache(lambda folder: content_of(split_files(folder).values()))
        self._tokenizer = cache(tokenizer_content)

    def status(self, job: Job) -> Status:
        """A run counts as finished once it is scored."""
        parts = Path(job.output).parts
        if job.output.startswith("results/runs/"):
            return self.run(Cell(*parts[2:5]), int(parts[5].removeprefix("seed")))
        return self.encoder(*parts[2:]) if job.training else self.stage(job)

    def stage(self, job: Job) -> Status:
        """Of a job that does not train."""
        if not Path(job.output).exists():
            return Status("unfinished")
        change = self.stamps.change(job)
        reason = self.stamps.outdated(job) or (change.reason if change else "")
        return Status("stale" if reason else "finished", reason)

    def run(self, cell: Cell, seed: int) -> Status:
        job = self.jobs.finetuning(*cell, str(seed))
        folder = Path(job.output).parent

        def judge(record: dict[str, Any]) -> Status:
            setup, inputs = _setup(folder), job.named_paths()
            # The scores of an earlier run stay in place until the new one is scored.
            scoring, digest = self.jobs.scoring(*cell, str(seed)), setup.pop("predictions", None)
            scored = digest and (
                self.stamps.pack_of(scoring) or digest == file_digest(folder / "predictions/dev.jsonl")
            )
            recipe = job.options["recipe"]
            if record["settings"]["recipe"] not in (recipe.as_dict(), recipe.keeping_weights().as_dict()):
                return Status("stale", "the fine-tuning recipe changed")
            if _differs(record["inputs"]["dataset"], self._dataset(inputs["dataset"])):
                return Status("stale", "the task data changed")
            if fault := self._training_fault(job, record, setup if scored else {}):
                return Status("stale", fault)
            scored = scored and not self.stamps.change(scoring)
            return Status("finished" if scored else "unscored")

        return _status(folder, judge)

    def _encoder(self, language: str, model: str) -> Status:
        job = self.jobs.pretraining(language, model)

        def judge(record: dict[str, Any]) -> Status:
            # Without the shards, the steps for equal text are unknown. The setup then speaks for the recipe.
            with suppress(FileNotFoundError):
                if job.training and record["settings"] != job.training().settings:
                    return Status("stale", "the pretraining recipe changed")
            if _differs(record["inputs"]["tokens"], content_of([job.named_paths()["tokens"] / "index.json"])):
                return Status("stale", "the corpus changed")
            fault = self._training_fault(job, record, _setup(Path(job.output)))
            return Status("stale" if fault else "finished", fault)

        return _status(Path(job.output), judge)

    def _training_fault(self, job: Job, record: dict[str, Any], setup: dict[str, str]) -> str:
        if _differs(record["inputs"]["tokenizer"], self._tokenizer(job.named_paths()["tokenizer"])):
            return "the tokenizer changed"
        for start in filter(lambda earlier: earlier.training, job.earlier()):
            language, name = Path(start.output).parts[-2:]
            encoder = self.encoder(language, name)
            if encoder.state == "stale":
                return f"{name} is stale"
            # Unpacking has checked that two copies of an encoder are the same, whenever each was trained.
            unpacked = self.stamps.pack_of(job) or self.stamps.pack_of(start)
            if not unpacked and encoder.provenance and encoder.provenance["finished"] > record["finished"]:
                return f"{name} was pretrained anew"
        edited = (part for part in setup if setup[part] != (job.content_settings or {}).get(part))
        return next((f"the {part} changed in the config" for part in edited), "") or self.stamps.outdated(job)


def warn_of_left_out(states: Mapping[Job, str]) -> None:
    """About the jobs whose output is there, so that the user takes them for finished."""
    present = (job for job in states if not job.training and Path(job.output).exists())
    if left_out := [job.output for job in present if states[job] != "finished"]:
        log.warning(
            "Left out, because the config, an input or goodtok has changed since: %s. Run the study again"
            " to bring them up to date. After an upgrade, that repeats no training.",
            first_of(left_out, 3),
        )


def _status(folder: Path, judge: Callable[[dict[str, Any]], Status]) -> Status:
    try:
        record = read_json(folder / "provenance.json")
        return judge(record)._replace(provenance=record)
    except FileNotFoundError:  # Also if the workflow has just removed a file to make it again.
        return Status("unfinished")


def _setup(folder: Path) -> dict[str, str]:
    return read_json(folder / paths.SETUP) if (folder / paths.SETUP).exists() else {}


def _differs(recorded: dict[str, str], present: dict[str, str]) -> bool:
    """An input that was deleted has not changed."""
    return any(recorded.get(name) != digest for name, digest in present.items())

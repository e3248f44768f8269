"""Which jobs have finished, and which of those the config or a newer input has outdated."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from goodtok.files import file_digest, read_json
from goodtok.study import layout, setups
from goodtok.study.grid import Cell, Grid
from goodtok.study.jobs import Job, Jobs
from goodtok.study.stamps import Stamps
from goodtok.training.jobs import on_equal_text, pretraining_settings, split_files
from goodtok.training.state import content_of, tokenizer_content


class Status(NamedTuple):
    state: Literal["finished", "unscored", "stale", "unfinished"]
    reason: str = ""
    provenance: dict[str, Any] | None = None


class Scanner:
    """Reads no weights and changes nothing, so it may run beside the workflow."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.paths = grid, layout.Layout(grid)
        self.jobs, self.stamps = Jobs(grid), Stamps()
        self.encoder, self._passed_on = cache(self._encoder), cache(self._stale_content)
        self._dataset = cache(lambda folder: content_of(split_files(Path(folder)).values()))
        self._tokenizer = cache(lambda folder: tokenizer_content(Path(folder)))

    def stage(self, job: Job) -> Status:
        """Of a job that does not train."""
        if not Path(job.output).exists():
            return Status("unfinished")
        change = self.stamps.change(job)
        reason = self._passed_on(job) or (change.reason if change else "")
        return Status("stale" if reason else "finished", reason)

    def run(self, cell: Cell, seed: int) -> Status:
        folder = Path(layout.RUN.format(**cell._asdict(), seed=seed))

        def judge(record: dict[str, Any]) -> Status:
            stamp = _stamp(folder)
            # The scores of an earlier run stay in place until the new one is scored.
            scored = stamp and stamp.pop("predictions") == file_digest(folder / "predictions/dev.jsonl")
            if record["settings"]["recipe"] != self.grid.finetuning(cell).as_dict():
                return Status("stale", "the fine-tuning recipe changed")
            if _differs(record["inputs"]["dataset"], self._dataset(layout.DATASET.format(**cell._asdict()))):
                return Status("stale", "the task data changed")
            fault = self._model_fault(record, cell.language, cell.model, cell.model)
            fault = fault or (_edited(stamp, setups.of_run(self.grid, cell)) if scored else "")
            fault = fault or self._passed_on(self.jobs.finetuning(*cell, str(seed)))
            scored = scored and not self.stamps.change(self.jobs.scoring(*cell, str(seed)))
            return Status("stale" if fault else "finished" if scored else "unscored", fault)

        return _status(folder, judge)

    def _encoder(self, language: str, model: str) -> Status:
        folder, row = (
            Path(layout.ENCODER.format(language=language, model=model)),
            self.grid.model(language, model),
        )

        def judge(record: dict[str, Any]) -> Status:
            architecture = self.grid.config.recipes.architectures.get(row.architecture or "")
            recipe, tokens = (
                self.grid.recipe_of(language, model),
                Path(self.paths.tokens(language, row.tokenizer)),
            )
            # Without the shards, the steps for equal text are unknown. The setup then speaks for the recipe.
            known = True
            if row.same_text_as:
                shards = tokens, Path(self.paths.tokens(language, row.same_text_as))
                known = all((folder / "index.json").exists() for folder in shards)
                recipe = on_equal_text(recipe, *shards) if known else recipe
            if known and record["settings"] != pretraining_settings(recipe, architecture):
                return Status("stale", "the pretraining recipe changed")
            if _differs(record["inputs"]["tokens"], content_of([tokens / "index.json"])):
                return Status("stale", "the corpus changed")
            fault = self._model_fault(record, language, model, row.parent)
            fault = fault or _edited(_stamp(folder), setups.of_encoder(self.grid, language, model))
            fault = fault or self._passed_on(self.jobs.pretraining(language, model))
            return Status("stale" if fault else "finished", fault)

        return _status(folder, judge)

    def _stale_content(self, job: Job) -> str:
        """Why this job, or one before it, would now write something else. Code does not count here."""
        earlier = (given.origin for given in job.inputs if isinstance(given.origin, Job))
        if reason := next(filter(None, map(self._passed_on, earlier)), ""):
            return reason
        change = self.stamps.change(job)
        return change.reason if change and change.part != "making" else ""

    def _model_fault(self, record: dict[str, Any], language: str, model: str, start: str | None) -> str:
        if _differs(record["inputs"]["tokenizer"], self._tokenizer(self.paths.tokenizer(language, model))):
            return "the tokenizer changed"
        lineage = self.grid.lineage(language, start) if start else {}
        name = next((name for name, row in lineage.items() if row.pretraining), None)
        encoder = self.encoder(language, name) if name else Status("unfinished")
        if encoder.state == "stale":
            return f"{name} is stale"
        if encoder.provenance and encoder.provenance["finished"] > record["finished"]:
            return f"{name} was pretrained anew"
        return ""


def _status(folder: Path, judge: Callable[[dict[str, Any]], Status]) -> Status:
    try:
        record = read_json(folder / "provenance.json")
        return judge(record)._replace(provenance=record)
    except FileNotFoundError:  # Also if the workflow has just removed a file to make it again.
        return Status("unfinished")


def _stamp(folder: Path) -> dict[str, str]:
    return read_json(folder / layout.SETUP) if (folder / layout.SETUP).exists() else {}


def _edited(stamp: dict[str, str], wanted: dict[str, str]) -> str:
    return next(
        (f"the {part} changed in the config" for part in stamp if stamp[part] != wanted.get(part)), ""
    )


def _differs(recorded: dict[str, str], present: dict[str, str]) -> bool:
    """An input that was deleted has not changed."""
    return any(recorded.get(name) != digest for name, digest in present.items())

"""Which training jobs have finished, and which of those the config or a newer input has outdated."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from goodtok.files import read_json
from goodtok.study import layout
from goodtok.study.grid import Cell, Grid
from goodtok.training.jobs import pretraining_settings, split_files
from goodtok.training.state import content_of, tokenizer_content


class Status(NamedTuple):
    state: Literal["finished", "stale", "unfinished"]
    reason: str = ""
    provenance: dict[str, Any] | None = None


class Scanner:
    """Reads only small files and task data, and changes nothing, so it may run beside the workflow."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.paths = grid, layout.Layout(grid)
        self.encoder, self._dataset = cache(self._encoder), cache(_dataset_content)
        self._tokenizer = cache(lambda folder: tokenizer_content(Path(folder)))

    def run(self, cell: Cell, seed: int) -> Status:
        def fault(record: dict[str, Any]) -> str:
            folder = layout.DATASET.format(**cell._asdict())
            settings = _record(layout.dataset_report(cell.language, cell.task)).get("settings")
            if record["settings"]["recipe"] != self.grid.finetuning(cell).as_dict():
                return "the recipe changed"
            if settings and _examples_of(settings) != _examples_of(
                self.grid.dataset(cell.language, cell.task).as_dict()
            ):
                return "the dataset's row changed"
            if _differs(record["inputs"]["dataset"], self._dataset(folder)):
                return "the task data changed"
            return self._model_fault(record, cell.language, cell.model, cell.model)

        return _status(layout.RUN.format(**cell._asdict(), seed=seed), fault)

    def _encoder(self, language: str, model: str) -> Status:
        def fault(record: dict[str, Any]) -> str:
            row = self.grid.model(language, model)
            architecture = self.grid.config.recipes.architectures.get(row.architecture or "")
            recipe = self.grid.pretraining(language, str(row.pretraining))
            if record["settings"] != pretraining_settings(recipe, architecture):
                return "the recipe changed"
            tokens = Path(layout.TOKENS.format(language=language, tokenizer=row.tokenizer))
            if _differs(record["inputs"]["tokens"], content_of([tokens / "index.json"])):
                return "the corpus changed"
            return self._model_fault(record, language, model, row.parent)

        return _status(layout.ENCODER.format(language=language, model=model), fault)

    def _model_fault(self, record: dict[str, Any], language: str, model: str, start: str | None) -> str:
        if _differs(record["inputs"]["tokenizer"], self._tokenizer(self.paths.tokenizer(language, model))):
            return "the tokenizer changed"
        for name, row in self.grid.lineage(language, start).items() if start else ():
            if row.pretraining:
                encoder = self.encoder(language, name)
                if encoder.state != "finished" or not encoder.provenance:
                    return f"{name} is {encoder.state}"
                return (
                    f"{name} was pretrained anew"
                    if encoder.provenance["finished"] > record["finished"]
                    else ""
                )
        return ""


def _status(folder: str, fault: Callable[[dict[str, Any]], str]) -> Status:
    try:
        record = read_json(Path(folder, "provenance.json"))
        reason = fault(record)
    except FileNotFoundError:  # Also if the workflow has just removed a file to make it again.
        return Status("unfinished")
    return Status("stale" if reason else "finished", reason, record)


def _record(file: str) -> dict[str, Any]:
    return read_json(Path(file)) if Path(file).exists() else {}


def _dataset_content(folder: str) -> dict[str, str]:
    return content_of(split_files(Path(folder)).values())


def _examples_of(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in ("expected", "remark")}


def _differs(recorded: dict[str, str], present: dict[str, str]) -> bool:
    """An input that was deleted has not changed."""
    return any(recorded.get(name) != digest for name, digest in present.items())

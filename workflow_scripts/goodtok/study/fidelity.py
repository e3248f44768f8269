"""Whether a config still describes the paper's experiment.

People edit config.yaml, so it cannot be the standard. paper/setups.csv holds digests of the paper's settings.
"""

from functools import cache
from pathlib import Path
from typing import Any

from goodtok import paper
from goodtok.files import json_digest
from goodtok.study.base import Settings
from goodtok.study.grid import Cell, Grid


def setups(grid: Grid, cell: Cell) -> dict[str, tuple[str, str]]:
    """For each part of a cell's experiment: its name, and a digest of what determines it."""
    language, model, task = cell
    tuning = grid.catalog.models[model].tuning or "full"
    parts = {
        "task data": (f"{language}/{task}", _data(grid, language, task)),
        "fine-tuning recipe": (
            f"{language}/{task}/{tuning}",
            _without(grid.finetuning(cell), "version", "keep_weights"),
        ),
        "model": (f"{language}/{model}", _model(grid, language, model)),
    }
    return {part: (name, json_digest(settings)[:12]) for part, (name, settings) in parts.items()}


def departures(grid: Grid, cell: Cell) -> list[str]:
    """The parts that are not the paper's."""
    return [part for part, setup in setups(grid, cell).items() if (part, *setup) not in _papers_setups()]


def learns_from_another_dump(grid: Grid, language: str, model: str) -> bool:
    pretrained = any(row.pretraining for row in grid.lineage(language, model).values())
    return (
        pretrained and paper.DUMP not in Path(grid.corpus(language).file or grid.corpus(language).dump).name
    )


@cache
def _papers_setups() -> set[tuple[str, ...]]:
    return {tuple(row.values()) for row in paper.rows("setups")}


def _without(settings: Settings, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in settings.as_dict().items() if key not in keys}


def _data(grid: Grid, language: str, task: str) -> object:
    scorer = grid.catalog.languages[language].qa_scorer if task == "qa" else None
    return _without(grid.dataset(language, task), "source", "expected", "remark"), scorer


def _model(grid: Grid, language: str, name: str) -> object:
    def checkpoint(name: str) -> object:
        row = grid.checkpoint(language, name)
        return paper.short_name(row.hub), row.lowercase, row.mecab_characters

    found: list[object] = []
    for row in grid.lineage(language, name).values():
        for tokenizer in grid.tokenizer_rows(language, row.tokenizer):
            own = _without(tokenizer, "label", "colour", "prune")
            found.append(checkpoint(tokenizer.checkpoint) if tokenizer.checkpoint else own)
        if row.checkpoint:
            found.append(checkpoint(row.checkpoint))
        if row.architecture:
            found.append(grid.config.recipes.architectures[row.architecture].as_dict())
        if row.language_adapter:
            found.append(Path(grid.adapter(language, row.language_adapter).file).name)
        if row.pretraining:
            found.append(_without(grid.pretraining(language, row.pretraining), "version", "evaluate_every"))
            found.append(_without(grid.corpus(language), "dump", "file", "source"))
    return found

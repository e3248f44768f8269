"""What Rust et al. (2021) printed. No measured number is kept here."""

import csv
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
CITATION = "Rust et al. (2021)"
SEEDS = 3
MULTILINGUAL = "mbert"
DUMP = "20200720"
# Table 7 has one block for the tasks that share a treebank.
TREEBANK_TASKS = {"udp": "ud", "pos": "ud"}


@cache
def rows(name: str) -> list[dict[str, str]]:
    with (FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def find(name: str, **wanted: str) -> dict[str, str]:
    """The first row with these values, or an empty one."""
    return next((row for row in rows(name) if wanted.items() <= row.items()), {})


@cache
def scores() -> dict[tuple[str, str, str], dict[tuple[str, str], float]]:
    """By language, model and task, then by split and metric."""
    cells: dict[tuple[str, str, str], dict[tuple[str, str], float]] = {}
    for row in rows("scores"):
        cell = cells.setdefault((row["language"], row["model"], row["task"]), {})
        cell[row["split"], row["metric"]] = float(row["value"])
    return cells


def short_name(hub_id: str | None) -> str:
    """Owners on the hub get renamed, so a model is known by the rest of its name."""
    return (hub_id or "").split("/")[-1]


def model(hub_id: str | None) -> dict[str, str]:
    """A row of Table 5."""
    return next((row for row in rows("models") if short_name(row["hub_id"]) == short_name(hub_id)), {})


def dataset(language: str, task: str) -> dict[str, str]:
    """A row of Table 7."""
    return find("datasets", language=language, task=TREEBANK_TASKS.get(task, task))


@cache
def table_cells(number: int) -> set[tuple[str, str, str]]:
    """A table covers the languages that have all of its models."""
    models = {row["model"] for row in rows("averages") if row["table"] == str(number)}
    return {
        (language, model, task)
        for language, model, task in scores()
        if model in models and all((language, other, task) in scores() for other in models)
    }

"""Commands for task data and predictions."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, Output, Place
from goodtok.files import write_json
from goodtok.tasks import TASKS, scoring, task_named
from goodtok.tasks.convert import convert_file
from goodtok.tasks.records import write_examples

app = typer.Typer()

TaskName = Annotated[str, typer.Option(help=f"One of {', '.join(TASKS)}.")]
Language = Annotated[str | None, typer.Option(help="The language's code; pos and udp do not depend on it.")]


@app.command()
def convert(file: Path, task: TaskName, output: Output = None) -> None:
    """Print a task file's examples as JSON Lines."""
    write_examples(output, convert_file(task_named(task), file))


@app.command()
def score(
    gold: Path, predicted: Path, task: TaskName, language: Language = None, output: Output = None
) -> None:
    """Score predictions against gold examples, both as JSON Lines, in percent."""
    write_json(output, scoring.score_file(task_named(task), gold, predicted))


@app.command(rich_help_panel=STEPS)
def convert_dataset(task: TaskName, train: Place, dev: Place, test: Place, output: Place) -> None:
    """Convert each split of a dataset."""
    for split, file in {"train": train, "dev": dev, "test": test}.items():
        write_examples(output / f"{split}.jsonl", convert_file(task_named(task), file))


@app.command(rich_help_panel=STEPS)
def score_run(task: TaskName, dataset: Place, predictions: Place, output: Output = None) -> None:
    """Score each split that a fine-tuning run predicted."""
    write_json(output, scoring.score_run(task_named(task), dataset, predictions))

"""Commands that train. Started again, each resumes or publishes its finished result."""

import json
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, Json, Place, Setup, settings
from goodtok.commands.tasks import TaskName
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.study.layout import SETUP, STATES
from goodtok.study.recipes import Architecture, Compute, Finetuning, Pretraining
from goodtok.tasks import task_named
from goodtok.training.jobs import FinetuningJob, PretrainingJob

app = typer.Typer()

States = Annotated[Path, typer.Option(help="The folder of checkpoints and finished results.")]


@app.command(rich_help_panel=STEPS)
def pretrain(
    recipe: Json,
    tokens: Place,
    tokenizer: Place,
    output: Place,
    architecture: Annotated[str | None, typer.Option(metavar="JSON", help="Start at random.")] = None,
    start: Annotated[Path | None, typer.Option(help="Start from this checkpoint.")] = None,
    start_tokenizer: Annotated[Path | None, typer.Option(help="Its vocabulary, if elsewhere.")] = None,
    compute: Json = "{}",
    states: States = Path(STATES),
    setup: Setup = None,
) -> None:
    """Train a masked language model on token shards."""
    if (architecture is None) == (start is None):
        raise InputError("give either --architecture or --start")
    shape = settings(Architecture, architecture) if architecture else None
    job = PretrainingJob(
        settings(Pretraining, recipe), tokens, tokenizer, shape, start, start_tokenizer or start
    )
    state = job.state(states)

    def train(result: Path) -> None:
        from goodtok.training.pretrain import pretrain

        pretrain(job, state, settings(Compute, compute), result)

    state.produce(train, output)
    if setup:
        write_json(output / SETUP, json.loads(setup))


@app.command(rich_help_panel=STEPS)
def finetune(
    task: TaskName,
    recipe: Json,
    dataset: Place,
    tokenizer: Place,
    encoder: Place,
    output: Place,
    seed: int = 1,
    language_adapter: Annotated[Path | None, typer.Option(help="An AdapterHub folder or zip.")] = None,
    encoder_has_adapter: Annotated[bool, typer.Option(help="Fail if the encoder brings none.")] = False,
    compute: Json = "{}",
    states: States = Path(STATES),
) -> None:
    """Fine-tune an encoder on a task and save its predictions."""
    job = FinetuningJob(
        settings(Finetuning, recipe),
        task_named(task).name,
        seed,
        dataset,
        tokenizer,
        encoder,
        language_adapter,
        encoder_has_adapter,
    )
    state = job.state(states)

    def train(result: Path) -> None:
        from goodtok.training.finetune import finetune

        finetune(job, state, settings(Compute, compute), result)

    state.produce(train, output)

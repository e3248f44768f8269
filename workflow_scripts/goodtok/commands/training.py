"""Commands that train. Started again, each resumes or publishes its finished result."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from goodtok.cluster.allocation import Allocation
from goodtok.cluster.together import run_together
from goodtok.commands.options import STEPS, Json, PathOption, Setup, States, json_value, settings
from goodtok.commands.tasks import TaskName
from goodtok.config.recipes import Architecture, Compute, Finetuning, Pretraining
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.paths import EXTRACTION, SETUP, STATES
from goodtok.tasks import task_named
from goodtok.training import launch
from goodtok.training.jobs import FinetuningJob, PretrainingJob
from goodtok.training.monitor import Monitor

if TYPE_CHECKING:
    from goodtok.training.team import Team

app = typer.Typer()

Reserve = Annotated[
    float | None, typer.Option(help="In a SLURM job: save and requeue this long before its time limit.")
]
Gpus = Annotated[int, typer.Option(help="Fail at once with fewer GPUs than this.")]
CpuAllowed = Annotated[bool, typer.Option(help="Train on the CPU if torch cannot use this machine's GPU.")]
NewModel = Annotated[str | None, typer.Option(metavar="JSON", help="Start at random.")]
MadeFrom = Annotated[str | None, typer.Option(metavar="JSON", help="The model's sources, to record.")]


@app.command(rich_help_panel=STEPS)
def pretrain(
    recipe: Json,
    tokens: PathOption,
    tokenizer: PathOption,
    output: PathOption,
    architecture: NewModel = None,
    start: Annotated[Path | None, typer.Option(help="Start from this checkpoint.")] = None,
    start_tokenizer: Annotated[Path | None, typer.Option(help="Its vocabulary, if elsewhere.")] = None,
    same_text_as: Annotated[
        Path | None, typer.Option(help="Scale the steps to these token shards' text.")
    ] = None,
    compute: Json = "{}",
    states: States = Path(STATES),
    setup: Setup = None,
    extraction: Annotated[str | None, typer.Option(help="How the corpus was extracted, to record.")] = None,
    reserve_seconds: Reserve = None,
    gpus: Gpus = 0,
    cpu_allowed: CpuAllowed = False,
    same_compute_as: Annotated[
        Path | None, typer.Option(help="Scale the steps to the compute of these token shards' vocabulary.")
    ] = None,
    made_from: MadeFrom = None,
) -> None:
    """Train a language model on token shards, with the objective of its recipe."""
    if (architecture is None) == (start is None):
        raise InputError("give either --architecture or --start")
    shape = settings(Architecture, architecture) if architecture else None
    starts = {"architecture": shape, "start": start, "start_tokenizer": start_tokenizer or start}
    job = PretrainingJob.of(
        settings(Pretraining, recipe), tokens, same_text_as, same_compute_as, tokenizer=tokenizer, **starts
    )
    state, machine = job.state(states), settings(Compute, compute)
    state.remarks = _remarks(made_from)
    if extraction and not launch.under_torchrun():
        write_json(state.folder / EXTRACTION, extraction)
    allocation = Allocation.current(reserve_seconds)
    if machine.pretraining_gpus > 1 and not state.result.exists() and not launch.under_torchrun():
        with (
            launch.equipped(machine.pretraining_gpus, gpus, cpu_allowed),
            Monitor(state, output, machine.pretraining_gpus) as monitor,
            launch.tuned(job, machine, allocation.deadline) as tuned,
        ):
            monitor.ledger.end("stopped")  # The team begins an attempt of its own.
            launch.become_torchrun(machine.pretraining_gpus, tuned)

    def train(result: Path, *team: "Team") -> None:
        size, leads = (team[0].size, team[0].leads) if team else (1, True)
        with (
            launch.equipped(1, gpus, cpu_allowed),
            launch.within_gpu_memory(),
            Monitor(state, output, size) if leads else nullcontext() as monitor,
            launch.tuned(job, machine, allocation.deadline) as tuned,
        ):
            from goodtok.training.pretrain import pretrain

            pretrain(job, state, tuned, result, allocation.deadline, monitor, *team)

    if not launch.under_torchrun():
        launch.run_alone(state, train, output, allocation)
    elif not launch.run_in_team(state, train, output, allocation):
        return
    if setup:
        write_json(output / SETUP, json.loads(setup))


@app.command(rich_help_panel=STEPS)
def finetune(
    task: TaskName,
    recipe: Json,
    dataset: PathOption,
    tokenizer: PathOption,
    output: PathOption,
    encoder: Annotated[Path | None, typer.Option(help="Start from these weights.")] = None,
    architecture: NewModel = None,
    seed: int = 1,
    language_adapter: Annotated[Path | None, typer.Option(help="An AdapterHub folder or zip.")] = None,
    encoder_has_adapter: Annotated[bool, typer.Option(help="Fail if the encoder brings none.")] = False,
    compute: Json = "{}",
    states: States = Path(STATES),
    reserve_seconds: Reserve = None,
    gpus: Gpus = 0,
    cpu_allowed: CpuAllowed = False,
    made_from: MadeFrom = None,
) -> None:
    """Fine-tune an encoder on a task and save its predictions."""
    if (architecture is None) == (encoder is None):
        raise InputError("give either --encoder or --architecture")
    job = FinetuningJob(
        settings(Finetuning, recipe),
        task_named(task).name,
        seed,
        dataset,
        tokenizer,
        encoder,
        language_adapter,
        encoder_has_adapter,
        settings(Architecture, architecture) if architecture else None,
    )
    state, allocation = job.state(states), Allocation.current(reserve_seconds)
    state.remarks = _remarks(made_from)

    def train(result: Path) -> None:
        machine = settings(Compute, compute)
        with (
            launch.equipped(1, gpus, cpu_allowed),
            launch.within_gpu_memory(),
            Monitor(state, output) as monitor,
            launch.tuned(job, machine, allocation.deadline) as tuned,
        ):
            from goodtok.training.finetune import finetune

            finetune(job, state, tuned, result, allocation.deadline, monitor)

    launch.run_alone(state, train, output, allocation)


@app.command(hidden=True)
def together(description: Path) -> None:
    """What a SLURM job runs that several fine-tuning runs share."""
    if not run_together(description):
        raise typer.Exit(1)


def _remarks(made_from: str | None) -> dict[str, Any]:
    from goodtok.study.made_from import completed

    return {"made_from": completed(json_value(made_from))} if made_from else {}

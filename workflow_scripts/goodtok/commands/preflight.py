"""Commands that say whether a study can run."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.cluster.allocation import Allocation
from goodtok.commands.options import STEPS, ConfigFiles, Json, Output, json_value, settings
from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.files import read_json, text_output, write_json
from goodtok.study.config import load_config
from goodtok.study.grid import Grid
from goodtok.training.autotune.workload import Workload

app = typer.Typer()


@app.command(rich_help_panel=STEPS)
def check(
    configfile: ConfigFiles,
    config: Json = "{}",
    slurm: Annotated[str | None, typer.Option(hidden=True)] = None,
    output: Output = None,
) -> None:
    """Say whether the selection can run here, and fail if not."""
    from goodtok.preflight.findings import check_page, failures
    from goodtok.preflight.sections import check_cluster, check_machine

    grid = Grid(load_config(configfile, json_value(config)))
    if output and output.is_file():
        output.unlink()  # An interrupted check must not leave an earlier answer.
    sections = check_cluster(grid, json_value(slurm)) if slurm else check_machine(grid)
    page = check_page(sections, "on this cluster" if slurm else "on this machine")
    with text_output(output) as file:
        file.write(page)
    if output:
        print(page)
    if failed := failures(sections):
        subjects = dict.fromkeys(one.subject for one in failed)
        raise InputError(f"{len(failed)} checks failed: {', '.join(subjects)}")


@app.command(hidden=True)
def probe(folder: Path, compute: str | None = None, gpus: int = 0, expects_gpu: bool = False) -> None:
    """What `check` runs on a compute node."""
    from goodtok.preflight.autotune import try_speedups
    from goodtok.preflight.machine import training_step
    from goodtok.preflight.probes import FINDINGS, WORKLOADS, probe_node

    machine = settings(Compute, compute or "{}")
    if (folder / WORKLOADS).exists():
        workloads = list(map(Workload.parse, read_json(folder / WORKLOADS)))
        write_json(folder / FINDINGS, list(try_speedups(workloads, machine, Allocation.current(60).deadline)))
    else:
        probe_node(folder, [training_step(machine, gpus, True, expects_gpu)] if compute else [])

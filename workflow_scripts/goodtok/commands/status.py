"""The command that says how a study is doing."""

import json
import logging
import os
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer

from goodtok.paths import PACKS_CONFIG, RECORDED_CONFIG, STUDY_CONFIG

app = typer.Typer()


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="List every job, for a program.")] = False,
    study: Annotated[
        Path, typer.Option("--directory", exists=True, file_okay=False, help="The study's folder.")
    ] = Path(),
    configfile: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, resolve_path=True, help="Without these, the config is that of the last run."
        ),
    ] = None,
) -> None:
    """Say which of a study's jobs are finished, running or failed, and the GPU hours used and left."""
    from goodtok.artifacts.render.terminal import print_prose
    from goodtok.artifacts.status import print_status, status_json
    from goodtok.study.checks import check_study
    from goodtok.study.config import config_files, merged_config, parse_config
    from goodtok.study.grid import Grid
    from goodtok.study.overview import Overview
    from goodtok.study.recorded import recorded_config

    for handler in logging.getLogger("goodtok").handlers:
        handler.setLevel(logging.WARNING)  # Readers of task data say how they read it.
    with chdir(study):
        merged = merged_config(config_files(configfile)) if configfile else recorded_config().merged
        check_study(grid := Grid(parse_config(merged)))
        overview = Overview(grid)
        if as_json:
            print(json.dumps(status_json(overview), indent=1, ensure_ascii=False))
            return
        if not (configfile or any(map(os.path.exists, (STUDY_CONFIG, PACKS_CONFIG, RECORDED_CONFIG)))):
            print_prose(f"{Path.cwd()} has no config and no run, so this is the paper's whole study.")
            print()
        print_status(overview)

"""Every artifact from the runs finished so far."""

import logging
import shutil
from collections import Counter
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from goodtok.analysis.status import Scanner, Status
from goodtok.artifacts import exports, write_artifact
from goodtok.artifacts.markup import Table
from goodtok.artifacts.tables import caption, in_blocks, write_table
from goodtok.study import artifacts, layout
from goodtok.study.grid import Cell, Grid

log = logging.getLogger(__name__)

# Language, model, task and seed.
Job = tuple[str, str, str, int | None]


def write_snapshot(grid: Grid, output: Path) -> None:
    statuses = _scan(grid)
    scores, tokenizers = artifacts.scores(grid, "snapshot"), artifacts.tokenizer_metrics(grid, "snapshot")
    specs = {
        folder + name: artifact(grid, "snapshot")
        for folder, named in artifacts.FOLDERS.items()
        for name, artifact in named.items()
        if "snapshot" in artifact.sources
    }
    states = {cell: {statuses[(*cell, seed)].state for seed in scores.seeds} for cell in grid.cells()}
    stale = [cell for cell, found in states.items() if "stale" in found and "finished" not in found]
    unusable = {_folder(job) for job, status in statuses.items() if status.state != "finished"}

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent.absolute(), prefix=".snapshot-") as scratch:
        # The workflow goes on, so all artifacts are made from one copy of what they read.
        files = {file for spec in (scores, tokenizers, *specs.values()) for file in spec.files()}
        configs = (Path(file) for file in files if file.endswith("/tokenizer_config.json"))
        for file in files | {str(beside) for config in configs for beside in config.parent.glob("*")}:
            if str(Path(file).parent) not in unusable:
                Path(scratch, file).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(file, Path(scratch, file))
        draft = Path(scratch, "draft")
        with chdir(scratch):
            exports.export_scores(scores, draft / "scores.csv")
            exports.export_tokenizer_metrics(tokenizers, draft / "tokenizer_metrics.csv")
            _write_statuses(scores, statuses, draft / "runs")
            for name, spec in specs.items():
                if spec.shows_something():
                    marked = spec.changed({"stale": stale}) if isinstance(spec, artifacts.TableSpec) else spec
                    write_artifact(marked, draft / name)
        shutil.rmtree(output, ignore_errors=True)
        draft.rename(output)
    log.warning("%s: %s", output, _summary(statuses))


def _scan(grid: Grid) -> dict[Job, Status]:
    scanner, statuses = Scanner(grid), dict[Job, Status]()
    for language in grid.config.languages:
        for model in grid.pretrained_models(language):
            statuses[language, model, "pretraining", None] = scanner.encoder(language, model)
        for cell in (cell for cell in grid.cells() if cell.language == language):
            statuses |= {(*cell, seed): scanner.run(cell, seed) for seed in grid.config.seeds}
    return statuses


def _folder(job: Job) -> str:
    language, model, task, seed = job
    return (layout.ENCODER if seed is None else layout.RUN).format(
        **Cell(language, model, task)._asdict(), seed=seed
    )


def _summary(statuses: dict[Job, Status]) -> str:
    counts = Counter(status.state for status in statuses.values())
    return f"{counts['finished']} of {len(statuses)} training jobs are finished; stale: {counts['stale']}."


def _write_statuses(spec: artifacts.Spec, statuses: dict[Job, Status], stem: Path) -> None:
    header = ("language", "model", "task", "seed", "state", "reason")
    rows = [(*job, status.state, status.reason) for job, status in statuses.items()]
    table = Table(
        caption(spec, _summary(statuses), "No number of a stale job enters the snapshot."),
        [name.capitalize() for name in header],
        [],
        in_blocks(["" if value is None else str(value) for value in row] for row in rows),
    )
    write_table(spec, stem, header, rows, table, for_print=False)

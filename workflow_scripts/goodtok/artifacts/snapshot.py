"""Every artifact from the runs finished so far."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from goodtok.artifacts import exports
from goodtok.artifacts.extra.curves import CurvesSpec
from goodtok.artifacts.owned import LISTING, replace_own_files
from goodtok.artifacts.registry import ARTIFACTS, BY_PATH
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import as_texts, in_blocks, write_table
from goodtok.artifacts.specs import ORIGINS, Spec
from goodtok.errors import InputError
from goodtok.paths import STATES
from goodtok.study.freshness import Freshness, Status, warn_of_left_out
from goodtok.study.grid import Grid
from goodtok.study.job import Job
from goodtok.study.jobs import Jobs
from goodtok.study.stages import FINETUNING, PRETRAINING, SCORING
from goodtok.training.attempts import attempts_of

log = logging.getLogger(__name__)

JOB_COLUMNS = ("language", "model", "task", "seed")


def write_snapshot(grid: Grid, output: Path) -> None:
    jobs = Jobs(grid)
    jobs.require_own_inputs()
    freshness, trainings = Freshness(jobs), _trainings(jobs)
    status_of = freshness.result_status
    statuses = {key: status_of(job) for key, job in trainings.items()}
    # What a pack holds is what artifacts read. A run's scoring counts with its training.
    others = (job for job in jobs.selected() if job.stage.packed and not job.training)
    stages = {job.output: status_of(job) for job in others if job.stage is not SCORING}
    specs = {name: one(grid, "snapshot") for name, one in BY_PATH.items() if "snapshot" in one.sources}
    about_jobs = Spec(source="snapshot", notice=specs["scores"].notice)
    by_place = stages | {job.file("."): statuses[key] for key, job in trainings.items()}

    def state_of(file: str) -> str:
        return by_place.get(file, by_place.get(str(Path(file).parent), Status("finished"))).state

    with TemporaryDirectory(prefix="goodtok-snapshot-") as scratch:
        # The workflow goes on, so all artifacts are made from one copy of what they read.
        for file in {file for spec in specs.values() for file in spec.all_files()}:
            if state_of(file) == "finished":
                Path(scratch, file).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(file, Path(scratch, file))
        growing = (job for key, job in trainings.items() if statuses[key].state in ("unfinished", "stale"))
        so_far = _copy_curves_so_far(growing, freshness, Path(scratch))
        draft = Path(scratch, "draft")
        with chdir(scratch):
            for name, spec in specs.items():
                if spec.shows_something() or name in exports.EXPORTS:
                    stale = [file for file in spec.files() if state_of(file) == "stale"]
                    if isinstance(spec, CurvesSpec):
                        spec = spec.changed({"unfinished": so_far})
                    BY_PATH[name].write(spec.changed({"stale_files": stale}), draft / name)
        _write_statuses(about_jobs, JOB_COLUMNS, statuses, draft / "runs", _summary(statuses))
        by_output = {(path,): stages[path] for path in sorted(stages)}
        _write_statuses(about_jobs, ["output"], by_output, draft / "stages")
        replace_own_files(draft, output, _unlisted_snapshot(output))
    outdated = sum(status.state == "stale" for status in stages.values())
    log.warning(
        "%s: %s%s", output, _summary(statuses), f" Other stale results: {outdated}." if outdated else ""
    )


def write_finished_scores(grid: Grid, stem: Path) -> None:
    spec, jobs = exports.scores(grid, "snapshot"), Jobs(grid)
    status_of = Freshness(jobs).result_status
    states = {job: status_of(job).state for job in map(jobs.writer_of, spec.files())}
    warn_of_left_out(states)
    unusable = [job.output for job, state in states.items() if state != "finished"]
    exports.scores.write(spec.changed({"stale_files": unusable}) if unusable else exports.scores(grid), stem)


def _copy_curves_so_far(jobs: Iterable[Job], freshness: Freshness, scratch: Path) -> dict[str, str]:
    """Of the trainings that have begun with today's recipe and inputs. Gives each curve's copy."""
    copies: dict[str, str] = {}
    for job in jobs:
        if job.training and attempts_of(job.file(".")) and not any(map(freshness.is_outdated, job.earlier())):
            with suppress(FileNotFoundError, InputError):
                curve, copy = job.training().state(Path(STATES)).unfinished_curve, f"curve-{len(copies)}"
                shutil.copyfile(curve, scratch / copy)
                copies[job.file(CurvesSpec.record)] = copy
    return copies


def _unlisted_snapshot(output: Path) -> set[str]:
    """The files of a snapshot that has no listing, which its table of runs gives away."""
    runs = output / "runs.md"
    is_snapshot = runs.is_file() and ORIGINS["snapshot"].encode() in runs.read_bytes()
    if not is_snapshot or (output / LISTING).exists():
        return set()
    made = {file for artifact in ARTIFACTS for file in artifact.files()}
    return made | {"scores.csv", "tokenizer_metrics.csv", "runs.csv", "runs.md", "runs.html"}


def _trainings(jobs: Jobs) -> dict[tuple[object, ...], Job]:
    """By their values in JOB_COLUMNS."""
    grid, found = jobs.grid, dict[tuple[object, ...], Job]()
    for language in grid.config.languages:
        for model in grid.pretrained_models(language):
            found[language, model, "pretraining", None] = jobs.of(PRETRAINING, language, model)
        for cell in (cell for cell in grid.cells() if cell.language == language):
            found |= {(*cell, seed): jobs.of(FINETUNING, *cell, str(seed)) for seed in grid.config.seeds}
    return found


def _summary(statuses: Mapping[Any, Status]) -> str:
    counts = Counter(status.state for status in statuses.values())
    return f"{counts['finished']} of {len(statuses)} training jobs are finished; stale: {counts['stale']}."


def _write_statuses(
    spec: Spec, names: Sequence[str], statuses: Mapping[Any, Status], stem: Path, summary: str = ""
) -> None:
    header, rows = (*names, "state", "reason"), [(*key, *status[:2]) for key, status in statuses.items()]
    table = Table(
        f"{summary} No number of a stale job enters the snapshot. {spec.origin}",
        [name.capitalize() for name in header],
        [],
        in_blocks(map(as_texts, rows)),
    )
    write_table(spec, stem, header, rows, table, for_print=False)

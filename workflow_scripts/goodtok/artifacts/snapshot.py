"""Every artifact from the runs finished so far."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from goodtok.analysis.status import Scanner, Status
from goodtok.artifacts import exports, write_artifact
from goodtok.artifacts.markup import Table
from goodtok.artifacts.owned import LISTING, replace_own_files
from goodtok.artifacts.tables import in_blocks, write_table
from goodtok.study import artifacts, layout
from goodtok.study.artifacts.specs import ORIGINS
from goodtok.study.grid import Cell, Grid

log = logging.getLogger(__name__)

# The outputs that a snapshot reads, apart from those of training.
STAGES = tuple(
    pattern.split("{")[0] for pattern in (layout.TOKENIZER, layout.TOKENIZER_METRICS, layout.DATASET)
)
# Language, model, task and seed.
Job = tuple[str, str, str, int | None]


def write_snapshot(grid: Grid, output: Path) -> None:
    scanner = Scanner(grid)
    scanner.jobs.require_own_inputs()
    statuses = _scan(scanner)
    stages = {
        job.output: scanner.stage(job) for job in scanner.jobs.selected() if job.output.startswith(STAGES)
    }
    scores, tokenizers = artifacts.scores(grid, "snapshot"), artifacts.tokenizer_metrics(grid, "snapshot")
    specs = {
        folder + name: artifact(grid, "snapshot")
        for folder, named in artifacts.FOLDERS.items()
        for name, artifact in named.items()
        if "snapshot" in artifact.sources
    }
    states = {cell: {statuses[(*cell, seed)].state for seed in scores.seeds} for cell in grid.cells()}
    stale_cells = [cell for cell, found in states.items() if "stale" in found and "finished" not in found]
    by_place = stages | {_folder(job): status for job, status in statuses.items()}

    def state_of(file: str) -> str:
        return by_place.get(file, by_place.get(str(Path(file).parent), Status("finished"))).state

    with TemporaryDirectory(prefix="goodtok-snapshot-") as scratch:
        # The workflow goes on, so all artifacts are made from one copy of what they read.
        for file in {file for spec in (scores, tokenizers, *specs.values()) for file in spec.all_files()}:
            if state_of(file) == "finished":
                Path(scratch, file).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(file, Path(scratch, file))
        draft = Path(scratch, "draft")
        with chdir(scratch):
            exports.export_scores(scores, draft / "scores.csv")
            exports.export_tokenizer_metrics(tokenizers, draft / "tokenizer_metrics.csv")
            jobs = [(*job, *status[:2]) for job, status in statuses.items()]
            _write_statuses(
                scores, ("language", "model", "task", "seed"), jobs, draft / "runs", _summary(statuses)
            )
            made = [(path, *status[:2]) for path, status in sorted(stages.items())]
            _write_statuses(scores, ("output",), made, draft / "stages")
            for name, spec in specs.items():
                if spec.shows_something():
                    marks: dict[str, object] = {
                        "stale_files": [f for f in spec.files() if state_of(f) == "stale"]
                    }
                    marks |= {"stale": stale_cells} if isinstance(spec, artifacts.TableSpec) else {}
                    write_artifact(spec.changed(marks), draft / name)
        replace_own_files(draft, output, _unlisted_snapshot(output, specs))
    outdated = sum(status.state == "stale" for status in stages.values())
    log.warning("%s: %s%s", output, _summary(statuses), f" Other stale results: {outdated}." * bool(outdated))


def _unlisted_snapshot(output: Path, names: Iterable[str]) -> set[str]:
    """The files of a snapshot that has no listing, which its table of runs gives away."""
    runs = output / "runs.md"
    if (
        (output / LISTING).exists()
        or not runs.is_file()
        or ORIGINS["snapshot"].encode() not in runs.read_bytes()
    ):
        return set()
    endings = {
        "tables": ("csv", "md", "html", "tex"),
        "figures": ("csv", "pdf", "png"),
        "": ("csv", "md", "html"),
    }
    made = {f"{name}.{ending}" for name in (*names, "runs") for ending in endings[name.rpartition("/")[0]]}
    return made | {"scores.csv", "tokenizer_metrics.csv"}


def _scan(scanner: Scanner) -> dict[Job, Status]:
    grid, statuses = scanner.grid, dict[Job, Status]()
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


def _write_statuses(
    spec: artifacts.Spec,
    names: Sequence[str],
    rows: Sequence[Sequence[object]],
    stem: Path,
    summary: str = "",
) -> None:
    header = (*names, "state", "reason")
    table = Table(
        f"{summary} No number of a stale job enters the snapshot. {spec.origin}",
        [name.capitalize() for name in header],
        [],
        in_blocks(["" if value is None else str(value) for value in row] for row in rows),
    )
    write_table(
        artifacts.Spec(source=spec.source, notice=spec.notice), stem, header, rows, table, for_print=False
    )

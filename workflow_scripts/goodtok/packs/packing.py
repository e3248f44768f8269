"""Write the finished results of the study in the current folder as a pack."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from goodtok.errors import InputError
from goodtok.files import atomic_file, json_digest
from goodtok.packs import crate
from goodtok.packs.configs import portable
from goodtok.packs.contents import CONFIG, CRATE, MANIFEST, PACK_FORMAT, README, files_of
from goodtok.study.checks import check_study
from goodtok.study.config import parse_config
from goodtok.study.downloads import Downloads
from goodtok.study.freshness import Freshness, warn_of_left_out
from goodtok.study.grid import Grid
from goodtok.study.job import Job, with_upstream
from goodtok.study.jobs import Jobs
from goodtok.study.origins import origins
from goodtok.study.stages import FINETUNING, PRETRAINING, TOKENIZER, TOKENIZER_METRICS
from goodtok.study.stamps import complete_stamp
from goodtok.version import __version__


def write_pack(
    merged: Mapping[str, Any],
    output: Path,
    extras: list[str],
    licence: str,
    only_own_tokenizers: bool = False,
) -> str:
    """Returns a summary for the user."""
    check_study(grid := Grid(parse_config(merged)))
    downloads = Downloads(Jobs(grid))
    states = _states(downloads.jobs)
    held = {
        job: [file for file in files_of(job, extras) if Path(file).exists()]
        for job, state in states.items()
        if state == "finished" and not (only_own_tokenizers and _is_borrowed(grid, job))
    }
    warn_of_left_out(states)
    if not held:
        raise InputError("nothing here has finished under this config; run this in a study's folder")
    if any(output.exists() and output.samefile(file) for files in held.values() for file in files):
        raise InputError(f"--output {output} is one of the study's results; choose another name")
    if output.is_file() and output.stat().st_size and not _is_pack(output):
        raise InputError(f"--output {output} exists and is no pack; move it, or choose another name")
    last = FINETUNING if grid.cells() else PRETRAINING
    runs = [state for job, state in states.items() if job.stage is last]
    kind = "fine-tuning runs" if last is FINETUNING else "pretraining runs"
    description = crate.summary(grid.config, f"{runs.count('finished')} of its {len(runs)} {kind}")
    jobs = {
        job.output: {"stamp": complete_stamp(job) | {"pack": None}, "files": held.get(job, [])}
        for job in with_upstream(held)
    }
    files: dict[str, dict[str, Any]] = {}
    with atomic_file(output, "wb") as stream, zipfile.ZipFile(stream, "w") as archive:
        for name in (name for own in held.values() for name in own):
            with Path(name).open("rb") as source:
                files[name] = _add(archive, name, source)
        files[CONFIG] = _add(archive, CONFIG, _as_file(portable(merged)))
        files[README] = _add(archive, README, BytesIO(crate.readme(description, licence, extras).encode()))
        inputs = origins(held, downloads)
        files[CRATE] = _add(archive, CRATE, _as_file(crate.crate(description, licence, files, inputs)))
        manifest = {"format": PACK_FORMAT, "goodtok": __version__, "jobs": jobs, "files": files}
        _add(archive, MANIFEST, _as_file(manifest | {"checksum": json_digest(manifest)}))
    return description


def _is_borrowed(grid: Grid, job: Job) -> bool:
    """Whether it is someone else's tokenizer, or a pruned or extended copy of one."""
    if job.stage is not TOKENIZER:
        return False
    return not any(row.train for row in grid.tokenizer_rows(*job.wildcards.values()))


def _is_pack(file: Path) -> bool:
    return zipfile.is_zipfile(file) and zipfile.Path(file, MANIFEST).exists()


def _states(jobs: Jobs) -> dict[Job, str]:
    """Of the jobs that a pack can hold."""
    selected, result_status = jobs.selected(), Freshness(jobs).result_status
    # The correlations also read the metrics of a tokenizer that the selection only prunes.
    measured = [
        jobs.of(TOKENIZER_METRICS, *job.wildcards.values())
        for job in selected
        if job.stage is TOKENIZER and jobs.catalog.languages[job.wildcards["language"]].treebanks
    ]
    return {job: result_status(job).state for job in selected + measured if job.stage.packed}


def _as_file(value: Any) -> BytesIO:
    return BytesIO(json.dumps(value, ensure_ascii=False, indent=1).encode())


def _add(archive: zipfile.ZipFile, name: str, source: IO[bytes]) -> dict[str, Any]:
    member, digest = zipfile.ZipInfo(name), hashlib.sha256()
    # Weights hardly shrink, and would take minutes.
    is_weights = name.endswith(".safetensors")
    member.compress_type = zipfile.ZIP_STORED if is_weights else zipfile.ZIP_DEFLATED
    member.external_attr = 0o644 << 16
    with archive.open(member, "w", force_zip64=is_weights) as target:
        while chunk := source.read(2**20):
            digest.update(chunk)
            target.write(chunk)
    return {"sha256": digest.hexdigest(), "bytes": member.file_size}

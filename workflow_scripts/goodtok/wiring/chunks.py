"""How many chunks a corpus is made in. The number changes no byte, and so must rerun nothing."""

import math
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from goodtok import paths
from goodtok.study.job import Job, Stage
from goodtok.study.stages import EXTRACTION
from goodtok.wiring.invocation import Invocation

# For a dump whose size is not known before the download.
WIKIPEDIA_CHUNKS = 16
BYTES_PER_CHUNK, MOST_CHUNKS = 10**8, 128


def join_options(wildcards: Any, input: Any) -> str:
    return shlex.join(f"--join={file}" for file in input.chunks)


def chunk_files(invocation: Invocation, whole: Stage, chunk: Stage) -> Callable[[Any], list[str]]:
    """None if there is one chunk, since the job then does the work itself."""

    def files(wildcards: Any) -> list[str]:
        job, language = invocation.jobs.of(whole, wildcards.language), wildcards.language
        if job.output not in invocation.chunks:
            invocation.chunks[job.output] = _count(invocation, job, language)
        count = invocation.chunks[job.output]
        names = (f"{number}-of-{count}" for number in range(1, count + 1) if count > 1)
        return [chunk.output.format(language=language, piece=name) for name in names]

    return files


def _count(invocation: Invocation, job: Job, language: str) -> int:
    is_slow = job.command == "corpus:extract" or job.options.get("filter") or "segmenter" in job.named_paths()
    if not is_slow or invocation.standing.has_all_outputs(job):
        return 1
    record, freshness = invocation.recorded(job.output), invocation.standing.freshness
    if record and freshness.stamp(job.output) and freshness.status(job).state == "finished":
        # Snakemake would take any other number for a change of the inputs.
        folder = paths.CORPUS_CHUNKS.format(language=language)
        return sum(file.startswith(folder) for file in record.input or ())
    files = [Path(given.path) for given in invocation.jobs.of(EXTRACTION, language).inputs if given.is_own]
    by_size = math.ceil(sum(file.stat().st_size for file in files if file.exists()) / BYTES_PER_CHUNK)
    is_wikipedia = invocation.grid.corpus(language).from_wikimedia
    return invocation.config.compute.corpus_pieces or (
        WIKIPEDIA_CHUNKS if is_wikipedia else min(by_size, MOST_CHUNKS)
    )

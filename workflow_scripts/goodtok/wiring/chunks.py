"""How many pieces a corpus is made in. The number changes no byte, and so must rerun nothing."""

import math
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from goodtok import paths
from goodtok.study.jobs import Job
from goodtok.wiring.invocation import Invocation

# For a dump whose size is not known before the download.
WIKIPEDIA_PIECES = 16
BYTES_PER_PIECE, MOST_PIECES = 10**8, 128


def join_options(wildcards: Any, input: Any) -> str:
    return shlex.join(f"--join={file}" for file in input.pieces)


class PieceWiring:
    def __init__(self, invocation: Invocation) -> None:
        self.invocation, self.stamps = invocation, invocation.standing.stamps

    def inputs(self, describe: Callable[[str], Job], pattern: str) -> Callable[[Any], list[str]]:
        """None if there is one piece, since the job then does the work itself."""

        def files(wildcards: Any) -> list[str]:
            job, language = describe(wildcards.language), wildcards.language
            if job.output not in self.invocation.pieces:
                self.invocation.pieces[job.output] = self._count(job, language)
            count = self.invocation.pieces[job.output]
            names = (f"{number}-of-{count}" for number in range(1, count + 1) if count > 1)
            return [pattern.format(language=language, piece=name) for name in names]

        return files

    def _count(self, job: Job, language: str) -> int:
        is_slow = (
            job.command == "corpus:extract" or job.options.get("filter") or "segmenter" in job.named_paths()
        )
        if not is_slow or self.invocation.standing.supplies(job):
            return 1
        record: Any = self.invocation.recorded(job.output)
        is_made = record and self.stamps.read(job.output) and Path(job.output).exists()
        if is_made and not (self.stamps.change(job) or self.stamps.outdated(job)):
            # Snakemake would take any other number for a change of the inputs.
            return sum(
                file.startswith(paths.CORPUS_PIECES.format(language=language)) for file in record.input or ()
            )
        corpus = self.invocation.grid.corpus(language)
        files = [
            Path(given.path) for given in self.invocation.jobs.extraction(language).inputs if given.is_own
        ]
        by_size = math.ceil(sum(file.stat().st_size for file in files if file.exists()) / BYTES_PER_PIECE)
        default = WIKIPEDIA_PIECES if corpus.from_wikimedia else min(by_size, MOST_PIECES)
        return self.invocation.config.compute.corpus_pieces or default

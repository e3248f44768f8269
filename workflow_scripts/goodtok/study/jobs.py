"""The jobs of a selection, and the job that writes a file."""

import re
from functools import cache
from pathlib import PurePath

from goodtok.config.base import ID_PATTERN
from goodtok.errors import InputError
from goodtok.study.job import Job, Stage, StudyJobs, with_upstream
from goodtok.study.stages import STAGES


class Jobs(StudyJobs):
    def selected(self) -> list[Job]:
        """All that the tables and figures of the selection need."""
        return with_upstream(self.wanted())

    def wanted(self) -> list[Job]:
        return [
            self.of(stage, language, *rest)
            for language in self.grid.config.languages
            for stage in STAGES
            for rest in stage.wanted(self.grid, language)
        ]

    def writer_of(self, path: str) -> Job:
        """The job that writes this file, or the folder around it."""
        for stage in STAGES:
            if found := _written_by(stage).match(path):
                return self.of(stage, *found.groups())
        raise InputError(f"no job writes {path}")

    def find(self, output: str) -> Job | None:
        """The job with this output, if the catalog has one."""
        try:
            job = self.writer_of(output)
        except (InputError, KeyError, ValueError):
            return None
        return job if job.output == output else None

    def require_own_inputs(self) -> None:
        for job in self.selected():
            job.require_own_inputs(unpacked_too=False)


@cache
def _written_by(stage: Stage) -> re.Pattern[str]:
    """Stages may share a folder, in which each has the files that it names."""
    pattern = stage.output
    if stage.folder:
        names = {PurePath(stage.output).name, *(name.split("/")[0] for name in (*stage.packed, *stage.kept))}
        pattern = f"{stage.folder}/(?:{'|'.join(names)})"
    return re.compile(re.sub(r"\{\w+\}", f"({ID_PATTERN})", pattern) + "(?:/|$)")

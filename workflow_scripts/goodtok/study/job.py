"""A job, and the stage that says all about the jobs of its kind."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.config.base import Settings
from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.study.code import code_digest
from goodtok.study.forecast import Work
from goodtok.study.grid import Grid
from goodtok.study.layout import Layout
from goodtok.study.setups import CORRECTED
from goodtok.training.jobs import FinetuningJob, PretrainingJob

# The option of an input that is a plain argument, and of one that the command finds by itself.
ARGUMENT, UNNAMED = "", None


@dataclass(frozen=True, eq=False)
class Stage:
    rule: str
    # In the plan and in a run's progress. Stages may share one.
    label: str
    # The pattern of its jobs' `output`.
    output: str
    # From the study's jobs and the values of the wildcards, in the order of that pattern.
    describe: Callable[..., "Job"]
    # The wildcards after the language of each job that a selection asks for, even if no other job needs it.
    wanted: Callable[[Grid, str], Iterable[tuple[str, ...]]] = lambda grid, language: ()
    # What it asks of a cluster. Without that, it runs on the submitting host.
    need: Callable[[Compute], Need] | None = None
    # From a Forecast and the wildcards. Without it, the plan leaves the stage out.
    cost: Callable[..., Work] | None = None
    # The names below lie in this folder or, if it is empty, in the output. A dot is that itself.
    folder: str = ""
    # What a pack holds, each with the extra that it belongs to.
    packed: Mapping[str, str | None] = field(default_factory=dict)
    # If training rests on it: the files by which an older release's result is known to be whole.
    kept: tuple[str, ...] = ()
    # What later jobs read and a pack may lack.
    read_later: str = "."
    # An unpacked study does without it, where it would take the corpus to be built again.
    optional: bool = False

    @cached_property
    def wildcards(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.output)


class Input(NamedTuple):
    option: str | None
    path: str
    # The job that makes it, or else the key of the config that names it.
    origin: "Job | str"
    patterns: tuple[str, ...] = ("*",)

    @property
    def is_own(self) -> bool:
        """The user's, wherever it lies. All else is under results/ or resources/."""
        return self.path.startswith("/")

    @property
    def is_unpacked(self) -> bool:
        """A file of a pack's sender, which only new work needs."""
        return (
            Path(self.path).is_relative_to(Path(paths.PACKED_INPUTS).absolute())
            and Path(paths.PACKS).exists()
        )


@dataclass(eq=False)
class Job:
    # The module of goodtok.commands, a colon, and the command.
    command: str
    inputs: list[Input]
    # True is a flag, and None and False are left out.
    options: dict[str, Any] = field(default_factory=dict)
    # Options that only say where something lies. `output` is one, unless it stands here with another path.
    places: dict[str, str] = field(default_factory=dict)
    # What determines the content that later jobs read, if that is not all of the options.
    content_settings: Any = None
    # For a training job: what finds its state, given that its inputs exist.
    training: Callable[[], PretrainingJob | FinetuningJob] | None = None
    unused_modules: tuple[str, ...] = ()
    # It only copies its input, so it stays out of the queue, and a pack may leave it out.
    is_copy: bool = False
    # Of a step that has a flaw in the paper's study: whether it keeps that. The recorded settings of the
    # paper's jobs stand for the flaw, so it is the others that are marked.
    as_in_paper: bool | None = None
    # StudyJobs.of fills these in.
    stage: Stage = field(init=False)
    wildcards: dict[str, str] = field(init=False)
    # Whether its language goes on with the results of an older release, and its stage has such results.
    may_be_kept: bool = field(init=False)

    @cached_property
    def output(self) -> str:
        """Of several, the one that is written last."""
        return self.stage.output.format(**self.wildcards)

    def file(self, name: str) -> str:
        return os.path.normpath(f"{self.stage.folder.format(**self.wildcards) or self.output}/{name}")

    @property
    def marker(self) -> Path:
        """The file that shows that its result is there, even without its weights, predictions or text."""
        return Path(self.file("provenance.json") if self.training else self.output)

    @property
    def kept_files(self) -> list[str]:
        return [self.output, *map(self.file, self.stage.kept)] if self.may_be_kept else []

    @cached_property
    def settings(self) -> str:
        return f"{self.command.split(':')[1]} {as_options(self.options)}"

    @property
    def description(self) -> str:
        return f"{self.settings} ({CORRECTED})" if self.as_in_paper is False else self.settings

    @cached_property
    def settings_digest(self) -> str:
        return json_digest(self.description if self.content_settings is None else self.content_settings)[:20]

    @property
    def entry(self) -> str:
        return f"goodtok.commands.{self.command.replace('-', '_')}"

    @property
    def code(self) -> str:
        """Training is not repeated for a change of code, only for a new `version` of its recipe."""
        return "" if self.training else code_digest(self.entry, without=self.unused_modules)

    def command_line(self) -> str:
        named = {given.option: given.path for given in self.inputs if given.option}
        arguments = [given.path for given in self.inputs if given.option == ARGUMENT]
        rest = {**named, "output": self.output, **self.places, "as_in_paper": self.as_in_paper}
        return " ".join([self.settings, as_options(rest), shlex.join(arguments)])

    def as_input(self, option: str | None, name: str | None = None) -> Input:
        """Its output or, with a name, another of its files."""
        return Input(option, self.file(name) if name else self.output, self)

    def earlier(self) -> list["Job"]:
        return [given.origin for given in self.inputs if isinstance(given.origin, Job)]

    def named_paths(self) -> dict[str, Any]:
        return {given.option: Path(given.path) for given in self.inputs if given.option}

    def require_own_inputs(self, unpacked_too: bool = True) -> None:
        for given in self.inputs:
            if given.is_own and (unpacked_too or not given.is_unpacked) and not Path(given.path).exists():
                message = f"{given.origin}: {given.path} does not exist"
                if given.is_unpacked:
                    message += ". The pack does not hold it: put a copy there, or set that key to yours"
                raise InputError(message)


class StudyJobs:
    """It gives the same Job whenever it is asked."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.catalog, self.layout = grid, grid.catalog, Layout(grid)
        self._known: dict[tuple[Stage, tuple[str, ...]], Job] = {}

    def of(self, stage: Stage, *values: str) -> Job:
        if (stage, values) not in self._known:
            job = self._known[stage, values] = stage.describe(self, *values)
            job.stage, job.wildcards = stage, dict(zip(stage.wildcards, values, strict=True))
            job.may_be_kept = bool(stage.kept and self.catalog.languages[job.wildcards["language"]].made_with)
        return self._known[stage, values]


def as_options(values: dict[str, Any]) -> str:
    words = []
    for name, value in values.items():
        plain = value.as_dict() if isinstance(value, Settings) else value
        text = json.dumps(plain, ensure_ascii=False) if isinstance(plain, dict) else str(plain)
        if value is not None and value is not False:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [text])]
    return shlex.join(words)


def with_upstream(jobs: Iterable[Job], is_at_hand: Callable[[Job], bool] = lambda _: False) -> list[Job]:
    """These jobs, and all whose outputs they need."""
    found = list(dict.fromkeys(jobs))
    seen = set(found)
    for job in found:
        new = [
            earlier
            for earlier in dict.fromkeys(job.earlier())
            if earlier not in seen and not is_at_hand(earlier)
        ]
        seen.update(new)
        found += new
    return found

"""One start of Snakemake: the study's checked config, and the options that all commands get."""

import gc
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

from goodtok.cluster.supervisor import Supervisor
from goodtok.errors import InputError
from goodtok.files import json_digest, read_json, write_json
from goodtok.paths import UPGRADE
from goodtok.progress import BRIEF
from goodtok.study.checks import check_study
from goodtok.study.config import config_files, merged_config, named_paths, parse_config, selected_by
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Grid
from goodtok.study.job import as_options
from goodtok.study.jobs import Jobs
from goodtok.study.recorded import Recorded, record_config
from goodtok.study.upgrade import TRAINED, study_record
from goodtok.wiring.dispatches import record_dispatches
from goodtok.wiring.interrupts import handle_interrupts
from goodtok.wiring.messages import BriefMessages, suggest_targets
from goodtok.wiring.module import ELSEWHERE, Given, given_config, is_module, refuse_other_places
from goodtok.wiring.persistence import amend_persistence, remember_outdated
from goodtok.wiring.refusals import refuse_unsupported, require_cores
from goodtok.wiring.software import Software

FROZEN_CONFIG, FROZEN_CHUNKS = "GOODTOK_FROZEN_CONFIG", "GOODTOK_FROZEN_PIECES"


class Invocation:
    @classmethod
    def of(cls, workflow: Any) -> "Invocation":
        """While rules/common.smk is read, which happens anew for each `use rule` of another workflow."""
        with _refusing():
            refuse_other_places(workflow)
        given = given_config(workflow)
        if not hasattr(workflow, "goodtok"):
            workflow.goodtok = cls(workflow, given)
        elif workflow.goodtok.given != given:
            sys.exit(
                "goodtok: two modules with different `config:` are not supported. A folder holds one study."
            )
        return workflow.goodtok

    def __init__(self, workflow: Any, given: Given) -> None:
        # Building the DAG makes many objects and frees few, so collecting them often only costs time.
        gc.set_threshold(200_000)
        self.workflow, self.is_dry = workflow, workflow.output_settings.dryrun
        self.given, self.is_module, self.folder = given, is_module(workflow), Path.cwd()
        # The folder of our Snakefile.
        self.root = Path(str(workflow.current_basedir)).parent
        if not self.root.is_dir():
            sys.exit("goodtok: a remote `snakefile:` is not supported. Give goodtok.paths.SNAKEFILE.")
        self.files = config_files(given.configfiles, self.root / "config.yaml")
        frozen = workflow.remote_exec and os.environ.get(FROZEN_CONFIG)
        try:
            self.merged = read_json(Path(frozen)) if frozen else merged_config(self.files, given.config)
            self.config = parse_config(self.merged)
            self.grid = Grid(self.config)
            check_study(self.grid)
            self.jobs = Jobs(self.grid)
            self.downloads = Downloads(self.jobs)
            self.standing = self.downloads.standing
            if workflow.is_main_process:
                self.standing.restore_tokenizers()
            if self.config.mirror and workflow.is_main_process and not Path(self.config.mirror).is_dir():
                raise InputError(f"mirror: {self.config.mirror} is not a folder")
        except InputError as error:
            sys.exit(f"Invalid config. {error}")
        configs = [as_options({"configfile": file}) for file in self.files]
        self.study_options = " ".join([*configs, as_options({"config": json.dumps(given.config)})])
        # By output, the number of chunks that it is joined from.
        self.chunks: dict[str, int] = json.loads(os.environ.get(FROZEN_CHUNKS, "{}")) if frozen else {}
        self.supervisor = Supervisor.begin() if workflow.is_main_process and not self.is_dry else None
        if self.supervisor:
            handle_interrupts(self.supervisor)
        self.messages = BriefMessages(workflow) if self.supervisor and BRIEF in os.environ else None
        self.software = Software(workflow, self.config.cluster, [*self.files, *named_paths(self.merged)])
        # Snakemake asks for --cores before it tells us the targets.
        self.lacks_cores = workflow.resource_settings.cores is None and not self.is_module
        if self.lacks_cores:
            workflow.resource_settings.cores = 1
        suggest_targets(workflow)
        amend_persistence(workflow)
        # Snakemake names its executor only once it has read the rules.
        workflow.execute = partial(self._prepare, partial(self._execute, workflow.execute))

    def _execute(self, execute: Callable[..., None], executor_plugin: Any, **settings: Any) -> None:
        if self.supervisor and executor_plugin.name == "slurm":
            from goodtok.wiring.slurm.executor import take_place_of

            take_place_of(executor_plugin, self.supervisor, self.grid)
        execute(executor_plugin, **settings)

    def _prepare(self, execute: Callable[..., None], executor_plugin: Any, **settings: Any) -> None:
        """Once the rules of a workflow that imports ours are read too, and all options are known."""
        if self.workflow.is_main_process:
            if Path.cwd() != self.folder:
                sys.exit(f"goodtok: `workdir:` is not supported after its module. {ELSEWHERE}.")
            with _refusing():
                refuse_unsupported(self.workflow, self.is_module)
                self.software.refuse_faults()
                if self.lacks_cores:
                    require_cores(self.workflow, executor_plugin)
            self._add_hooks()
        execute(executor_plugin, **settings)

    def _add_hooks(self) -> None:
        """Snakemake leaves out a module's `onstart:`, and with --no-hooks all. A run needs ours."""
        workflow, settings = self.workflow, self.workflow.execution_settings
        has_theirs, settings.no_hooks = not settings.no_hooks, False

        def both(own: Callable[[], None], theirs: Callable[[str], None], log: str) -> None:
            own()
            if has_theirs:
                theirs(log)

        workflow._onstart = partial(both, self.start, workflow._onstart)
        workflow._onsuccess = partial(both, partial(self.end, succeeded=True), workflow._onsuccess)
        workflow._onerror = partial(both, partial(self.end, succeeded=False), workflow._onerror)

    def recorded(self, output: str) -> Any:
        """What Snakemake remembers of an output: nothing, if .snakemake was deleted."""
        return self.workflow.persistence.metadata(IOFile(output))

    def force(self, output: str) -> None:
        self.workflow.dag.forcefiles.add(output)

    def forget(self, outputs: Iterable[str]) -> None:
        """Snakemake would make these again for the changes of code that it remembers."""
        for output in filter(self.recorded, outputs):
            self.workflow.persistence.cleanup_metadata(IOFile(output))

    def start(self) -> None:
        """Before the first job of a real run, once it is known what the targets need."""
        outputs = sorted(str(file) for job in self.workflow.dag.needrun_jobs() for file in job.output)
        if missing := self.downloads.missing_manual(outputs):
            sys.exit(self.downloads.instructions(missing))
        if self.workflow.touch:
            remember_outdated(self.workflow)
            print("--touch changes only dates. The next run redoes what is out of date.", file=sys.stderr)
        else:
            with _refusing():
                self.software.try_out()
        if self.supervisor:
            try:
                is_exclusive = self.workflow.execution_settings.lock
                self.supervisor.take_over(outputs, self.config.cluster.reserve_seconds, is_exclusive)
            except InputError as error:
                sys.exit(str(error))
            record_dispatches(self.workflow, self.supervisor)
        own = (output for output in outputs if not output.startswith("results/published/"))
        if any(output.startswith("results/") for output in own):
            if not Path(UPGRADE).exists():
                study_record().save()
            files = [str(Path(file).absolute()) for file in self.given.configfiles]
            trains = any(output.startswith(TRAINED) for output in outputs)
            record_config(
                Recorded(self.merged, files, dict(self.given.config)), selected_by(self.files), trains
            )
        # A cluster job parses the workflow anew at each start, and must not see edits made since now.
        file = Path(f".snakemake/configs/{json_digest(self.merged)[:20]}.json")
        if not file.exists():
            write_json(file, self.merged)
        os.environ[FROZEN_CONFIG] = str(file.absolute())
        os.environ[FROZEN_CHUNKS] = json.dumps(self.chunks)
        if self.messages:
            self.messages.start()

    def end(self, succeeded: bool) -> None:
        if self.messages:
            (self.messages.succeed if succeeded else self.messages.fail)()


@contextmanager
def _refusing() -> Iterator[None]:
    """Snakemake would print a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"goodtok: {error}")

"""One start of Snakemake: the study's checked config, and the options that all commands get."""

import gc
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

from goodtok.cluster.supervisor import Supervisor
from goodtok.errors import InputError
from goodtok.files import json_digest, read_json, write_json
from goodtok.installation import expose_package
from goodtok.paths import UPGRADE
from goodtok.progress import BRIEF
from goodtok.study.checks import check_study
from goodtok.study.config import config_files, merged_config, parse_config, selected_by
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Grid
from goodtok.study.job import as_options
from goodtok.study.jobs import Jobs
from goodtok.study.recorded import Recorded, record_config
from goodtok.study.upgrade import TRAINED, study_record
from goodtok.wiring.dispatches import record_dispatches
from goodtok.wiring.messages import BriefMessages, suggest_targets

FROZEN_CONFIG, FROZEN_CHUNKS = "GOODTOK_FROZEN_CONFIG", "GOODTOK_FROZEN_PIECES"


class Invocation:
    def __init__(self, workflow: Any) -> None:
        # Building the DAG makes many objects and frees few, so collecting them often only costs time.
        gc.set_threshold(200_000)
        self.workflow, self.is_dry = workflow, workflow.output_settings.dryrun
        # Not Snakemake's merged `config`, which no longer knows which file a relative path came from.
        self.given = given = workflow.config_settings
        self.files = config_files(given.configfiles, Path(workflow.basedir) / "config.yaml")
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
        self.messages = BriefMessages(workflow) if self.supervisor and BRIEF in os.environ else None
        suggest_targets(workflow)
        # Snakemake names its executor only once it has read the rules.
        workflow.execute = partial(self._execute, workflow.execute)

    def _execute(self, execute: Callable[..., None], executor_plugin: Any, **settings: Any) -> None:
        if self.supervisor and executor_plugin.name == "slurm":
            from goodtok.wiring.slurm.executor import take_place_of

            take_place_of(executor_plugin, self.supervisor, self.grid)
        execute(executor_plugin, **settings)

    def command(self, under_conda: bool) -> str:
        """Snakemake's own interpreter or, under conda, the environment's with only our package added."""
        if not under_conda:
            return f"{shlex.quote(sys.executable)} -m goodtok"
        return f"PYTHONPATH={shlex.quote(str(expose_package(Path('.snakemake/package'))))} python -m goodtok"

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
        if self.supervisor:
            try:
                is_exclusive = self.workflow.execution_settings.lock
                self.supervisor.take_over(outputs, self.config.cluster.reserve_seconds, is_exclusive)
            except InputError as error:
                sys.exit(str(error))
            record_dispatches(self.workflow, self.supervisor)
        own = (output for output in outputs if not output.startswith("results/published/"))
        if any(output.startswith("results/") for output in own) and not self.workflow.remote_exec:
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

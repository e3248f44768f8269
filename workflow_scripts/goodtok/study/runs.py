"""A fine-tuning run or an encoder by its folder, with what its study knows about it."""

import json
import shlex
from contextlib import chdir, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goodtok import paths
from goodtok.config.recipes import Finetuning
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.study.config import merge, parse_config
from goodtok.study.downloads import Downloads
from goodtok.study.freshness import Freshness
from goodtok.study.grid import Grid
from goodtok.study.job import Job, with_upstream
from goodtok.study.jobs import Jobs
from goodtok.study.made_from import completed, from_config
from goodtok.study.recorded import recorded_config
from goodtok.study.stamps import read_stamp
from goodtok.tasks import task_named
from goodtok.training.state import adapter_content, encoder_content

if TYPE_CHECKING:
    from goodtok.tasks.heads.predictor import Predictor

KEEPING_WEIGHTS = {"recipes": {"finetuning": {"default": {"keep_weights": True}}}}
# What a task adapter needs below it, and how its content is recorded. An export has folders of these names.
BELOW = {"encoder": encoder_content, "language_adapter": adapter_content}


class TrainedFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.parent if folder.name == "weights" else folder
        if not (folder / "provenance.json").exists():
            raise InputError(f"{folder} holds no provenance.json; give a finished run, such as {paths.RUN}")
        self.provenance = read_json(folder / "provenance.json")
        self.settings, self.is_run = self.provenance["settings"], "task" in self.provenance["settings"]
        whole = folder.absolute()
        # A study's folder lies so many levels above.
        levels = (paths.RUN if self.is_run else paths.ENCODER).count("/")
        self.study = whole.parents[levels] if whole.parts[-levels - 1 :][:1] == ("results",) else None

    @property
    def weights(self) -> Path:
        folder = self.folder / "weights" if self.is_run else self.folder
        if (folder / ("head.safetensors" if self.is_run else "model.safetensors")).exists():
            return folder
        if self.is_run and (self.folder / "model.safetensors").exists():
            raise InputError(f"{self.folder} is a transformers model; its README.md shows how to load it")
        raise InputError(f"the weights of {self.folder} were not kept. {self._how_to_train_again()}")

    def below(self, given: dict[str, Path | None]) -> dict[str, Path]:
        """The encoder and the language adapter that a task adapter was trained on, checked by content."""
        if not self.settings["recipe"].get("task_adapter"):
            return {}
        found = {}
        for part in BELOW.keys() & self.provenance["inputs"].keys():
            exported = next(self.folder.glob(f"{part}*"), None)
            path = given.get(part) or exported
            if not path and self.study and self.job:
                path = self.study / self.job.named_paths()[part]
            option = f"--{part.replace('_', '-')}"
            if path is None or not path.exists():
                where = f"; {path} is missing" if path else ""
                raise InputError(
                    f"{self.folder} is a task adapter, and needs its {part}{where}. Give it as {option}"
                )
            if BELOW[part](path) != self.provenance["inputs"][part]:
                raise InputError(
                    f"{path} is not the {part} that {self.folder} was trained on. Give that as {option}"
                )
            found[part] = path
        return found

    def predictor(self, below: dict[str, Path]) -> "Predictor":
        weights = self.weights
        import torch

        from goodtok.tasks.heads.predictor import Predictor
        from goodtok.training.device import seed_torch
        from goodtok.training.streams import Stream

        # An encoder without a pooler gets the same new one as in training, which an adapter leaves as it is.
        with torch.random.fork_rng():
            seed_torch(self.settings["seed"], Stream.WEIGHTS)
            return Predictor(
                task_named(self.settings["task"]), Finetuning.parse(self.settings["recipe"]), weights, **below
            )

    @cached_property
    def jobs(self) -> Jobs | None:
        if self.study is None:
            return None
        with chdir(self.study):
            return Jobs(Grid(parse_config(recorded_config().merged)))

    @cached_property
    def job(self) -> Job | None:
        """None if the folder is in no study, or in one whose config no longer has it."""
        output = f"{self._target}/predictions" if self.is_run else self._target
        return self.jobs.find(output) if self.jobs else None

    @cached_property
    def made_from(self) -> dict[str, Any] | None:
        """Its `inputs` and its study's `notice`, or None if they are not known."""
        recorded, now = self.provenance.get("made_from"), None
        with suppress(InputError):  # A config that no longer loads proves nothing.
            now = self._made_from_by_config()
        if not (recorded and now):
            return recorded or now
        # A licence may have been added or corrected since.
        licences = {(given["name"], given["digest"]): given["licence"] for given in now["inputs"]}
        inputs = [
            given | {"licence": licences.get((given["name"], given["digest"]), given["licence"])}
            for given in recorded["inputs"]
        ]
        return now | {"inputs": inputs}

    def _made_from_by_config(self) -> dict[str, Any] | None:
        """Only if its records, and the stamps of all jobs before it, show that nothing has changed."""
        if not (self.study and self.jobs and self.job):
            return None
        with chdir(self.study):
            freshness, earlier = Freshness(self.jobs), with_upstream([self.job])
            # The status takes a missing stamp or file for an unchanged one.
            own_files = (given for one in earlier for given in one.inputs if given.is_own)
            if (
                all(freshness.stamp(one.output) for one in earlier)
                and all(given.is_unpacked or Path(given.path).exists() for given in own_files)
                and freshness.status(self.job).state == "finished"
            ):
                return completed(from_config(self.job, Downloads(self.jobs)))
        return None

    @property
    def _target(self) -> str:
        return str(self.folder.absolute().relative_to(self.study or "/"))

    def _how_to_train_again(self) -> str:
        if not (self.study and self.job):
            return 'Train it again with "keep_weights": true in its recipe.'
        with chdir(self.study):
            recorded, stamp = recorded_config(), read_stamp(self.job.output) or {}
        if stamp.get("pack") and (not self.is_run or self.settings["recipe"].get("keep_weights")):
            return (
                f"The pack {stamp['pack']} does not hold them. Unpack one that was made with --with weights."
            )
        words = ["goodtok", "run", f"{self._target}/metrics.json", "--cores", "2"]
        words += ["--directory", str(self.study)]
        if recorded.files:
            words += ["--configfile", *recorded.files]
        words.append("--config")
        for key, value in merge(recorded.command_line, KEEPING_WEIGHTS).items():
            words.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
        return f"This command trains that one run again, and keeps them:\n  {shlex.join(words)}"

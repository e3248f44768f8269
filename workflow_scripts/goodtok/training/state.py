"""A training job's folder, which Snakemake does not know of and so never deletes.

It is named by the content of the job's inputs and by its settings. A job that is started again finds its
checkpoint or its finished result there, and a changed job finds neither. Nothing here imports torch.
"""

import logging
import math
import os
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from goodtok.cluster.allocation import OutOfTime
from goodtok.cluster.notes import asked_to_stop
from goodtok.digests import remembered_digest
from goodtok.errors import InputError
from goodtok.files import (
    atomic_folder,
    files_in,
    follow_umask,
    json_digest,
    read_json,
    refuse_broken_links,
    write_json,
)
from goodtok.paths import OWN_ADAPTER, REQUESTS, STATES, TOKENIZER_PARTS, WEIGHT_SHARDS, tokenizer_files
from goodtok.training.attempts import name_of

log = logging.getLogger(__name__)

TENSORBOARD = Path("results/tensorboard")


def content_of(files: Iterable[Path]) -> dict[str, str]:
    return {file.name: remembered_digest(file) for file in files if file.exists()}


def read_requests(folder: Path) -> dict[str, float]:
    """Each output that a state was asked for, and when it last was."""
    return read_json(folder / REQUESTS) if (folder / REQUESTS).exists() else {}


def events_folder(state: Path, output: str | Path) -> Path:
    """Named after the job. Another recipe or input gives another state, and so a curve of its own."""
    if state.parent != Path(STATES):
        return state / TENSORBOARD.name
    return TENSORBOARD / name_of(output) / state.name.rpartition("-")[2][:8]


def encoder_content(folder: Path) -> dict[str, str]:
    whole = [folder / "model.safetensors", folder / "pytorch_model.bin"]
    shards = [*folder.glob(WEIGHT_SHARDS)]
    others = [folder / "config.json", *(folder / OWN_ADAPTER).glob("*")]
    if not (content := content_of(whole)):
        refuse_broken_links(shards or whole)
        content = content_of(shards)
    refuse_broken_links(others)
    if not content or not (folder / "config.json").exists():
        raise InputError(f"{folder} must hold config.json, and model.safetensors or pytorch_model.bin")
    return content | content_of(others)


def adapter_content(path: Path) -> dict[str, str]:
    if not path.is_dir():
        return {"zip": remembered_digest(path)}
    refuse_broken_links(files := [*path.rglob("*adapter*")])
    return content_of(filter(Path.is_file, files))


def tokenizer_content(folder: Path) -> dict[str, str]:
    names = tokenizer_files([file.name for file in folder.glob("*")])
    return content_of(folder / name for name in (*names, "tokenizer_config.json"))


def state_name(record: dict[str, Any]) -> str:
    """From a training's identity, or from its provenance, which includes that."""
    identity = {key: record.get(key) for key in ("kind", "settings", "inputs")}
    return f"{identity['kind']}-{json_digest(identity)[:20]}"


class State:
    def __init__(self, root: Path, kind: str, settings: dict[str, Any], inputs: dict[str, Any]) -> None:
        self.identity: dict[str, Any] = {"kind": kind, "settings": settings, "inputs": inputs}
        self.folder = root / state_name(self.identity)
        self.checkpoint = self.folder / "checkpoint.pt"
        # Where the recipe lists learning rates: the checkpoint and the result of each.
        self.tries = self.folder / "tries"
        self.result = self.folder / "result"
        self.unfinished_curve = self.folder / "unfinished-curve.jsonl"
        self.draft = self.folder / "draft"
        # For the provenance of a new result. They are no part of its identity.
        self.remarks: dict[str, Any] = {}

    @property
    def has_begun(self) -> bool:
        return self.checkpoint.exists() or self.tries.exists()

    def produce(self, train: Callable[[Path], None], output: Path, patience: float = math.inf) -> None:
        """Unless it is done already, have `train` fill a folder with the result. Link that into `output`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.warning("waiting for another job that is training in %s", self.folder)
            try:
                lock.acquire(timeout=max(0, patience) if math.isfinite(patience) else -1)
            except Timeout:
                raise OutOfTime from None
        try:
            write_json(self.folder / REQUESTS, read_requests(self.folder) | {str(output): time.time()})
            if self.result.exists():
                log.info("already trained in %s; publishing that result", self.folder)
            else:
                self._train(train)
            self.checkpoint.unlink(missing_ok=True)
            shutil.rmtree(self.tries, ignore_errors=True)
            self.unfinished_curve.unlink(missing_ok=True)
            self._publish(output)
        finally:
            lock.release()

    def _train(self, train: Callable[[Path], None]) -> None:
        log.info("training in %s", self.folder)
        write_json(self.folder / "identity.json", self.identity)
        draft = self.draft
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        train(draft)
        # The checkpoint is deleted next, so the result must survive a power cut.
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("rb") as opened:
                os.fsync(opened.fileno())
        draft.rename(self.result)
        if asked_to_stop():  # A Snakemake that is stopping would take the output for half written.
            raise OutOfTime

    def _publish(self, output: Path) -> None:
        with atomic_folder(output, self._earlier_result(output)) as draft:
            for name in files_in(self.result):
                file, place = self.result / name, draft / name
                with suppress(PermissionError):  # A colleague's result is not ours to change.
                    follow_umask(file)
                place.parent.mkdir(parents=True, exist_ok=True)
                try:
                    place.hardlink_to(file)
                except OSError:  # The states may lie on another disk, such as a cluster's scratch space.
                    place.symlink_to(file.resolve())

    def _earlier_result(self, output: Path) -> list[str]:
        """What another recipe left there, and would pass for this one's."""
        if self.identity["kind"] == "pretrain":
            return [*TOKENIZER_PARTS, *(f"{OWN_ADAPTER}/{name}" for name in files_in(output / OWN_ADAPTER))]
        # The head shows that they are ours.
        has_weights = (output / "weights/head.safetensors").exists()
        return [f"weights/{name}" for name in files_in(output / "weights")] if has_weights else []

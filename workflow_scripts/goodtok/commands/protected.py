"""The files that no output may replace: a command's inputs, and the parts of any model, run or study."""

import os
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from goodtok import paths
from goodtok.config.datasets import SPLITS
from goodtok.errors import InputError
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.sources.store import STORE

WEIGHT_FILES = ("*.safetensors", "pytorch_model*.bin", "*.index.json", "*.gguf")
TOKENIZER_FILES = (*paths.TOKENIZER_PARTS, *paths.MAKERS_FILES, *paths.CHAT_TEMPLATES)
MODEL_FILES = (*TOKENIZER_FILES, *WEIGHT_FILES, "config.json", paths.GENERATION_CONFIG, "provenance.json")
# These mean something only beside weights, and only in a run's folder.
BESIDE_WEIGHTS = ("README.md", "LICENSE*", "*.py", "*_config.json", "labels.json")
SCORE_FILES = ("metrics.json", "tallies.json", "pieces.json", paths.CHECKS, paths.SETUP)
SPLIT_FILES = tuple(f"{split}.jsonl" for split in SPLITS)
# By a pattern for the whole path.
PLACES = {
    **{f"*/models--*/{part}/*": "the Hugging Face cache" for part in ("blobs", "snapshots", "refs")},
    f"*/{STORE}/*": "a study's downloads",
    **{f"*/{folder}/*": "a study's records" for folder in (paths.STATES, paths.STAMPS, paths.PACKS)},
}
# These are named after rows of the config, and a row may be called tekken or tokenizer.
NAMED_BY_ROWS = [
    pattern.format(language="*", tokenizer="*", model="*")
    for pattern in (
        *(paths.TOKENIZER_METRICS, paths.GENERATION),
        *(evaluation.output for evaluation in MODEL_EVALUATIONS.values()),
    )
]
STUDY_FILES = (paths.STUDY_CONFIG, paths.PACKS_CONFIG, paths.RECORDED_CONFIG, paths.UPGRADE)


class Inputs:
    """The files and folders that a command's arguments name, also as LABEL=PATH."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.paths = [path for value in given.values() for path in _named_by(value)]
        self.members, self.source = given.get("members") or "*", given.get("source")

    def refuse(self, output: Path, option: str, may_lie_in_model: bool = False) -> None:
        """Also under another name, or through a link. A log or an earlier output is no part of a model."""
        if not (output.is_file() or output.is_dir()):
            return
        inner = (file for path in self.paths for file in self._within(path, may_lie_in_model))
        if any(map(output.samefile, self.paths)) or (output.is_file() and any(map(output.samefile, inner))):
            raise InputError(
                f"{option} {output} is also an input, and would be replaced; choose another name"
            )

    def has_model_around(self, output: Path) -> bool:
        # A study may lie inside a model's folder, and its results are no part of that model.
        return any(
            output.resolve().is_relative_to(folder)
            and not (is_study_result(output) and Path.cwd().is_relative_to(folder))
            for folder in map(Path.resolve, filter(holds_model, self.paths))
        )

    def _within(self, folder: Path, may_lie_in_model: bool) -> Iterator[Path]:
        # A source holds a dataset's files among any others.
        if folder.is_dir() and folder != self.source:
            is_model = holds_model(folder)
            if not (is_model and may_lie_in_model):
                pattern = "*" if is_model else f"*/{self.members}"
                yield from (f for f in folder.rglob("*") if f.is_file() and fnmatchcase(f"/{f}", pattern))


def refuse_part_of_another(output: Path, option: str, allowed: Iterable[str] = ()) -> None:
    for path in (output.parent.resolve() / output.name, output.resolve()):
        if path.name not in allowed and (whole := _whole_around(path)):
            raise InputError(f"{option} {output} would change {whole}; choose another name")


def holds_model(folder: Path) -> bool:
    """Or a tokenizer, or a run."""
    return _holds(folder, (*TOKENIZER_FILES, *WEIGHT_FILES, "provenance.json"))


def is_study_result(output: Path) -> bool:
    """As the workflow names its outputs, which are goodtok's own."""
    in_study = Path(".snakemake").is_dir() or Path(paths.STAMPS).is_dir()
    return in_study and output.parts[:1] == ("results",) and ".." not in output.parts


def _whole_around(path: Path) -> str | None:
    folder = path.parent
    if whole := next((name for pattern, name in PLACES.items() if fnmatchcase(f"{path}/", pattern)), None):
        return whole
    if path.is_dir():
        return None
    if path.exists() and any(map(path.match, STUDY_FILES)):
        return "a study's config"
    # A new file of such a name would be read in place of the model's own.
    stands_alone = any(map(path.match, NAMED_BY_ROWS)) or (paths.is_gguf(path) and not path.exists())
    if _matches(path, MODEL_FILES) and not stands_alone and holds_model(folder):
        return f"the model or tokenizer in {folder}"
    if path.exists() and _matches(path, BESIDE_WEIGHTS) and _holds(folder, WEIGHT_FILES):
        return f"the model in {folder}"
    run = folder.parent if folder.name == "predictions" else folder
    is_record = _matches(path, SPLIT_FILES if run != folder else (*SCORE_FILES, "curve.jsonl"))
    return f"the run in {run}" if is_record and path.exists() and (run / "provenance.json").exists() else None


def _named_by(value: object) -> Iterator[Path]:
    for item in value if isinstance(value, list) else [value]:
        names = {str(item), str(item).partition("=")[2]} if isinstance(item, str | Path) else set()
        for path in map(Path, filter(os.path.exists, names)):
            # A word such as a task's name may happen to be a folder's too.
            if isinstance(value, Path | list) or path.is_file() or holds_model(path):
                yield path
            # A tokenizer's file is read together with those beside it.
            if _matches(path, TOKENIZER_FILES):
                yield from filter(Path.exists, (path.parent / name for name in paths.TOKENIZER_PARTS))


def _holds(folder: Path, patterns: Iterable[str]) -> bool:
    return folder.is_dir() and any(next(folder.glob(pattern), None) for pattern in patterns)


def _matches(path: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(path.name, pattern) for pattern in patterns)

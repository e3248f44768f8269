"""What `import goodtok` offers. Each function imports what it needs, so that the import itself is quick."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from goodtok.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from goodtok.config.mixture import Mixing
    from goodtok.tasks.records import Example

log = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]
Files = StrPath | Iterable[StrPath]


def measure(
    files: Files, tokenizer: StrPath, *, lowercase: bool | None = None, as_in_paper: bool = False
) -> dict[str, Any]:
    """The paper's metrics of a tokenizer on CoNLL-U files. It is a name on the hub, a folder or a file."""
    from goodtok.sources.named import tokenizer_path
    from goodtok.tokenizer.loading import load_tokenizer
    from goodtok.tokenizer.measure import measure_treebanks

    loaded = load_tokenizer(tokenizer_path(os.fspath(tokenizer)), lowercase)
    found = measure_treebanks(loaded, _paths(files), as_in_paper)
    for remark in (*found["remarks"], *(f"{tokenizer} {warning}" for warning in found["warnings"])):
        log.warning("%s", remark)
    return found


def compare(
    files: Files | Mapping[str, Files],
    tokenizers: Mapping[str, StrPath] | Iterable[StrPath],
    *,
    weights: Mapping[str, float] | None = None,
    target: str | None = None,
    parallel: Files | None = None,
    worst: int = 5,
    encoding: str = "utf-8",
    field: str | None = None,
) -> dict[str, dict[str, Any]]:
    """Each tokenizer's metrics on treebanks or text, by its label or, without labels, by its name."""
    from goodtok.artifacts.compare import flat
    from goodtok.artifacts.compare_tables import caveats
    from goodtok.config.mixture import Mixing, name_sources

    if isinstance(files, Mapping):
        labels = [label for label, own in files.items() for _ in _paths(own)]
        paths = [path for own in files.values() for path in _paths(own)]
    else:
        paths = _paths(files)
        labels = name_sources(paths) if weights else []
    mixing = Mixing.parse({"labels": labels, "weights": weights or {}}, "the sources") if labels else None
    found, failures = compared(paths, tokenizers, parallel, worst, encoding, field, mixing, target)
    for caveat in caveats(found):
        log.warning("%s", caveat)
    results = {label: flat(own) for label, own in found.items()}
    if failures:
        raise IncompleteComparison(failures, results)
    return results


class IncompleteComparison(InputError):
    """Some tokenizers could not be loaded. `results` has those of the others."""

    def __init__(self, failures: Mapping[str, str], results: dict[str, dict[str, Any]]) -> None:
        super().__init__("\n".join(f"{label} is left out: {reason}" for label, reason in failures.items()))
        self.results = results


def compared(
    files: Files,
    tokenizers: Mapping[str, StrPath] | Iterable[StrPath],
    parallel: Files | None,
    worst: int,
    encoding: str,
    field: str | None,
    mixing: "Mixing | None",
    target: str | None,
) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    """The results in the form from which the command writes its files, and why any tokenizer is missing."""
    from goodtok.config.datasets import Reading
    from goodtok.config.target import checked_target
    from goodtok.sources.named import tokenizer_path
    from goodtok.tokenizer.compare import results_of
    from goodtok.tokenizer.compared_text import read_comparison
    from goodtok.tokenizer.loading import load_tokenizer
    from goodtok.tokenizer.ranking import judge

    Reading.parse({"encoding": encoding})
    names = [tokenizers] if isinstance(tokenizers, str | os.PathLike) else tokenizers
    labelled = names if isinstance(names, Mapping) else {os.fspath(name): name for name in names}
    if not labelled:
        raise InputError("give at least one tokenizer")
    if not (paths := _paths(files)):
        raise InputError("give at least one file")
    target = checked_target(target)
    text, translation, languages = read_comparison(paths, _paths(parallel or ()), encoding, field, mixing)
    results, charged, failures = {}, {}, {}
    for label, name in labelled.items():
        try:
            tokenizer = load_tokenizer(tokenizer_path(os.fspath(name)))
            results[label], charged[label] = results_of(
                tokenizer, text, translation, worst, languages, target
            )
        except Exception as error:  # The tokenizers library raises nothing more specific.
            failures[label] = str(error) if isinstance(error, InputError | OSError) else repr(error)
    if not results:
        raise IncompleteComparison(failures, {})
    judge(results, charged)
    for found in results.values():
        found["remarks"] += [f"{label} could not be loaded, and is left out." for label in failures]
    return results, failures


class Run:
    """A fine-tuned model. `load` gives one."""

    def __init__(
        self, folder: Path, encoder: Path | None = None, language_adapter: Path | None = None
    ) -> None:
        from goodtok.study.runs import TrainedFolder

        trained = TrainedFolder(folder)
        if not trained.is_run:
            raise InputError(
                f"{folder} is an encoder that has not been fine-tuned; give a folder of results/runs"
            )
        self._predictor = trained.predictor(
            trained.below({"encoder": encoder, "language_adapter": language_adapter})
        )
        self.task: str = self._predictor.task.name
        self.labels: list[str] = self._predictor.head.labels

    def predict(
        self, examples: str | Iterable[str | Sequence[str] | Mapping[str, Any]]
    ) -> list[dict[str, Any]]:
        """An example is a text, a list of words, or a dictionary such as a question and its context."""
        from goodtok.tasks.unlabelled import given_unlabelled

        if isinstance(examples, os.PathLike):
            return self.predict_file(examples)
        listed = [examples] if isinstance(examples, str | Mapping) else list(examples)
        return self._predicted(given_unlabelled(self._predictor.task, listed)) if listed else []

    def predict_file(
        self, file: StrPath, *, members: str | None = None, **reading: Any
    ) -> list[dict[str, Any]]:
        """`reading` takes the keys of a dataset's `read`, such as encoding and text_column."""
        from goodtok.config.datasets import Reading
        from goodtok.tasks.unlabelled import read_unlabelled

        return self._predicted(
            read_unlabelled(self._predictor.task, Path(file), Reading.parse(reading), members)
        )

    def _predicted(self, examples: "list[Example]") -> list[dict[str, Any]]:
        from goodtok.training.device import place_for_scoring, precision

        device = place_for_scoring(self._predictor.to)
        with precision(device, self._predictor.recipe.mixed_precision):
            return [example.model_dump() for example in self._predictor.predict(examples)]


def load(run: StrPath, *, encoder: StrPath | None = None, language_adapter: StrPath | None = None) -> Run:
    """From a run's folder or an exported parser or adapter. The options say what a task adapter lies on."""
    return Run(Path(run), *(Path(path) if path else None for path in (encoder, language_adapter)))


def scores(study: StrPath = ".") -> "DataFrame":
    """The rows of scores.csv for a study's folder or a pack, from its finished runs that are not stale."""
    import pandas

    from goodtok.artifacts.snapshot import write_finished_scores
    from goodtok.packs.unpacking import unpack
    from goodtok.study.config import parse_config
    from goodtok.study.grid import Grid
    from goodtok.study.recorded import recorded_config

    with TemporaryDirectory() as scratch:
        if (folder := Path(study)).is_file():
            unpack([folder], folder := Path(scratch, "study"), (".safetensors", "/dev.jsonl", "/test.jsonl"))
        if not (folder / "results").is_dir():
            raise InputError(f"{study} is neither a pack nor a study's folder with results")
        with chdir(folder):
            write_finished_scores(Grid(parse_config(recorded_config().merged)), Path(scratch, "scores"))
        # Codes and names such as "nan" and "null" are text.
        numbers = {name: [""] for name in ("chosen_seed", "ceiling", "percent_in_train", "clean_value")}
        return pandas.read_csv(Path(scratch, "scores.csv"), keep_default_na=False, na_values=numbers)


def _paths(files: Files) -> list[Path]:
    return [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))

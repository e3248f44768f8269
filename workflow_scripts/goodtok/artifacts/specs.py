"""A spec is all that determines an artifact, apart from the files that it names. These are shared."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from goodtok import paper, paths
from goodtok.config.base import Settings
from goodtok.config.schema import FigureStyle
from goodtok.errors import first_of
from goodtok.evaluations.task import run_file
from goodtok.files import read_json
from goodtok.study.grid import Cell
from goodtok.tasks import in_table_order, task_of

Source = Literal["measured", "published", "snapshot"]
OWN_COUNT = "the study's config"
ORIGINS = {
    "measured": "Measured with goodtok.",
    "published": f"Published by {paper.CITATION}.",
    "snapshot": "Measured with goodtok: a snapshot of the runs finished so far.",
}


class Series(Settings):
    """How a model or a tokenizer is shown."""

    label: str
    colour: str | None = None
    marker: str = "o"
    pair: str | None = None


class Spec(Settings):
    source: Source = "measured"
    notice: str | None = None
    caption: str = ""
    # Only figures have one.
    style: FigureStyle | None = None
    # In a snapshot, those of its files that are left out because they are out of date.
    stale_files: list[str] = Field(default_factory=list)

    @property
    def origin(self) -> str:
        """Every artifact says whose numbers it holds."""
        return " ".join(filter(None, (self.credit(), self.notice)))

    @property
    def footnote(self) -> str:
        return " ".join([*self.caveats(), self.origin])

    def credit(self) -> str:
        return ORIGINS[self.source]

    def caveats(self) -> list[str]:
        """What a reader must know about the numbers that the files hold."""
        return [f"Left out as stale: {len(self.stale_files)} of its results."] if self.stale_files else []

    def all_files(self) -> list[str]:
        """With those that the same jobs write beside `files`, and that may be absent."""
        configs = (file for file in self.files() if file.endswith("/tokenizer_config.json"))
        return self.files() + [
            str(Path(file).with_name(name)) for file in configs for name in paths.TOKENIZER_PARTS
        ]

    def files(self) -> list[str]:
        return []

    def inputs(self) -> list[str]:
        return list(dict.fromkeys(map(paths.declared_output, self.files())))

    def shows_something(self) -> bool:
        return bool(self.files())

    def has(self, file: str) -> bool:
        """Only a snapshot may have gaps. Elsewhere, a missing file fails when it is read."""
        return self.source != "snapshot" or (Path(file).exists() and file not in self.stale_files)

    def read(self, file: str) -> Any:
        return read_json(Path(file)) if self.has(file) else None


class BesidePrinted(Spec):
    def credit(self) -> str:
        beside = f" Printed values are those of {paper.CITATION}."
        return super().credit() + ("" if self.source == "published" else beside)


class ScoresSpec(Spec):
    # Language, then model, then its tasks.
    grid: dict[str, dict[str, list[str]]]
    seeds: list[int]

    def cells(self) -> Iterator[Cell]:
        for language, models in self.grid.items():
            yield from (Cell(language, model, task) for model, tasks in models.items() for task in tasks)

    def tasks(self) -> list[str]:
        """Those that any cell has, in the order of the tables."""
        return in_table_order(cell.task for cell in self.cells())

    def run_files(self, name: str) -> list[str]:
        return [run_file(cell, seed, name) for cell in self.cells() for seed in self.seeds]

    def all_files(self) -> list[str]:
        return super().all_files() + self.run_files(paths.CHECKS)

    def checks(self, cell: tuple[str, str, str]) -> dict[int, Any]:
        """By seed. Runs that no release with checks has scored have none."""
        files = {seed: Path(run_file(cell, seed, paths.CHECKS)) for seed in self.seeds}
        return {
            seed: read_json(file)
            for seed, file in files.items()
            if file.exists() and self.metrics_file(cell, seed) not in self.stale_files
        }

    def warning(self, cell: Cell, split: str | None = None) -> str:
        """Which seeds' scores are broken, and why. Without a split, on the one that the tables report."""
        split = split or task_of(cell.task).reported_split
        found = ((seed, checks["warnings"].get(split)) for seed, checks in self.checks(cell).items())
        return "; ".join(f"seed {seed} {warning}" for seed, warning in found if warning)

    def ceiling(self, cell: Cell, split: str, metric: str) -> float | None:
        """The best score that the model's tokenizer allows, where it sets a limit."""
        return next((c["ceilings"].get(split, {}).get(metric) for c in self.checks(cell).values()), None)

    def caveats(self) -> list[str]:
        broken = [" ".join(cell) for cell in self.cells() if self.warning(cell)]
        remark = (
            f"The scores of {first_of(broken, 3)} include runs that diverged or did not beat the trivial"
            " predictor."
        )
        return [*super().caveats(), remark] if broken else super().caveats()

    def metrics_file(self, cell: tuple[str, str, str], seed: int) -> str:
        return run_file(cell, seed, "metrics.json")

    def files(self) -> list[str]:
        return [] if self.source == "published" else self.run_files("metrics.json")

    def shows_something(self) -> bool:
        return bool(self.grid)


class LabelledScores(ScoresSpec):
    languages: dict[str, str]
    models: dict[str, Series]


class TrainingSpec(LabelledScores):
    """Something that every training job leaves, pretraining included."""

    record: ClassVar[str]

    pretrained: dict[str, list[str]]

    def jobs(self) -> Iterator[tuple[str, str, str, int | None, str]]:
        """Language, model, task, seed and file."""
        for language, models in self.pretrained.items():
            for model in models:
                folder = paths.ENCODER.format(language=language, model=model)
                yield language, model, "pretraining", None, f"{folder}/{self.record}"
        for cell in self.cells():
            yield from ((*cell, seed, run_file(cell, seed, self.record)) for seed in self.seeds)

    def files(self) -> list[str]:
        return [file for *_, file in self.jobs()]


class TokenizerMetricsSpec(Spec):
    # Language, then its tokenizers.
    grid: dict[str, list[str]]
    # Those of the paper's languages that are measured on other treebanks here, with their names.
    other_treebanks: dict[str, list[str]] = Field(default_factory=dict)

    def metrics_files(self) -> dict[tuple[str, str], str]:
        return {
            (language, name): paths.TOKENIZER_METRICS.format(language=language, tokenizer=name)
            for language, names in self.grid.items()
            for name in names
        }

    def files(self) -> list[str]:
        return list(self.metrics_files().values())

    def caveats(self) -> list[str]:
        measured = {" ".join(key): self.read(file) or {} for key, file in self.metrics_files().items()}
        lossy = [name for name, metrics in measured.items() if metrics.get("warnings")]
        found = super().caveats()
        if lossy:
            found.append(
                f"Text is lost to unknown or dropped characters, which flatters: {first_of(lossy, 3)}."
            )
        if others := ", ".join(
            f"{code} ({', '.join(names)})" for code, names in self.other_treebanks.items()
        ):
            found.append(f"Not the paper's set of treebanks: {others}.")
        return found


class CorpusSize(Settings):
    words: int | None = None
    estimate: bool = False
    remark: str = ""
    source: str = ""

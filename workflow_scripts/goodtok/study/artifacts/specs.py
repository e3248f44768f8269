"""A spec is all that determines an artifact, apart from the files that it names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from goodtok import paper
from goodtok.files import read_json
from goodtok.study import layout
from goodtok.study.base import Settings
from goodtok.study.config import FigureStyle
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

Source = Literal["measured", "published", "snapshot"]

NAMES_SHOWN = 3
OWN_COUNT = "the study's config"
ORIGINS = {
    "measured": "Measured with goodtok.",
    "published": f"Published by {paper.CITATION}.",
    "snapshot": "Measured with goodtok: a snapshot of the runs finished so far.",
}


def _first_of(names: list[str]) -> str:
    rest = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + f" and {rest} more" * (rest > 0)


class Series(Settings):
    """How a model or a tokenizer is shown."""

    label: str
    colour: str | None = None
    marker: str = "o"
    pair: str | None = None
    # The label that it shares with its other pretraining seeds.
    replicates: str | None = None


class Spec(Settings):
    # The module of goodtok.artifacts, and its function, that makes the artifact.
    writer: ClassVar[str]

    source: Source = "measured"
    notice: str | None = None
    caption: str = ""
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
            str(Path(file).with_name(name)) for file in configs for name in layout.TOKENIZER_PARTS
        ]

    def files(self) -> list[str]:
        return []

    def inputs(self) -> list[str]:
        return list(dict.fromkeys(map(layout.declared_output, self.files())))

    def shows_something(self) -> bool:
        return bool(self.files())

    def has(self, file: str) -> bool:
        """Only a snapshot may have gaps. Elsewhere, a missing file fails when it is read."""
        return self.source != "snapshot" or Path(file).exists()

    def read(self, file: str) -> Any:
        return read_json(Path(file)) if self.has(file) else None


class BesidePrinted(Spec):
    def credit(self) -> str:
        beside = f" Printed values are those of {paper.CITATION}."
        return super().credit() + ("" if self.source == "published" else beside)


class Drawn(Spec):
    style: FigureStyle


class ScoresSpec(Spec):
    # Language, then model, then its tasks.
    grid: dict[str, dict[str, list[str]]]
    seeds: list[int]

    def cells(self) -> Iterator[Cell]:
        for language, models in self.grid.items():
            yield from (Cell(language, model, task) for model, tasks in models.items() for task in tasks)

    def tasks(self) -> list[str]:
        """Those that any cell has, in the order of the tables."""
        shown = {cell.task for cell in self.cells()}
        return [task for task in TASKS if task in shown]

    def run_file(self, cell: Cell, seed: int, name: str) -> str:
        return f"{layout.RUN.format(**cell._asdict(), seed=seed)}/{name}"

    def run_files(self, name: str) -> list[str]:
        return [self.run_file(cell, seed, name) for cell in self.cells() for seed in self.seeds]

    def all_files(self) -> list[str]:
        return super().all_files() + self.run_files(layout.CHECKS)

    def checks(self, cell: Cell) -> dict[int, Any]:
        """By seed. Runs that no release with checks has scored have none."""
        files = {seed: Path(self.run_file(cell, seed, layout.CHECKS)) for seed in self.seeds}
        return {seed: read_json(file) for seed, file in files.items() if file.exists()}

    def warning(self, cell: Cell, split: str | None = None) -> str:
        """Which seeds' scores are broken, and why. Without a split, on the one that the tables report."""
        split = split or TASKS[cell.task].reported_split
        found = ((seed, checks["warnings"].get(split)) for seed, checks in self.checks(cell).items())
        return "; ".join(f"seed {seed} {warning}" for seed, warning in found if warning)

    def ceiling(self, cell: Cell, split: str, metric: str) -> float | None:
        """The best score that the model's tokenizer allows, where it sets a limit."""
        return next((c["ceilings"].get(split, {}).get(metric) for c in self.checks(cell).values()), None)

    def caveats(self) -> list[str]:
        broken = [" ".join(cell) for cell in self.cells() if self.warning(cell)]
        remark = (
            f"Runs that diverged or did not beat the trivial predictor are counted in: {_first_of(broken)}."
        )
        return super().caveats() + [remark] * bool(broken)

    def metrics_file(self, cell: Cell, seed: int) -> str:
        return self.run_file(cell, seed, "metrics.json")

    def files(self) -> list[str]:
        return [] if self.source == "published" else self.run_files("metrics.json")

    def shows_something(self) -> bool:
        return bool(self.grid)


class LabelledScores(ScoresSpec):
    languages: dict[str, str]
    models: dict[str, Series]


class TableSpec(LabelledScores):
    writer = "score_table:write_score_table"

    with_dev: bool = False
    # Its number in the paper, whose printed means are checked.
    number: int | None = None
    # In a snapshot, the cells that have only outdated runs.
    stale: list[Cell] = Field(default_factory=list)


class AveragesSpec(Spec):
    writer = "printed_means:write_printed_means"

    tables: list[TableSpec]

    def shows_something(self) -> bool:
        return bool(self.tables)


class SpreadSpec(LabelledScores):
    writer = "spread:write_spread"


class MeansSpec(LabelledScores, Drawn):
    writer = "task_means:draw_task_means"


class DifferencesSpec(LabelledScores):
    writer = "differences_table:write_differences"

    def files(self) -> list[str]:
        return self.run_files("tallies.json")


class DrawnDifferences(DifferencesSpec, Drawn):
    writer = "differences_figure:draw_differences"


class PiecesSpec(LabelledScores):
    writer = "pieces_table:write_pieces"

    def files(self) -> list[str]:
        return self.run_files("pieces.json")


class DrawnPieces(PiecesSpec, Drawn):
    writer = "pieces_figure:draw_pieces"


class ComparisonSpec(LabelledScores, BesidePrinted):
    writer = "comparison_table:write_comparison"

    # Language, then its models that learnt from another dump than the paper's.
    other_dump: dict[str, list[str]]
    # What differs from the paper, and in how many cells.
    left_out: dict[str, int]

    def files(self) -> list[str]:
        return super().files() + [layout.dataset_report(cell.language, cell.task) for cell in self.cells()]

    def shows_something(self) -> bool:
        return bool(self.grid or self.left_out)


class DrawnComparison(ComparisonSpec, Drawn):
    writer = "comparison_figure:draw_comparison"


class TrainingSpec(LabelledScores):
    """Something that every training job leaves, pretraining included."""

    record: ClassVar[str]

    pretrained: dict[str, list[str]]

    def jobs(self) -> Iterator[tuple[str, str, str, int | None, str]]:
        """Language, model, task, seed and file."""
        for language, models in self.pretrained.items():
            for model in models:
                folder = layout.ENCODER.format(language=language, model=model)
                yield language, model, "pretraining", None, f"{folder}/{self.record}"
        for cell in self.cells():
            yield from ((*cell, seed, self.run_file(cell, seed, self.record)) for seed in self.seeds)

    def files(self) -> list[str]:
        return [file for *_, file in self.jobs()]


class CurvesSpec(TrainingSpec, Drawn):
    writer = "curves:draw_curves"
    record = "curve.jsonl"


class ProvenanceSpec(TrainingSpec):
    writer = "provenance:write_provenance"
    record = "provenance.json"


class TokenizerMetricsSpec(Spec):
    # Language, then its tokenizers.
    grid: dict[str, list[str]]

    def metrics_files(self) -> dict[tuple[str, str], str]:
        return {
            (language, name): layout.TOKENIZER_METRICS.format(language=language, tokenizer=name)
            for language, names in self.grid.items()
            for name in names
        }

    def files(self) -> list[str]:
        return list(self.metrics_files().values())

    def caveats(self) -> list[str]:
        measured = {" ".join(key): self.read(file) or {} for key, file in self.metrics_files().items()}
        lossy = [name for name, metrics in measured.items() if metrics.get("warnings")]
        remark = f"Text is lost to unknown or dropped characters, which flatters: {_first_of(lossy)}."
        return super().caveats() + [remark] * bool(lossy)


class BarsSpec(TokenizerMetricsSpec, Drawn):
    writer = "tokenizer_bars:draw_tokenizer_bars"

    metric: str
    axis: str
    tokenizers: dict[str, Series]


class LengthsSpec(TokenizerMetricsSpec, Drawn):
    writer = "sentence_lengths:draw_sentence_lengths"

    languages: dict[str, str]
    tokenizers: dict[str, Series]


class CorpusSize(Settings):
    words: int | None = None
    estimate: bool = False
    remark: str = ""
    source: str = ""


class CorpusSizesSpec(Drawn):
    writer = "corpus_sizes:draw_corpus_sizes"

    # Language, then model.
    sizes: dict[str, dict[str, CorpusSize]]
    models: dict[str, Series]

    def credit(self) -> str:
        stated = any(size.source == OWN_COUNT for sizes in self.sizes.values() for size in sizes.values())
        return f"Published by {paper.CITATION} and by the models' makers{f', or from {OWN_COUNT}' * stated}."

    def shows_something(self) -> bool:
        return any(size.words for sizes in self.sizes.values() for size in sizes.values())


class FactorsSpec(ScoresSpec):
    """Models whose gain over the reference is set against their tokenizer and their corpus."""

    reference: str
    # Language, then model, then the tokenizer whose metrics stand for it.
    tokenizers: dict[str, dict[str, str]]
    # Language, then model, then the relative increase of its corpus over the reference's.
    corpus_gains: dict[str, dict[str, float]]

    def tokenizer_files(self) -> dict[tuple[str, str], str]:
        return {
            (language, model): layout.TOKENIZER_METRICS.format(language=language, tokenizer=name)
            for language, names in self.tokenizers.items()
            for model, name in names.items()
        }

    def files(self) -> list[str]:
        return [*super().files(), *self.tokenizer_files().values()]


class CorrelationsSpec(FactorsSpec, Drawn):
    writer = "correlations:draw_correlations"

    def credit(self) -> str:
        joined = f"Scores published by {paper.CITATION}, joined to tokenizer metrics measured with goodtok."
        return joined if self.source == "published" else super().credit()


class ClaimsSpec(FactorsSpec, BesidePrinted):
    """Here `tokenizers` holds the baselines, and `corpus_words` their sizes."""

    writer = "claims:write_claims"

    corpus_words: dict[str, dict[str, int]]
    figures: dict[str, FactorsSpec]

    def files(self) -> list[str]:
        return super().files() + [file for figure in self.figures.values() for file in figure.files()]


class InventoryRow(Settings):
    text: list[str]
    printed: list[float | None] = Field(default_factory=list)
    # What the measured values are computed from.
    files: list[str] = Field(default_factory=list)


class InventorySpec(BesidePrinted):
    """A table of what the study is made of."""

    writer = "inventory:write_inventory"

    measure: Literal["vocabulary", "words", "examples"] | None = None
    headings: list[str]
    rows: list[InventoryRow]

    def credit(self) -> str:
        configured = f"As set in the goodtok config. References are those of {paper.CITATION}."
        return super().credit() if self.measure or self.source == "published" else configured

    def files(self) -> list[str]:
        return [file for row in self.rows for file in row.files]

    def shows_something(self) -> bool:
        return bool(self.rows)

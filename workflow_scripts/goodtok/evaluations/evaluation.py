"""What every evaluation says of itself, and what those share that score a model as it was pretrained."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from goodtok.config.schema import Config
from goodtok.errors import InputError
from goodtok.files import check_format
from goodtok.stats.uncertainty import Interval, mean_score, score_noise
from goodtok.training.objectives import Objective

Record = dict[str, Any]


class ItemSet(NamedTuple):
    """What the models of a language are scored on: a task, or a text by the code of its own language."""

    language: str
    name: str
    # One source of that text, if it is a mixture.
    source: str = ""


class Floor(NamedTuple):
    """The score that needs no model."""

    score: float
    predictor: str


class Clean(NamedTuple):
    """The share of a split's examples that have a copy in train, and the score on the others."""

    percent_in_train: float | None = None
    clean_value: float | None = None


class Pooled(Protocol):
    """A contender, as far as an evaluation knows it."""

    label: str
    rows: list[str]


class Stored(Protocol):
    """A study's results. In a snapshot, a file that is missing reads as None."""

    seeds: list[int]

    def read(self, file: str) -> Any: ...
    def checks(self, cell: tuple[str, str, str]) -> dict[int, Any]: ...


class Study(Protocol):
    """The grid, as far as an evaluation knows it."""

    config: Config

    def scored_texts(self, language: str) -> list[str]: ...
    def cut_bytes(self, language: str) -> int: ...


class Result(NamedTuple):
    """A contender on one set of items."""

    contender: Pooled
    # For each seed that has finished, items x (points, weight).
    runs: list[np.ndarray]
    scale: int
    # What the jobs that scored them wrote.
    records: Sequence[Record] = ()
    clean: Clean = Clean()
    # In words, the text that its tokenizer loses, if that is too much for the score to compare.
    losses: str | None = None
    # The same on only the words that the train split lacks, if every run records them.
    unseen: "Result | None" = None

    @property
    def value(self) -> float:
        return mean_score(np.stack(self.runs), self.scale)

    def as_if_repeated(self) -> "Result":
        """A single run then has the intervals of its items alone."""
        return self if self.runs[1:] else self._replace(runs=self.runs * 2)

    @property
    def interval(self) -> Interval | None:
        value, noise = score_noise(np.stack(self.runs), self.scale)
        return noise.interval(value) if noise else None


class Evaluation(ABC):
    name: str
    # A score is `scale` times the sum of the items' points over the sum of their weights.
    scale = 100
    unit = "points"
    decimals = 2
    # 1 where more is better, and -1 where less is.
    direction = 1
    # A smaller gap is of no interest. It decides how many seeds are needed, and what counts as equal.
    smallest_gap = 1.0
    # In the plural.
    items: str
    # Then each pretraining has several runs. Otherwise, it is scored once.
    fine_tunes = False

    def applies_to(self, objective: Objective) -> bool:
        return self.name in objective.evaluations

    @abstractmethod
    def measure(self, items: ItemSet) -> str:
        """Its name in verdict.csv."""

    @abstractmethod
    def files(self, items: ItemSet, row: str, seeds: list[int]) -> list[str]:
        """Those that hold a model's points."""

    @abstractmethod
    def result(self, stored: Stored, items: ItemSet, contender: Pooled) -> Result | None:
        """None until a seed has finished."""

    @abstractmethod
    def floor(self, stored: Stored, items: ItemSet, contender: Pooled, result: Result | None) -> Floor | None:
        """`result` is the contender's, where it can be compared."""

    @abstractmethod
    def require_same_items(self, items: ItemSet, first: Result, second: Result) -> None: ...

    def diverged_runs(self, stored: Stored, items: ItemSet, contender: Pooled) -> list[tuple[str, int, str]]:
        """Row, seed and warning."""
        return []


class Option(NamedTuple):
    """A setting of a scoring job."""

    name: str
    kind: type
    help: str
    least: int | None = None


class ItemFile(NamedTuple):
    """A file of the user's, and the key of the config that names it."""

    path: str
    key: str


class ModelEvaluation(Evaluation):
    """One job scores a pretrained model. Its stage, rule and command are made from this class."""

    # As module:function. It gets the model, its tokenizer, a file of items and the options. It returns a
    # record whose `tallies` hold each item's points and weight.
    scorer: str
    options: tuple[Option, ...] = ()
    # Of the job's output.
    format = 1
    # In scores.csv: its columns `task`, `split` and `metric`.
    task, split = "lm", "test"
    metric: str
    # For its table, the plan and the progress of a run.
    heading: str
    caption: str
    # Further columns of its table, by the keys of their counts in a record.
    counts: tuple[str, ...] = ()

    @abstractmethod
    def item_files(self, study: Study, language: str) -> Mapping[str, ItemFile | None]:
        """By the language of its text, each file that models are scored on. None is the held-out corpus."""

    def settings(self, study: Study, language: str) -> dict[str, Any]:
        """The values of its options."""
        return {}

    @property
    def job_name(self) -> str:
        """That of its rule and its command."""
        return f"score_{self.name}"

    @property
    def output(self) -> str:
        return f"results/{self.name}/{{language}}/{{model}}.json"

    def measure(self, items: ItemSet) -> str:
        text = self.metric if items.name == items.language else f"{self.metric} {items.name}"
        return f"{text} on {items.source}" if items.source else text

    def files(self, items: ItemSet, row: str, seeds: list[int]) -> list[str]:
        return [self.output.format(language=items.language, model=row)]

    def result(self, stored: Stored, items: ItemSet, contender: Pooled) -> Result | None:
        records = []
        for file in (file for row in contender.rows for file in self.files(items, row, stored.seeds)):
            if scored := stored.read(file):
                check_format(scored.get("format"), self.format, Path(file))
                whole = scored["texts"][items.name]
                record = whole["sources"][items.source] if items.source else whole
                records.append(record | {"entries": scored["entries"]})
        if not records:
            return None
        self._require_same_text(records, f"the seeds of {contender.label}")
        runs = [np.array(record["tallies"], dtype=float) for record in records]
        return Result(contender, runs, self.scale, records, losses=self.losses(records[0]))

    def require_same_items(self, items: ItemSet, first: Result, second: Result) -> None:
        whose = f"{first.contender.label} and {second.contender.label}"
        self._require_same_text([*first.records, *second.records], whose)

    def _require_same_text(self, records: list[Record], whose: str) -> None:
        options = [option.name for option in self.options]
        scorings = {(*map(one.get, options), *(size for _, size in one["tallies"])) for one in records}
        if len(scorings) > 1:
            raise InputError(
                f"{whose} were scored on different text or cuts; delete results/{self.name} to score them"
                " again"
            )

    def losses(self, record: Record) -> str | None:
        """See `Result.losses`."""
        return None

    def warning(self, result: Result) -> str:
        flattered = "high" if self.direction > 0 else "low"
        return "" if result.losses is None else f"too {flattered}, since its tokenizer loses {result.losses}"

    def remarks(self, results: Mapping[str, Result], text: str) -> Iterator[str]:
        """What else the verdict says of the results on the text of this name. They come by their labels."""
        yield from ()

    def caveats(self, result: Result) -> Iterator[tuple[str, str]]:
        """Each has a name and a text."""
        yield from ()


def listed(parts: Sequence[str]) -> str:
    *earlier, last = parts
    return f"{', '.join(earlier)} and {last}" if earlier else last

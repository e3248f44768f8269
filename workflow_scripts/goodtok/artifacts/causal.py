"""The causal models of a selection, and their bits per byte."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from goodtok import paths
from goodtok.artifacts.specs import Spec
from goodtok.config.base import Settings
from goodtok.config.recipes import Equal
from goodtok.errors import InputError
from goodtok.files import check_format
from goodtok.stats.uncertainty import Interval, mean_score, score_noise
from goodtok.study.grid import Grid
from goodtok.tokenizer.health import MAX_LOST_EXACTLY

MEASURE = "bits_per_byte"
# Vocabularies and amounts of text or compute count as equal up to this ratio.
NEARLY_EQUAL = 1.05


class CausalModel(Settings):
    """The rows that differ only in their pretraining seed."""

    label: str
    rows: list[str]
    pair: str | None = None
    # None if it is not trained here.
    equal: Equal | None = None
    # The first row of the model that it starts from.
    parent: str | None = None
    from_checkpoint: bool = False
    imports_tokenizer: bool = False
    # If its tokenizer is pruned to all that the text needs: a file of the whole one.
    pruned_from: str | None = None
    # The study's `budget` that it was trained under.
    budget: float = 1


class Bits(NamedTuple):
    """One model on one text."""

    # Of the seeds that have finished: the scoring job's record, and seeds x documents x (bits, bytes).
    records: list[dict[str, Any]]
    runs: np.ndarray

    @property
    def value(self) -> float:
        return mean_score(self.runs)

    @property
    def interval(self) -> Interval | None:
        value, noise = score_noise(self.runs)
        return noise.interval(value) if noise else None

    @property
    def tokens(self) -> int:
        return self.records[0]["tokens"]

    @property
    def loses_text(self) -> bool:
        return self.records[0]["lost"] > MAX_LOST_EXACTLY

    @property
    def warning(self) -> str:
        return f"too low, since its tokenizer loses {self.records[0]['losses']}" * self.loses_text


class CausalSpec(Spec):
    # By language.
    causal: dict[str, list[CausalModel]] = Field(default_factory=dict)
    # By language: the languages whose text its models are scored on, with their names. Its own is first.
    texts: dict[str, dict[str, str]] = Field(default_factory=dict)

    def causal_models(self) -> Iterator[tuple[str, CausalModel]]:
        return ((language, model) for language, models in self.causal.items() for model in models)

    def bits_files(self) -> list[str]:
        return [_bits_file(language, row) for language, model in self.causal_models() for row in model.rows]

    def record_files(self) -> list[str]:
        return [_record_file(language, model) for language, model in self.causal_models() if model.equal]

    def bits(self, language: str, model: CausalModel, text: str) -> Bits | None:
        records = []
        for file in (_bits_file(language, row) for row in model.rows):
            if scored := self.read(file):
                check_format(scored.get("format"), paths.BITS_FORMAT, Path(file))
                records.append(scored["texts"][text] | {"entries": scored["entries"]})
        require_same_text(records, f"the seeds of {model.label}")
        # Statistics give percentages, so the bits go in as hundredths.
        return Bits(records, np.array([one["tallies"] for one in records]) / [100, 1]) if records else None

    def training_record(self, language: str, model: CausalModel) -> dict[str, Any] | None:
        return self.read(_record_file(language, model)) if model.equal else None

    def held_equal(self, language: str, twins: Sequence[CausalModel]) -> Equal | None:
        """What they were to get as much of, if their records show that they did."""
        records = [record for twin in twins if (record := self.training_record(language, twin))]
        for equal in (twin.equal for twin in reversed(twins) if twin.equal and len(records) == len(twins)):
            amounts = [amount_of(equal, record) for record in records]
            if max(amounts) <= NEARLY_EQUAL * min(amounts):
                return equal
        return None

    def start_of(self, language: str, model: CausalModel) -> CausalModel | None:
        return next((other for other in self.causal[language] if model.parent in other.rows), None)


def amount_of(equal: Equal, record: dict[str, Any]) -> float:
    """In a pretraining with this provenance. Text counts in passes over the corpus."""
    passes = record["tokens"] / record["corpus_tokens"]
    return {"compute": record["operations"], "text": passes, "steps": record["tokens"]}[equal]


def rivals(models: list[CausalModel]) -> list[tuple[CausalModel, CausalModel]]:
    return [
        (first, second)
        for first, second in combinations(models, 2)
        if first.pair and first.pair == second.pair
    ]


def require_same_text(records: list[dict[str, Any]], whose: str) -> None:
    if len({(one["cut_bytes"], *(size for _, size in one["tallies"])) for one in records}) > 1:
        raise InputError(
            f"{whose} were scored on different text or cuts; delete results/bits to score them again"
        )


def _bits_file(language: str, row: str) -> str:
    return paths.BITS.format(language=language, model=row)


def _record_file(language: str, model: CausalModel) -> str:
    return f"{paths.ENCODER.format(language=language, model=model.rows[0])}/provenance.json"


def causal_fields(grid: Grid) -> dict[str, Any]:
    causal = {code: _pooled(grid, code) for code in filter(grid.causal_models, grid.config.languages)}
    names = grid.catalog.languages
    return {
        "causal": causal,
        "texts": {code: {text: names[text].name for text in grid.scored_texts(code)} for code in causal},
    }


def _pooled(grid: Grid, language: str) -> list[CausalModel]:
    pools: dict[object, list[str]] = {}
    for name in grid.causal_models(language):
        row = grid.catalog.models[name]
        pools.setdefault((row.variation_of, row.replicates) if row.replicates else name, []).append(name)
    return [_described(grid, language, names) for names in pools.values()]


def _described(grid: Grid, language: str, names: list[str]) -> CausalModel:
    row = grid.model(language, name := names[0])
    *_, root = grid.lineage(language, name).values()
    tokenizers = grid.tokenizer_rows(language, row.tokenizer)
    own = tokenizers[0]
    whole = paths.TOKENIZER.format(language=language, tokenizer=own.prune)
    return CausalModel(
        label=row.replicates or row.label or name,
        rows=names,
        pair=row.pair if name in grid.config.models else None,
        equal=grid.equal_budget(language, name)[0] if row.pretraining else None,
        parent=row.parent,
        from_checkpoint=bool(root.checkpoint),
        imports_tokenizer=not own.train and bool(tokenizers[-1].checkpoint),
        pruned_from=f"{whole}/tokenizer_config.json" if own.prune and not own.size else None,
        budget=row.budget / grid.catalog.models[row.variation_of or name].budget,
    )

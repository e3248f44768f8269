"""The difference between the twins of each tokenizer pair."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goodtok.analysis.uncertainty import Interval, holm, paired_difference
from goodtok.errors import InputError
from goodtok.study.artifacts.specs import DifferencesSpec
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS


class Difference(NamedTuple):
    language: str
    task: str
    first: str
    second: str
    seeds: int = 0
    items: int = 0
    value: float | None = None
    interval: Interval | None = None
    corrected_p: float | None = None
    pretraining_seeds: int = 1
    warning: str = ""
    # Of the first and the second model, for qa.
    ceilings: tuple[float | None, ...] = (None, None)


def differences(spec: DifferencesSpec) -> list[Difference]:
    found = [_measure(spec, pairs) for pairs in _pooled(spec)]
    corrected = holm([row.interval.p_value if row.interval else None for row in found])
    return [row._replace(corrected_p=p) for row, p in zip(found, corrected, strict=True)]


def _pooled(spec: DifferencesSpec) -> list[list[Difference]]:
    """Pairs that differ only in their pretraining seed make one comparison."""
    pools: dict[object, list[Difference]] = {}
    for pair in _pairs(spec):
        labels = tuple(spec.models[name].replicates for name in (pair.first, pair.second))
        pools.setdefault((pair.language, pair.task, labels) if all(labels) else pair, []).append(pair)
    return list(pools.values())


def _pairs(spec: DifferencesSpec) -> Iterator[Difference]:
    """The first model of a pair, in the catalog's order, against each other one."""
    firsts: dict[tuple[str, str | None, str], str] = {}
    for language, model, task in spec.cells():
        first = firsts.setdefault((language, spec.models[model].pair, task), model)
        if first != model:
            yield Difference(language, task, first, model)


def _measure(spec: DifferencesSpec, pairs: list[Difference]) -> Difference:
    """With several pretraining seeds, each counts as one run: the mean of its fine-tuning seeds."""

    def runs(models: list[str]) -> list[np.ndarray]:
        found: list[np.ndarray] = []
        for model in models:
            files = (
                spec.run_file(Cell(pair.language, model, pair.task), seed, "tallies.json")
                for seed in spec.seeds
            )
            own = [np.array(tallies, dtype=float) for tallies in map(spec.read, files) if tallies]
            found += [np.mean(own, axis=0)] if own and len(models) > 1 else own
        return found

    pair, task = pairs[0], TASKS[pairs[0].task]
    cells = [Cell(pair.language, model, pair.task) for row in pairs for model in (row.first, row.second)]
    pair = pair._replace(
        pretraining_seeds=len(pairs),
        warning="; ".join(f"{cell.model}: {found}" for cell in cells if (found := spec.warning(cell))),
        ceilings=tuple(spec.ceiling(cell, task.reported_split, task.primary) for cell in cells[:2]),
    )
    first, second = runs([row.first for row in pairs]), runs([row.second for row in pairs])
    if not (first and second):
        return pair
    if len(sizes := {len(run) for run in first + second}) > 1:
        raise InputError(
            f"the {pair.language} {pair.task} runs of {pair.first} and {pair.second} were scored on different"
            f" numbers of examples, {sorted(sizes)}; score them again"
        )
    value, interval = paired_difference(np.stack(first), np.stack(second))
    return pair._replace(
        seeds=min(len(first), len(second)), items=sizes.pop(), value=value, interval=interval
    )

"""The authors' recipes for splitting and balancing a dataset, with the same random draws."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np

from goodtok.config.datasets import Splitting
from goodtok.tasks.records import Row

SEED = 1

Value = TypeVar("Value")


def shuffled(values: Sequence[Value], random: np.random.RandomState) -> list[Value]:
    return [values[index] for index in random.permutation(len(values))]


def divide(files: list[list[Row]], recipe: Splitting, random: np.random.RandomState) -> dict[str, list[Row]]:
    rows = [row for file in files for row in file]
    groups = {"all": [rows], "file": files}.get(recipe.within) or _by_label(rows)
    names, percents = list(recipe.shares), [0, *accumulate(recipe.shares.values())]
    splits: dict[str, list[Row]] = {name: [] for name in names}
    for group in groups:
        together: dict[object, list[Row]] = {}
        for number, row in enumerate(group):
            together.setdefault(
                str(row.fields.get("context", number)) if recipe.by_context else number, []
            ).append(row)
        units = shuffled(list(together.values()), random) if recipe.shuffle else list(together.values())
        for name, (start, end) in zip(names, pairwise(percents), strict=True):
            splits[name] += chain.from_iterable(units[len(units) * start // 100 : len(units) * end // 100])
    return splits


def keep_first_of_each_class(rows: list[Row]) -> list[Row]:
    """As many of each as the smallest class has."""
    size, kept = min(_sizes(rows).values(), default=0), []
    taken: Counter[str] = Counter()
    for row in rows:
        taken[_label(row)] += 1
        if taken[_label(row)] <= size:
            kept.append(row)
    return kept


def thin_larger_classes(rows: list[Row], random: np.random.RandomState) -> list[Row]:
    """Shuffle, and delete the first row if its class is too large, until none is."""
    rows, sizes = [row for group in _by_label(rows) for row in group], _sizes(rows)
    order, size = np.arange(len(rows)), min(sizes.values(), default=0)
    while len(order) > size * len(sizes):
        random.shuffle(order)
        if sizes[label := _label(rows[order[0]])] > size:
            sizes[label] -= 1
            order = order[1:]
    return [rows[index] for index in order]


def _label(row: Row) -> str:
    return row.fields["label"]


def _sizes(rows: list[Row]) -> Counter[str]:
    return Counter(map(_label, rows))


def _by_label(rows: list[Row]) -> list[list[Row]]:
    """Positives first, as 1 and "positive" both sort after their opposites."""
    return [[row for row in rows if _label(row) == label] for label in sorted(_sizes(rows), reverse=True)]

"""The authors' recipes for splitting and balancing a dataset, with the same random draws."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, islice, pairwise
from typing import TypeVar

import numpy as np

from goodtok.config.datasets import Splitting
from goodtok.tasks.records import Row

SEED = 1

Value = TypeVar("Value")
# From the number of a row's group and the row, what it shares with the rows that it must stay with.
Bond = Callable[[int, Row], Hashable]


def shuffled(values: Sequence[Value], random: np.random.RandomState) -> list[Value]:
    return [values[index] for index in random.permutation(len(values))]


def divide(
    files: list[list[Row]],
    recipe: Splitting,
    random: np.random.RandomState,
    bond: Bond,
    is_held_out: Callable[[Row], bool],
) -> dict[str, list[Row]]:
    """What other files hold out already is not held out again."""
    rows = [row for file in files for row in file]
    groups = {"all": [rows], "file": files}.get(recipe.within) or _by_label(rows)
    splits: dict[str, list[Row]] = {name: [] for name in recipe.shares}
    for units in _units(groups, bond):
        order = shuffled(units, random) if recipe.shuffle else units
        for name, unit in zip(_places(order, recipe, is_held_out), order, strict=True):
            splits[name] += unit
    return splits


def _units(groups: list[list[Row]], bond: Bond) -> list[list[list[Row]]]:
    """A unit is rows that stay together. It belongs to the group of its first row."""
    units: dict[Hashable, list[Row]] = {}
    found = []
    for number, group in enumerate(groups):
        known = len(units)
        for row in group:
            units.setdefault(bond(number, row), []).append(row)
        found.append(len(units) - known)
    ordered = iter(units.values())
    return [list(islice(ordered, count)) for count in found]


def _places(units: list[list[Row]], recipe: Splitting, is_held_out: Callable[[Row], bool]) -> list[str]:
    """Each unit's split. Test and then dev take from the end what they have room for, and train the rest."""
    sizes = [1 if recipe.by_context else len(unit) for unit in units]
    cuts = [sum(sizes) * percent // 100 for percent in (0, *accumulate(recipe.shares.values()))]
    free = [number for number, unit in enumerate(units) if not all(map(is_held_out, unit))]
    places = ["train"] * len(units)
    for name, (start, end) in reversed([*zip(recipe.shares, pairwise(cuts), strict=True)][1:]):
        # A split whose share is smaller than every unit still gets one.
        room = max(end - start, min((sizes[number] for number in free), default=0)) if end > start else 0
        for number in reversed(free):
            if sizes[number] <= room:
                places[number], room = name, room - sizes[number]
        free = [number for number in free if places[number] == "train"]
    return places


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

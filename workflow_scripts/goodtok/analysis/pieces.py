"""Accuracy against the number of pieces in a word."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goodtok.resampling import Ratio, ratio_of_sums
from goodtok.study.artifacts.specs import PiecesSpec
from goodtok.study.grid import Cell
from goodtok.tasks.pieces import MAX_PIECES

SIZES = [*map(str, range(1, MAX_PIECES)), f"{MAX_PIECES}+"]


class Group(NamedTuple):
    cell: Cell
    pieces: str
    seeds: int
    words: int
    # In percent, and the mean over seeds.
    accuracy: Ratio
    warning: str = ""


def accuracy_by_pieces(spec: PiecesSpec) -> Iterator[Group]:
    for cell in spec.cells():
        runs = [run for seed in spec.seeds if (run := spec.read(spec.run_file(cell, seed, "pieces.json")))]
        _, sizes, right, words = np.mean(runs, axis=0).T if runs else np.zeros((4, 0))
        warning = spec.warning(cell)
        for size, name in enumerate(SIZES, 1):
            own = sizes == size
            accuracy = ratio_of_sums(100 * right[own], words[own])
            yield Group(cell, name, len(runs), int(words[own].sum()), accuracy, warning)

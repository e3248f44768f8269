"""The table of accuracy by the number of pieces in a word."""

from itertools import groupby
from pathlib import Path

from goodtok.analysis.pieces import SIZES, Group, accuracy_by_pieces
from goodtok.artifacts.markup import Table
from goodtok.artifacts.tables import (
    GAP,
    PENDING,
    caption,
    decimal,
    explain_marks,
    in_blocks,
    marked,
    write_table,
)
from goodtok.study.artifacts.specs import PiecesSpec

HEADER = ("language", "model", "task", "pieces", "seeds", "words", "accuracy", "low", "high", "warning")


def csv_row(group: Group) -> list[object]:
    return [*group.cell, group.pieces, group.seeds, group.words, *group.accuracy, group.warning]


def write_pieces(spec: PiecesSpec, stem: Path) -> None:
    found = list(accuracy_by_pieces(spec))
    languages, tasks = list(spec.grid), spec.tasks()
    ordered = sorted(found, key=lambda g: (languages.index(g.cell.language), tasks.index(g.cell.task)))
    rows = (
        [
            f"{spec.languages[cell.language]} {cell.task}",
            marked(spec.models[cell.model].label, spec.warning(cell)),
            *map(_entry, groups),
        ]
        for cell, groups in groupby(ordered, key=lambda group: group.cell)
    )
    remark = "In brackets: the 95% interval, or the number of words where they are too few for one."
    table = Table(
        caption(spec, remark, explain_marks(group.warning for group in found)),
        ["Task", "Model"],
        [("Pieces", size) for size in SIZES],
        in_blocks(rows),
    )
    write_table(spec, stem, HEADER, map(csv_row, found), table)


def _entry(group: Group) -> str:
    value, low, high = group.accuracy
    if value is None:
        return GAP if group.seeds else PENDING
    return f"{decimal(value, 1)} ({f'n={group.words}' if low is None else f'{low:.0f}–{high:.0f}'})"

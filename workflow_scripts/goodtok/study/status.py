"""Until its users have moved to freshness.py."""

from goodtok.study.freshness import Freshness
from goodtok.study.freshness import Status as Status
from goodtok.study.freshness import warn_of_left_out as warn_of_left_out
from goodtok.study.grid import Cell, Grid
from goodtok.study.jobs import Jobs


class Scanner:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.jobs = grid, Jobs(grid)
        self.stage = self.status = Freshness(self.jobs).result_status

    def run(self, cell: Cell, seed: int) -> Status:
        return self.status(self.jobs.finetuning(*cell, str(seed)))

    def encoder(self, language: str, model: str) -> Status:
        return self.status(self.jobs.pretraining(language, model))

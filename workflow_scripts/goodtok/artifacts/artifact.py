"""What the workflow knows of a table, a figure or a page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import Source, Spec
from goodtok.study.code import code_digest
from goodtok.study.grid import Grid
from goodtok.study.variations import without_variations

ANY: tuple[Source, ...] = ("measured", "snapshot", "published")
OURS: tuple[Source, ...] = ("measured", "snapshot")
# By the folder under results/. Pages are tables that are too wordy for print.
ENDINGS = {
    "tables/": (".csv", ".md", ".tex", ".html"),
    "figures/": (".pdf", ".csv", ".png"),
    "": (".csv", ".md", ".html"),
}


@dataclass(frozen=True)
class Artifact:
    # Under results/ and without an ending, as in figures/fig2. Its last part is also its target.
    path: str
    describe: Callable[[Selection], Spec]
    # It gets the spec, whose class its annotation names, and the path.
    write: Callable[[Any, Path], None]
    # Whose numbers it can be made from.
    sources: tuple[Source, ...] = ANY
    # The folder under results/ that its target builds too.
    ships: "Artifact | None" = None
    # The artifact that it sends the reader to, which its target builds too if that shows something.
    refers_to: "Artifact | None" = None

    def __call__(self, grid: Grid, source: Source = "measured") -> Spec:
        if source == "published":
            grid = Grid(without_variations(grid.config))  # The paper has no variations of its models.
        return self.describe(Selection(grid, source, drawn=self.folder == "figures/"))

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.removesuffix(self.name)

    @property
    def spec_class(self) -> type[Spec]:
        return get_type_hints(self.write)["spec"]

    def files(self) -> list[str]:
        return [self.path + ending for ending in ENDINGS[self.folder]] + (
            [self.ships.path] if self.ships else []
        )

    def code(self) -> str:
        return code_digest(*(f"{part.__module__}:{part.__name__}" for part in (self.write, self.spec_class)))

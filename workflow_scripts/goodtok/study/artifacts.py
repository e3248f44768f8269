"""What each table, figure and export shows of a selection. A spec is all that determines its artifact."""

from collections.abc import Callable, Iterator

from goodtok.study import layout
from goodtok.study.base import Settings
from goodtok.study.config import FigureStyle
from goodtok.study.grid import Cell, Grid


class Series(Settings):
    """How a model or a tokenizer is shown."""

    label: str
    colour: str | None = None
    pair: str | None = None


class Spec(Settings):
    notice: str | None = None

    @property
    def origin(self) -> str:
        """Every artifact says that its numbers are ours, and not the paper's."""
        return "Measured with goodtok." + (f" {self.notice}" if self.notice else "")

    def inputs(self) -> list[str]:
        raise NotImplementedError


class ScoresSpec(Spec):
    # Language, then model, then its tasks.
    grid: dict[str, dict[str, list[str]]]
    seeds: list[int]

    def cells(self) -> Iterator[Cell]:
        for language, models in self.grid.items():
            yield from (Cell(language, model, task) for model, tasks in models.items() for task in tasks)

    def metrics_file(self, cell: Cell, seed: int) -> str:
        return layout.RUN.format(**cell._asdict(), seed=seed) + "/metrics.json"

    def inputs(self) -> list[str]:
        return [self.metrics_file(cell, seed) for cell in self.cells() for seed in self.seeds]


class TableSpec(ScoresSpec):
    caption: str
    languages: dict[str, str]
    models: dict[str, Series]


class TokenizerMetricsSpec(Spec):
    # Language, then its tokenizers.
    grid: dict[str, list[str]]

    def metrics_files(self) -> dict[tuple[str, str], str]:
        return {
            (language, name): layout.TOKENIZER_METRICS.format(language=language, tokenizer=name)
            for language, names in self.grid.items()
            for name in names
        }

    def inputs(self) -> list[str]:
        return list(self.metrics_files().values())


class BarsSpec(TokenizerMetricsSpec):
    metric: str
    axis: str
    tokenizers: dict[str, Series]
    style: FigureStyle


def scores(grid: Grid) -> ScoresSpec:
    return ScoresSpec(grid=_nest(grid.cells()), seeds=grid.config.seeds, notice=grid.config.notice)


def tokenizer_metrics(grid: Grid) -> TokenizerMetricsSpec:
    shown = {language: grid.tokenizers(language) for language in _measurable(grid)}
    return TokenizerMetricsSpec(grid=shown, notice=grid.config.notice)


def score_table(grid: Grid, groups: tuple[str, ...], caption: str) -> TableSpec:
    """The models of `groups`, in the languages that offer a model of the first group."""
    rows = grid.catalog.models
    cells = [
        cell
        for cell in grid.cells()
        if rows[cell.model].group in groups
        and any(rows[name].group == groups[0] for name in grid.offered_models(cell.language))
    ]
    shown = {cell.model for cell in cells}
    return TableSpec(
        grid=_nest(cells),
        seeds=grid.config.seeds,
        notice=grid.config.notice,
        caption=caption,
        languages={cell.language: grid.catalog.languages[cell.language].name for cell in cells},
        models={
            name: Series(label=row.label or name, pair=row.pair)
            for name, row in rows.items()
            if name in shown
        },
    )


def tokenizer_bars(grid: Grid, metric: str, axis: str) -> BarsSpec:
    """The tokenizers of the selected baselines or, where no baseline is selected, of all selected models."""
    rows, shown = grid.catalog.models, {}
    for language in _measurable(grid):
        baselines = [
            grid.model(language, name).tokenizer
            for name in grid.models(language)
            if rows[name].group == "baseline"
        ]
        shown[language] = list(dict.fromkeys(baselines)) or grid.tokenizers(language)
    series = {}
    for language, names in shown.items():
        for name in names:
            row = grid.catalog.tokenizers.get(name) or grid.tokenizer(language, name)
            series[name] = Series(label=row.label or name, colour=row.colour)
    return BarsSpec(
        grid=shown,
        metric=metric,
        axis=axis,
        tokenizers=series,
        style=grid.config.figures,
        notice=grid.config.notice,
    )


TABLES: dict[str, Callable[[Grid], TableSpec]] = {
    "table2": lambda grid: score_table(
        grid, ("baseline",), "Monolingual models against the multilingual one."
    ),
    "table3": lambda grid: score_table(
        grid, ("pretrained", "baseline"), "Models pretrained on the same text with different tokenizers."
    ),
}
FIGURES: dict[str, Callable[[Grid], BarsSpec]] = {
    "fig1b": lambda grid: tokenizer_bars(grid, "fertility", "Subwords per word"),
    "fig1c": lambda grid: tokenizer_bars(grid, "continued", "Continued words"),
}


def _measurable(grid: Grid) -> list[str]:
    languages = grid.config.languages
    return [code for code in languages if grid.catalog.languages[code].treebanks and grid.models(code)]


def _nest(cells: list[Cell]) -> dict[str, dict[str, list[str]]]:
    nested: dict[str, dict[str, list[str]]] = {}
    for cell in cells:
        nested.setdefault(cell.language, {}).setdefault(cell.model, []).append(cell.task)
    return nested

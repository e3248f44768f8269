"""The difference between the two models of each tokenizer pair, as a table and as a figure."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.tables import (
    PENDING,
    TOO_LITTLE,
    caption,
    decimal,
    in_blocks,
    marked,
    or_too_little,
    p_value,
    write_csv,
    write_table,
)
from goodtok.artifacts.scores import Clean, clean_score
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import LabelledScores
from goodtok.errors import InputError
from goodtok.stats.uncertainty import LEVEL, Interval, Noise, holm, mean_score, paired_noise
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS

HEADER = (
    *("language", "task", "model", "against", "seeds", "items"),
    *("difference", "low", "high", "p_value", "corrected_p_value", "pretraining_seeds"),
    *("ceiling", "against_ceiling", "warning", "clean_difference"),
)
CEILINGS = (
    "Ceilings: the best qa score that each twin's tokenizer allows, since an answer's length is limited."
)
CLEAN = "Clean: the difference on only the items that have no copy in train, where some have one."


class DifferencesSpec(LabelledScores):
    def files(self) -> list[str]:
        return self.run_files("tallies.json")

    def all_files(self) -> list[str]:
        return super().all_files() + self.run_files("metrics.json")


def describe(selection: Selection, drawn: bool = False) -> DifferencesSpec:
    cells = selection.grid.paired_cells()
    also = "and" if len(selection.grid.config.vary.pretraining_seed) > 1 else "but not"
    caption = (
        "What the tokenizer changes: the difference between the twins of each pair, in the mean over seeds."
        f" The 95% intervals cover test items (for qa, paragraphs) and fine-tuning seeds, {also} pretraining"
        " seeds."
    )
    return DifferencesSpec(**selection.labelled(cells, caption, drawn))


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
    # Their means over seeds.
    scores: tuple[float, ...] = ()
    noise: Noise | None = None
    # The first and the second model under each pretraining seed.
    pooled: tuple[tuple[str, str], ...] = ()
    clean: tuple[Clean, Clean] = (Clean(), Clean())

    @property
    def percent_in_train(self) -> float:
        return max(side.percent_in_train or 0 for side in self.clean)

    @property
    def clean_difference(self) -> float | None:
        first, second = (side.clean_value for side in self.clean)
        return None if first is None or second is None else first - second


def differences(spec: DifferencesSpec, every_pair: bool = False) -> list[Difference]:
    return corrected([_measure(spec, pairs) for pairs in _pooled(spec, every_pair)])


def corrected(rows: list[Difference]) -> list[Difference]:
    p_values = holm([row.interval.p_value if row.interval else None for row in rows])
    return [row._replace(corrected_p=p) for row, p in zip(rows, p_values, strict=True)]


def _pooled(spec: DifferencesSpec, every_pair: bool) -> list[list[Difference]]:
    """Pairs that differ only in their pretraining seed make one comparison."""
    pools: dict[object, list[Difference]] = {}
    for pair in _pairs(spec, every_pair):
        labels = tuple(spec.models[name].replicates for name in (pair.first, pair.second))
        pools.setdefault((pair.language, pair.task, labels) if all(labels) else pair, []).append(pair)
    return list(pools.values())


def _pairs(spec: DifferencesSpec, every_pair: bool) -> Iterator[Difference]:
    """The first model of a pair, in the catalog's order, against each other one, or all against all."""
    members: dict[tuple[str, str | None, str], list[str]] = {}
    for language, model, task in spec.cells():
        earlier = members.setdefault((language, spec.models[model].pair, task), [])
        yield from (
            Difference(language, task, first, model) for first in earlier[: None if every_pair else 1]
        )
        earlier.append(model)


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

    def clean(models: list[str]) -> Clean:
        own = product((Cell(pair.language, model, pair.task) for model in models), spec.seeds)
        finished = [run for run in own if spec.has(spec.run_file(*run, "tallies.json"))]
        return clean_score(spec, finished, task.reported_split, task.primary)

    pair, task = pairs[0], TASKS[pairs[0].task]
    cells = [Cell(pair.language, model, pair.task) for row in pairs for model in (row.first, row.second)]
    pair = pair._replace(
        pretraining_seeds=len(pairs),
        pooled=tuple((row.first, row.second) for row in pairs),
        warning="; ".join(f"{cell.model}: {found}" for cell in cells if (found := spec.warning(cell))),
        ceilings=tuple(spec.ceiling(cell, task.reported_split, task.primary) for cell in cells[:2]),
    )
    firsts, seconds = [row.first for row in pairs], [row.second for row in pairs]
    first, second = runs(firsts), runs(seconds)
    if not (first and second):
        return pair
    if len(sizes := {len(run) for run in first + second}) > 1:
        raise InputError(
            f"the {pair.language} {pair.task} runs of {pair.first} and {pair.second} were scored on different"
            f" numbers of examples, {sorted(sizes)}; score them again"
        )
    return measured(pair._replace(clean=(clean(firsts), clean(seconds))), np.stack(first), np.stack(second))


def measured(pair: Difference, first: np.ndarray, second: np.ndarray) -> Difference:
    value, noise = paired_noise(first, second)
    return pair._replace(
        seeds=min(len(first), len(second)),
        items=first.shape[1],
        value=value,
        interval=noise.interval(value) if noise else None,
        scores=tuple(map(mean_score, (first, second))),
        noise=noise,
    )


def csv_row(row: Difference) -> list[object]:
    return [
        *row[:7],
        *map(or_too_little, (*(row.interval or [None] * 3), row.corrected_p)),
        row.pretraining_seeds,
        *row.ceilings,
        row.warning,
        row.clean_difference,
    ]


def twin_labels(spec: DifferencesSpec, row: Difference) -> tuple[str, str]:
    """Pooled pretraining seeds go by the label that they share."""
    first, second = (
        twin.replicates if row.pretraining_seeds > 1 and twin.replicates else twin.label
        for twin in (spec.models[row.first], spec.models[row.second])
    )
    return first, second


def pair_label(spec: DifferencesSpec, row: Difference) -> str:
    return " − ".join(twin_labels(spec, row))


def ceilings(row: Difference) -> str:
    return "" if None in row.ceilings else ", ".join(decimal(value, 1) for value in row.ceilings)


def _clean_difference(row: Difference) -> str:
    return decimal(row.clean_difference, missing="none") if row.percent_in_train else ""


def is_significant(row: Difference) -> bool:
    return row.corrected_p is not None and row.corrected_p < LEVEL


def write_differences(spec: DifferencesSpec, stem: Path) -> None:
    found = differences(spec)
    remark = (
        "Scores are in each task's primary metric, on the split of Table 2. Corrected: by Holm's method, for"
        f" {len(found)} comparisons. Bold: corrected p below {LEVEL}."
    )
    optional = {"Ceilings": (CEILINGS, ceilings), "Clean": (CLEAN, _clean_difference)}
    added = {name: (note, text) for name, (note, text) in optional.items() if any(map(text, found))}
    table = Table(
        caption(spec, remark, *(note for note, _ in added.values())),
        ["Language", "Pair", "Task"],
        [("", name) for name in ("Difference", "95% interval", "p", "Corrected", *added)],
        in_blocks(
            [
                spec.languages[row.language],
                pair_label(spec, row),
                row.task,
                Entry(marked(decimal(row.value, missing=PENDING), row.warning), bold=is_significant(row)),
                *_tested(row),
                *(text(row) for _, text in added.values()),
            ]
            for row in found
        ),
    )
    write_table(spec, stem, HEADER, map(csv_row, found), table)


def _tested(row: Difference) -> list[str]:
    if row.interval is None:
        return [TOO_LITTLE, "", ""]
    low, high, p = row.interval
    return [f"{decimal(low)} to {decimal(high)}", p_value(p), p_value(row.corrected_p)]


def draw_differences(spec: DifferencesSpec, stem: Path) -> None:
    from goodtok.artifacts.render.dots import Dot, add_dot_legend, plot_by_language
    from goodtok.artifacts.render.style import styled_figure

    found = differences(spec)
    write_csv(Path(f"{stem}.csv"), HEADER, map(csv_row, found), spec.origin)
    rivals = Counter(first for first, _ in {(row.first, row.second) for row in found})
    series, panels = {}, {task: list[Dot]() for task in spec.tasks()}
    for row in found:
        name = f"{row.first} {row.second}"
        look = spec.models[row.first if rivals[row.first] == 1 else row.second]
        series[name] = look.changed({"label": pair_label(spec, row)})
        if row.value is not None:
            margin = row.interval.high - row.value if row.interval else None
            dot = Dot(row.language, name, row.value, margin, hollow=not margin, ringed=is_significant(row))
            panels[row.task].append(dot._replace(warning=row.warning))
    untested = any(dot.hollow for dots in panels.values() for dot in dots)
    footnote = (
        "Lines: 95% intervals over items and seeds. " * any(row.interval for row in found)
        + _ceilings(found)
        + spec.footnote
    )
    with styled_figure(spec.style, stem, footnote, tall=0.45 + 0.33 * len(panels)) as figure:
        plot_by_language(figure, panels, list(spec.grid), series, "Difference")
        add_dot_legend(figure, series, f"Corrected p < {LEVEL}", f"No interval: {TOO_LITTLE}" * untested)


def _ceilings(found: list[Difference]) -> str:
    pairs = ((row.language, row.ceilings[0], row.ceilings[1]) for row in found)
    gaps = dict.fromkeys(
        f"{code} {decimal(first - second, 1)}" for code, first, second in pairs if first and second
    )
    return f"Difference in the best qa score that the tokenizers allow: {', '.join(gaps)}. " * bool(gaps)


ARTIFACTS = [
    Artifact("tables/differences", describe, write_differences, OURS),
    Artifact("figures/differences", partial(describe, drawn=True), draw_differences, OURS),
]

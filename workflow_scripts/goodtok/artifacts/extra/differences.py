"""The difference between the two models of each tokenizer pair, as a table and as a figure."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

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
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import Series
from goodtok.artifacts.verdict.comparisons import Difference, comparisons, measured
from goodtok.artifacts.verdict.contenders import ContestsSpec, task_contests
from goodtok.stats.uncertainty import LEVEL
from goodtok.study.grid import Cell
from goodtok.tasks import task_of

HEADER = (
    *("language", "task", "model", "against", "seeds", "items"),
    *("difference", "low", "high", "p_value", "corrected_p_value", "pretraining_seeds"),
    *("ceiling", "against_ceiling", "warning", "clean_difference"),
)
CEILINGS = (
    "Ceilings: the best qa score that each twin's tokenizer allows, since an answer's length is limited."
)
CLEAN = "Clean: the difference on only the items that have no copy in train, where some have one."


class DifferencesSpec(ContestsSpec):
    models: dict[str, Series]


def describe(selection: Selection) -> DifferencesSpec:
    has_several = len(selection.grid.config.vary.pretraining_seed) > 1
    luck = "pretraining seeds" if has_several else "as much luck in pretraining as one of those has"
    caption = (
        "What the tokenizer changes: the difference between the twins of each pair, in the mean over seeds."
        f" The 95% intervals cover test items (for qa, paragraphs), fine-tuning seeds, and {luck}."
    )
    fields = selection.labelled(selection.grid.paired_cells(), caption)
    return DifferencesSpec(**fields, contests=task_contests(selection.grid, fields["grid"]))


def differences(spec: DifferencesSpec) -> list[Difference]:
    """The first contender of a pair, in the catalog's order, against each other one."""
    rows: dict[Cell, Difference] = {}
    for row in (row for contest in spec.contests for row in comparisons(contest)):
        rows.setdefault(row.contenders[1].cell(row.items.name), row)
    return measured(spec, list(rows.values()))


def csv_row(spec: DifferencesSpec, row: Difference) -> list[object]:
    return [
        *(row.items.language, row.items.name, *_models(row), row.seeds, row.item_count, row.value),
        *map(or_too_little, (*(row.interval or [None] * 3), row.corrected_p)),
        len(row.contenders[0].rows),
        *_ceilings(spec, row),
        warning_on(spec, row),
        row.clean_difference,
    ]


def _models(row: Difference) -> tuple[str, ...]:
    return tuple(contender.rows[0] for contender in row.contenders)


def warning_on(spec: DifferencesSpec, row: Difference) -> str:
    by_seed = zip(*(contender.rows for contender in row.contenders), strict=True)
    cells = (Cell(row.items.language, model, row.items.name) for models in by_seed for model in models)
    return "; ".join(f"{cell.model}: {found}" for cell in cells if (found := spec.warning(cell)))


def _ceilings(spec: DifferencesSpec, row: Difference) -> list[float | None]:
    """Of the first and the second model, for qa."""
    task = task_of(row.items.name)
    return [
        spec.ceiling(one.cell(row.items.name), task.reported_split, task.primary) for one in row.contenders
    ]


def _both_ceilings(spec: DifferencesSpec, row: Difference) -> str:
    ceilings = _ceilings(spec, row)
    return "" if None in ceilings else ", ".join(decimal(value, 1) for value in ceilings)


def _clean_difference(row: Difference) -> str:
    return decimal(row.clean_difference, missing="none") if row.percent_in_train else ""


def write_differences(spec: DifferencesSpec, stem: Path) -> None:
    found = differences(spec)
    remark = (
        "Scores are in each task's primary metric, on the split of Table 2. Corrected: by Holm's method, for"
        f" {len(found)} comparisons. Bold: corrected p below {LEVEL}."
    )
    optional: dict[str, tuple[str, Callable[[Difference], str]]] = {
        "Ceilings": (CEILINGS, partial(_both_ceilings, spec)),
        "Clean": (CLEAN, _clean_difference),
    }
    added = {name: (note, text) for name, (note, text) in optional.items() if any(map(text, found))}
    table = Table(
        caption(spec, remark, *(note for note, _ in added.values())),
        ["Language", "Pair", "Task"],
        ["Difference", "95% interval", "p", "Corrected", *added],
        in_blocks(
            [
                spec.languages[row.items.language],
                " − ".join(row.labels),
                row.items.name,
                Entry(
                    marked(decimal(row.value, missing=PENDING), warning_on(spec, row)),
                    bold=row.is_significant,
                ),
                *_tested(row),
                *(text(row) for _, text in added.values()),
            ]
            for row in found
        ),
    )
    write_table(spec, stem, HEADER, (csv_row(spec, row) for row in found), table)


def _tested(row: Difference) -> list[str]:
    if row.interval is None:
        return [TOO_LITTLE, "", ""]
    low, high, p = row.interval
    return [f"{decimal(low)} to {decimal(high)}", p_value(p), p_value(row.corrected_p)]


def draw_differences(spec: DifferencesSpec, stem: Path) -> None:
    from goodtok.artifacts.render.dots import Dot, add_dot_legend, plot_by_language
    from goodtok.artifacts.render.style import styled_figure

    found = differences(spec)
    write_csv(Path(f"{stem}.csv"), HEADER, (csv_row(spec, row) for row in found), spec.origin)
    times_first = Counter(first for first, _ in set(map(_models, found)))
    series, panels = {}, {task: list[Dot]() for task in spec.tasks()}
    for row in found:
        first, second = _models(row)
        name, look = f"{first} {second}", spec.models[first if times_first[first] == 1 else second]
        series[name] = look.changed({"label": " − ".join(row.labels)})
        if row.value is not None:
            margin = row.interval.high - row.value if row.interval else None
            dot = Dot(
                row.items.language, name, row.value, margin, hollow=not margin, ringed=row.is_significant
            )
            panels[row.items.name].append(dot._replace(warning=warning_on(spec, row)))
    untested = any(dot.hollow for dots in panels.values() for dot in dots)
    footnote = _ceiling_gaps(spec, found) + spec.footnote
    if any(row.interval for row in found):
        footnote = f"Lines: 95% intervals over items and seeds. {footnote}"
    with styled_figure(spec.style, stem, footnote, tall=0.45 + 0.33 * len(panels)) as figure:
        plot_by_language(figure, panels, list(spec.grid), series, "Difference")
        add_dot_legend(
            figure, series, f"Corrected p < {LEVEL}", f"No interval: {TOO_LITTLE}" if untested else ""
        )


def _ceiling_gaps(spec: DifferencesSpec, found: list[Difference]) -> str:
    ceilings = ((row.items.language, _ceilings(spec, row)) for row in found)
    gaps = dict.fromkeys(
        f"{code} {decimal(first - second, 1)}" for code, (first, second) in ceilings if first and second
    )
    return f"Difference in the best qa score that the tokenizers allow: {', '.join(gaps)}. " if gaps else ""


ARTIFACTS = [
    Artifact("tables/differences", describe, write_differences, OURS),
    Artifact("figures/differences", describe, draw_differences, OURS),
]

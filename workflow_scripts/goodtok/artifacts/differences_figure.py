"""The figure of paired differences."""

from collections import Counter
from pathlib import Path

from goodtok.analysis.differences import Difference, differences
from goodtok.analysis.uncertainty import LEVEL
from goodtok.artifacts.differences_table import HEADER, csv_row, is_significant, pair_label
from goodtok.artifacts.dots import Dot, add_dot_legend, plot_by_language
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.style import styled_figure
from goodtok.artifacts.tables import TOO_LITTLE, decimal
from goodtok.study.artifacts.specs import DrawnDifferences


def draw_differences(spec: DrawnDifferences, stem: Path) -> None:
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
            panels[row.task].append(
                Dot(
                    row.language,
                    name,
                    row.value,
                    margin,
                    not margin,
                    is_significant(row),
                    warning=row.warning,
                )
            )
    untested = any(dot.hollow for dots in panels.values() for dot in dots)
    footnote = (
        "Lines: 95% intervals over items and seeds. " * any(row.interval for row in found)
        + _ceilings(found)
        + spec.footnote
    )
    with styled_figure(
        spec.style,
        stem,
        footnote,
        tall=0.45 + 0.33 * len(panels),
    ) as figure:
        plot_by_language(figure, panels, list(spec.grid), series, "Difference")
        add_dot_legend(figure, series, f"Corrected p < {LEVEL}", f"No interval: {TOO_LITTLE}" * untested)


def _ceilings(found: list[Difference]) -> str:
    pairs = ((row.language, row.ceilings[0], row.ceilings[1]) for row in found)
    gaps = dict.fromkeys(
        f"{code} {decimal(first - second, 1)}" for code, first, second in pairs if first and second
    )
    return f"Difference in the best qa score that the tokenizers allow: {', '.join(gaps)}. " * bool(gaps)

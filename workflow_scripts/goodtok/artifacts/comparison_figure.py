"""The figure of our scores against the paper's."""

from pathlib import Path

from goodtok.analysis.comparison import compare
from goodtok.artifacts.comparison_table import HEADER, csv_row
from goodtok.artifacts.dots import Dot, add_dot_legend, plot_by_language
from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.style import say_empty, styled_figure
from goodtok.study.artifacts.specs import DrawnComparison

# With more dots than this side by side, the figure spans two columns.
DOTS_PER_COLUMN = 30


def draw_comparison(spec: DrawnComparison, stem: Path) -> None:
    compared, left_out = compare(spec)
    rows = [row for row in compared if row.score.is_reported()]
    write_csv(Path(f"{stem}.csv"), HEADER, map(csv_row, rows), spec.origin)
    panels = {task: list[Dot]() for task in spec.tasks()}
    for row in rows:
        language, model, task = row.score.cell
        dot = Dot(language, model, row.difference, row.explained, row.other_dump, row.flagged)
        panels[task].append(dot._replace(warning=row.score.warning))
    footnote = f"Lines: what the seeds explain; none with one seed. {left_out} {spec.footnote}".replace(
        "  ", " "
    )
    wide = 1 + (len(spec.grid) * len(spec.models) > DOTS_PER_COLUMN)
    with styled_figure(spec.style, stem, footnote, 0.45 + 0.36 * len(panels), wide) as figure:
        if not panels:
            axes = figure.subplots()
            say_empty(axes)
            axes.set_axis_off()
            return
        plot_by_language(figure, panels, list(spec.grid), spec.models, "Ours − paper")
        other_dump = "Pretrained on another dump" * any(row.other_dump for row in rows)
        add_dot_legend(figure, spec.models, "Further apart than seeds explain", other_dump)

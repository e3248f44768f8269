"""The paper's printed means, checked against its printed cells."""

from pathlib import Path

from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.paper import score_tables
from goodtok.artifacts.paper.score_tables import SCORE_TABLES, TableSpec, printed_means
from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.tables import caption, decimal, in_blocks, write_table
from goodtok.artifacts.scores import collect_scores
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import Spec

DISAGREEING_TABLES = (
    "The paper's tables also disagree with each other: Turkish pos test accuracy with a task adapter is 95.6"
    " in Table 4, which is used here, and 95.7 in Table 10, and mBERT's mean udp test UAS is 86.1 in Table 3"
    " and 86.0 in Table 4. Our copy of the paper lacks Table 10's means, and may have garbled Table 9's."
)


class AveragesSpec(Spec):
    tables: list[TableSpec]

    def shows_something(self) -> bool:
        return bool(self.tables)


def describe(selection: Selection) -> AveragesSpec:
    tables = [score_tables.describe(selection, number) for number in SCORE_TABLES]
    return AveragesSpec(
        **selection.fields("Each mean that the paper prints, beside the mean of the cells that it prints."),
        tables=[table for table in tables if table.grid],
    )


def write_printed_means(spec: AveragesSpec, stem: Path) -> None:
    means = [(table, mean) for table in spec.tables for mean in printed_means(table, collect_scores(table))]
    count = sum(mean.misprinted for _, mean in means)
    summary = f"Of {len(means)} means, {count} differ by more than rounding explains, and are bold."
    table = Table(
        caption(spec, summary, DISAGREEING_TABLES),
        ["Table", "Model", "Score"],
        ["Printed", "From the cells"],
        in_blocks(
            [
                str(table.number),
                table.models[mean.model].label,
                " ".join(mean.column),
                Entry(decimal(mean.printed, 1), bold=mean.misprinted),
                decimal(mean.of_cells),
            ]
            for table, mean in means
        ),
    )
    header = ("table", "model", "task", "split", "metric", "printed", "of_cells", "misprinted")
    rows = [(t.number, m.model, *m.column, m.printed, m.of_cells, m.misprinted) for t, m in means]
    write_table(spec, stem, header, rows, table)


ARTIFACTS = [Artifact("tables/averages", describe, write_printed_means, ("published",))]

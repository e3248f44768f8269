"""What all tables share: their files, and how numbers and gaps look."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from goodtok.artifacts.render.markup import Row, Table, latex, markdown, web_page
from goodtok.artifacts.specs import Spec
from goodtok.files import atomic_file, text_output

GAP = "–"
PENDING = "…"
STALE = "stale"
BROKEN = "‡"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
TOO_LITTLE = "not enough data"


def write_csv(
    path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]], origin: str
) -> None:
    with text_output(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*header, "origin"])
        writer.writerows([_field(value) for value in (*row, origin)] for row in rows)


def _field(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"  # A spreadsheet would run it as a formula.
    return round(value, 6) if isinstance(value, float) else value


def write_table(
    spec: Spec,
    stem: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    table: Table,
    for_print: bool = True,
) -> None:
    if any(entry.text.endswith(BROKEN) for block in table.entries for row in block for entry in row):
        explained = f"{BROKEN}: a run diverged or did not beat the trivial predictor; the CSV says which."
        table = replace(
            table, caption=f"{table.caption.removesuffix(spec.footnote)}{explained} {spec.footnote}"
        )
    # Where no row has a warning of its own, the caveats go with every row.
    write_csv(Path(f"{stem}.csv"), header, rows, spec.origin if "warning" in header else spec.footnote)
    renderers = {".md": markdown, ".html": web_page} | ({".tex": latex} if for_print else {})
    for suffix, render in renderers.items():
        with atomic_file(Path(f"{stem}{suffix}")) as file:
            file.write(render(table))


def caption(spec: Spec, *remarks: str) -> str:
    return " ".join(filter(None, (spec.caption, *remarks, spec.footnote)))


def marked(text: str, warning: str) -> str:
    return text + BROKEN if warning else text


def as_texts(row: Sequence[object]) -> list[str]:
    return ["" if value is None else str(value) for value in row]


def span(interval: Sequence[float] | None, places: int) -> str:
    return " to ".join(decimal(bound, places) for bound in interval[:2]) if interval else GAP


def in_blocks(rows: Iterable[Row]) -> list[list[Row]]:
    """A block for each run of rows with the same first cell, which only its first row shows."""
    return [
        [["" if number else row[0], *row[1:]] for number, row in enumerate(block)]
        for _, block in groupby(rows, key=lambda row: row[0])
    ]


def decimal(value: float | None, places: int = 2, missing: str = GAP) -> str:
    return missing if value is None else f"{value:z,.{places}f}".replace("-", "−")


def p_value(value: float | None) -> str:
    return TOO_LITTLE if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def or_too_little(value: float | None) -> float | str:
    return TOO_LITTLE if value is None else value

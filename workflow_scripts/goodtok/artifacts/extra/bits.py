"""The table of each causal model's bits per byte."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.causal import MEASURE, Bits, CausalModel, CausalSpec, causal_fields
from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.tables import GAP, PENDING, decimal, in_blocks, write_table
from goodtok.artifacts.selection import Selection

HEADER = (
    *("language", "text", "model", MEASURE, "low", "high", "change", "seeds", "documents", "bytes", "tokens"),
    *("entries", "equal", "warning"),
)
CAPTION = (
    "Bits per byte of held-out text, as the mean over pretraining seeds. Lower is better, and only rows of"
    " one text compare. Intervals cover documents and seeds. Models whose intervals overlap may still differ,"
    " since all are scored on the same documents. Tokens: those of that text."
)


class BitsSpec(CausalSpec):
    def files(self) -> list[str]:
        return self.bits_files() + self.record_files()


class Row(NamedTuple):
    language: str
    text: str
    model: CausalModel
    bits: Bits | None
    # Since the model that it starts from.
    change: float | None


def rows_of(spec: CausalSpec, language: str) -> Iterator[Row]:
    for text in spec.texts[language]:
        for model in spec.causal[language]:
            own, start = spec.bits(language, model, text), spec.start_of(language, model)
            before = start and spec.bits(language, start, text)
            is_sound = own and before and not (own.loses_text or before.loses_text)
            yield Row(
                language, text, model, own, own.value - before.value if own and before and is_sound else None
            )


def bits_table(
    spec: CausalSpec, rows: list[Row], remark: str, bold: Collection[tuple[str, str]] = ()
) -> Table:
    """`bold` holds texts and labels."""
    changes, warns = (
        any(row.change is not None for row in rows),
        any(row.bits and row.bits.warning for row in rows),
    )

    def cells(row: Row) -> list[str | Entry]:
        bits, names = row.bits, spec.texts[row.language]
        is_guest = len(spec.causal) > 1 and row.text != row.language
        interval, score = bits and bits.interval, decimal(bits.value, 3) if bits else PENDING
        return [
            names[row.text] + f" (models of {names[row.language]})" * is_guest,
            *(Entry(text, bold=(row.text, row.model.label) in bold) for text in (row.model.label, score)),
            " to ".join(decimal(bound, 3) for bound in interval[:2]) if interval else GAP,
            *["+" * ((row.change or 0) > 0) + decimal(row.change, 3)] * changes,
            *([f"{bits.tokens:,}", f"{bits.records[0]['entries']:,}"] if bits else [""] * 2),
            *[bits.warning if bits else ""] * warns,
        ]

    numbers = ["Bits per byte", "95% interval", *["Change"] * changes, "Tokens", "Entries"]
    caption = f"{CAPTION} {'Change: since the model that it started from. ' * changes}{remark}"
    columns = [("", name) for name in numbers]
    return Table(caption, ["Text", "Model"], columns, in_blocks(map(cells, rows)), ("Warning",) * warns)


def describe(selection: Selection) -> BitsSpec:
    return BitsSpec(
        **selection.fields("Bits per byte of the causal models."), **causal_fields(selection.grid)
    )


def write_bits(spec: BitsSpec, stem: Path) -> None:
    rows = [row for language in spec.causal for row in rows_of(spec, language)]
    equal = " or ".join(dict.fromkeys(filter(None, (_held_equal(spec, row) for row in rows))))
    remark = f"Twins had equal {equal}. " * bool(equal) + spec.footnote
    values = (_csv_row(spec, row, row.bits) for row in rows if row.bits)
    write_table(spec, stem, HEADER, values, bits_table(spec, rows, remark))


def _held_equal(spec: BitsSpec, row: Row) -> str | None:
    twins = [model for model in spec.causal[row.language] if model.pair and model.pair == row.model.pair]
    return spec.held_equal(row.language, twins) if twins[1:] else None


def _csv_row(spec: BitsSpec, row: Row, bits: Bits) -> list[object]:
    return [
        *(
            row.language,
            row.text,
            row.model.label,
            bits.value,
            *(bits.interval or [None] * 2)[:2],
            row.change,
        ),
        len(bits.records),
        *(bits.records[0][key] for key in ("documents", "bytes", "tokens", "entries")),
        _held_equal(spec, row),
        bits.warning,
    ]


ARTIFACTS = [Artifact("tables/bits", describe, write_bits, OURS)]

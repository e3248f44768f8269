"""Tables of languages, vocabularies, treebanks and datasets, with our counts beside the printed ones."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from goodtok.artifacts.markup import Entry, Table
from goodtok.artifacts.tables import GAP, PENDING, STALE, caption, decimal, in_blocks, write_table
from goodtok.files import read_json
from goodtok.study.artifacts.specs import InventorySpec
from goodtok.study.datasets import SPLITS
from goodtok.tokenizer.loading import load_tokenizer

OVERLAP = ("dev_percent_in_train", "test_percent_in_train", "remark")

Values = Sequence[float | None]


class Quantity(NamedTuple):
    name: str
    heading: str
    places: int = 0


def _vocabulary(files: list[Path]) -> Values:
    own, *reference = (load_tokenizer(file.parent).surfaces() for file in files)
    return len(own), 100 * len(set(own) & set(reference[0])) / len(set(own)) if reference else None


def _examples(files: list[Path]) -> Values:
    splits = read_json(files[0])["splits"]
    return [splits[name]["written"] if name in splits else None for name in SPLITS]


def _overlap(file: str | None) -> list[object]:
    """For the CSV: the share of dev and of test that also occurs in train, and the remarks on labels."""
    report = read_json(Path(file)) if file else {"splits": {}}
    shares = (report["splits"].get(name, {}).get("percent_in_train") for name in SPLITS[1:])
    return [*shares, " ".join(report.get("remarks", ()))]


MEASURES: dict[str | None, tuple[list[Quantity], Callable[[list[Path]], Values]]] = {
    None: ([], lambda files: []),
    "vocabulary": (
        [Quantity("vocabulary", "Entries"), Quantity("percent_shared", "% shared", 1)],
        _vocabulary,
    ),
    "words": ([Quantity("words", "Words")], lambda files: [read_json(files[0])["words"]]),
    "examples": ([Quantity(name, name.capitalize()) for name in SPLITS], _examples),
}


def write_inventory(spec: InventorySpec, stem: Path) -> None:
    quantities, measure = MEASURES[spec.measure]
    sides = ["printed"] if spec.source == "published" else ["ours", "printed"]
    columns = [(place, quantity, side) for place, quantity in enumerate(quantities) for side in sides]
    rows, shown, checked = [], [], spec.measure == "examples" and spec.source != "published"
    for row in spec.rows:
        ready = row.files and all(map(spec.has, row.files))
        ours = measure(list(map(Path, row.files))) if ready else [None] * len(quantities)
        missing = STALE if any(file in spec.stale_files for file in row.files) else PENDING
        values: list[float | None] = []
        texts = []
        for place, quantity, side in columns:
            value = (ours if side == "ours" else row.printed)[place]
            values.append(value if value is None or quantity.places else int(value))
            texts.append(decimal(value, quantity.places, missing if side == "ours" and not ready else GAP))
        rows.append([*row.text, *values, *(_overlap(row.files[0] if ready else None) if checked else ())])
        shown.append([*row.text, *texts])
    table = Table(
        caption(spec),
        spec.headings,
        [(q.heading, side.capitalize()) if len(sides) > 1 else ("", q.heading) for _, q, side in columns],
        in_blocks(shown) if spec.measure == "examples" else [[list(map(Entry, row)) for row in shown]],
    )
    names = [quantity.name + "_printed" * (side == "printed") for _, quantity, side in columns]
    write_table(
        spec, stem, [*map(str.lower, spec.headings), *names, *(OVERLAP if checked else ())], rows, table
    )

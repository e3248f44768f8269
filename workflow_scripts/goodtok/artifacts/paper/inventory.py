"""Tables 1, 5, 6 and 7: what the study is made of, with our counts beside the printed ones."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from goodtok import paper, paths
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import GAP, PENDING, STALE, caption, decimal, in_blocks, write_table
from goodtok.artifacts.selection import (
    Selection,
    other_treebanks,
    own_tokenizers,
    shown_tokenizers,
    treebank_names,
)
from goodtok.artifacts.specs import BesidePrinted
from goodtok.config.base import Settings
from goodtok.config.datasets import SPLITS
from goodtok.files import read_json
from goodtok.study import setups
from goodtok.tasks import TASKS, kind_of
from goodtok.tokenizer.loading import load_tokenizer

OVERLAP = ("dev_percent_in_train", "test_percent_in_train", "remark")
Values = Sequence[float | None]


class InventoryRow(Settings):
    text: list[str]
    printed: list[float | None] = Field(default_factory=list)
    # What the measured values are computed from.
    files: list[str] = Field(default_factory=list)


class InventorySpec(BesidePrinted):
    """A table of what the study is made of."""

    measure: Literal["vocabulary", "words", "examples"] | None = None
    headings: list[str]
    rows: list[InventoryRow]

    def credit(self) -> str:
        configured = f"As set in the goodtok config. References are those of {paper.CITATION}."
        return super().credit() if self.measure or self.source == "published" else configured

    def files(self) -> list[str]:
        return [file for row in self.rows for file in row.files]

    def shows_something(self) -> bool:
        return bool(self.rows)


def languages(selection: Selection) -> InventorySpec:
    rows = []
    for code in selection.languages():
        own, printed = selection.grid.catalog.languages[code], paper.find("pretrained_models", language=code)
        models = [
            [printed["model_name"], printed["reference"]]
            if printed and paper.model(selection.hub_id(code, model)).get("language") == code
            else [_model_name(selection, code, model), ""]
            for model in selection.baselines(code)
            if model != selection.grid.config.analysis.reference
        ]
        family = own.family or printed.get("family", "")
        rows += [InventoryRow(text=[own.name, code, family, *model]) for model in models or [["", ""]]]
    return InventorySpec(
        **selection.fields("The languages and their monolingual models."),
        headings=["Language", "Code", "Family", "Model", "Reference"],
        rows=rows,
    )


def vocabularies(selection: Selection) -> InventorySpec:
    grid, reference = selection.grid, selection.grid.config.analysis.reference
    rows: dict[tuple[bool, *tuple[str, ...]], InventoryRow] = {}

    def files(code: str, tokenizer: str) -> list[str]:
        other = [grid.model(code, reference).tokenizer] if grid.has_reference_vocabulary(code) else []
        folders = (paths.TOKENIZER.format(language=code, tokenizer=name) for name in (tokenizer, *other))
        return _measured(selection, *(f"{folder}/tokenizer_config.json" for folder in folders))

    for code in selection.languages():
        for model in selection.baselines(code):
            hub_id = selection.hub_id(code, model)
            printed, shared = paper.model(hub_id), model == reference and hub_id is not None
            row = InventoryRow(
                text=[
                    "multi" if shared else code,
                    _model_name(selection, code, model),
                    printed.get("reference", ""),
                ],
                printed=[_number(printed.get(key)) for key in ("vocabulary_size", "percent_in_mbert")],
                files=files(code, grid.model(code, model).tokenizer),
            )
            rows.setdefault((not shared, *row.text), row)
        for name in own_tokenizers(selection, code) if selection.baselines(code) else ():
            text = [code, grid.catalog.tokenizers[name].label or name, ""]
            rows[True, *text] = InventoryRow(text=text, printed=[None, None], files=files(code, name))
    return InventorySpec(
        **selection.fields(
            "Each baseline's vocabulary size, and the percentage of it in the multilingual one."
        ),
        measure="vocabulary",
        headings=["Language", "Model", "Reference"],
        rows=[rows[key] for key in sorted(rows, key=lambda key: key[0])],
    )


def treebanks(selection: Selection) -> InventorySpec:
    others = other_treebanks(selection)
    rows = []
    for code, tokenizers in shown_tokenizers(selection).items():
        printed = paper.find("treebanks", language=code)
        own = treebank_names(selection, code)
        names = printed["treebanks"].split(";") if selection.source == "published" else own
        counted = printed and code not in others
        words = printed["words"] if counted or selection.source == "published" else None
        metrics = paths.TOKENIZER_METRICS.format(language=code, tokenizer=tokenizers[-1])
        rows.append(
            InventoryRow(
                text=[code, ", ".join(names)],
                printed=[_number(words)],
                files=_measured(selection, metrics),
            )
        )
    return InventorySpec(
        **selection.fields(
            "The treebanks on which tokenizers are measured, and their words in train and dev."
        ),
        measure="words",
        headings=["Language", "Treebanks"],
        rows=rows,
    )


def datasets(selection: Selection) -> InventorySpec:
    rows: dict[tuple[str, str, str], InventoryRow] = {}
    for cell in sorted(selection.cells(), key=lambda cell: list(TASKS).index(kind_of(cell.task))):
        block = paper.TREEBANK_TASKS.get(kind := kind_of(cell.task), kind)
        name = selection.grid.catalog.languages[cell.language].datasets[cell.task]
        if (block, cell.language, name) in rows:
            continue
        papers = selection.source == "published" or "task data" not in setups.departures(selection.grid, cell)
        printed = paper.dataset(cell.language, cell.task) if papers else {}
        rows[block, cell.language, name] = InventoryRow(
            text=[block.upper(), cell.language, printed.get("dataset", name), printed.get("reference", "")],
            printed=[_number(printed.get(split)) for split in SPLITS],
            files=_measured(selection, paths.dataset_report(cell.language, cell.task)),
        )
    return InventorySpec(
        **selection.fields("The examples in each split of the task data. UD serves both udp and pos."),
        measure="examples",
        headings=["Task", "Language", "Dataset", "Reference"],
        rows=list(rows.values()),
    )


def _measured(selection: Selection, *files: str) -> list[str]:
    return [] if selection.source == "published" else list(files)


def _number(text: str | None) -> float | None:
    return float(text) if text else None


def _model_name(selection: Selection, language: str, model: str) -> str:
    hub_id = selection.hub_id(language, model)
    return paper.model(hub_id).get("hub_id") or hub_id or selection.grid.catalog.models[model].label or model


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
        [(q.heading, side.capitalize()) if len(sides) > 1 else q.heading for _, q, side in columns],
        in_blocks(shown) if spec.measure == "examples" else [shown],
    )
    names = [f"{q.name}_printed" if side == "printed" else q.name for _, q, side in columns]
    write_table(
        spec, stem, [*map(str.lower, spec.headings), *names, *(OVERLAP if checked else ())], rows, table
    )


ARTIFACTS = [
    Artifact(f"tables/table{number}", describe, write_inventory)
    for number, describe in {1: languages, 5: vocabularies, 6: treebanks, 7: datasets}.items()
]

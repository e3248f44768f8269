"""Specs of Tables 1, 5, 6 and 7, which list what the study is made of."""

import re

from goodtok import paper
from goodtok.study import layout, setups
from goodtok.study.artifacts.of_tokenizers import own_tokenizers, shown_tokenizers
from goodtok.study.artifacts.selection import Selection
from goodtok.study.artifacts.specs import InventoryRow, InventorySpec
from goodtok.study.datasets import SPLITS
from goodtok.tasks import TASKS


def languages(view: Selection) -> InventorySpec:
    rows = []
    for code in view.languages():
        own, printed = view.grid.catalog.languages[code], paper.find("pretrained_models", language=code)
        models = [
            [printed["model_name"], printed["reference"]]
            if printed and paper.model(view.hub_id(code, model)).get("language") == code
            else [_model_name(view, code, model), ""]
            for model in view.baselines(code)
            if model != view.grid.config.analysis.reference
        ]
        family = own.family or printed.get("family", "")
        rows += [InventoryRow(text=[own.name, code, family, *model]) for model in models or [["", ""]]]
    return InventorySpec(
        **view.fields("The languages and their monolingual models."),
        headings=["Language", "Code", "Family", "Model", "Reference"],
        rows=rows,
    )


def vocabularies(view: Selection) -> InventorySpec:
    grid, reference = view.grid, view.grid.config.analysis.reference
    rows: dict[tuple[bool, *tuple[str, ...]], InventoryRow] = {}

    def files(code: str, tokenizer: str) -> list[str]:
        other = [grid.model(code, reference).tokenizer] if grid.has_reference_vocabulary(code) else []
        folders = (layout.TOKENIZER.format(language=code, tokenizer=name) for name in (tokenizer, *other))
        return _measured(view, *(f"{folder}/tokenizer_config.json" for folder in folders))

    for code in view.languages():
        for model in view.baselines(code):
            hub_id = view.hub_id(code, model)
            printed, shared = paper.model(hub_id), model == reference and hub_id is not None
            row = InventoryRow(
                text=[
                    "multi" if shared else code,
                    _model_name(view, code, model),
                    printed.get("reference", ""),
                ],
                printed=[_number(printed.get(key)) for key in ("vocabulary_size", "percent_in_mbert")],
                files=files(code, grid.model(code, model).tokenizer),
            )
            rows.setdefault((not shared, *row.text), row)
        for name in own_tokenizers(view, code) if view.baselines(code) else ():
            text = [code, grid.catalog.tokenizers[name].label or name, ""]
            rows[True, *text] = InventoryRow(text=text, printed=[None, None], files=files(code, name))
    return InventorySpec(
        **view.fields("Each baseline's vocabulary size, and the percentage of it in the multilingual one."),
        measure="vocabulary",
        headings=["Language", "Model", "Reference"],
        rows=[rows[key] for key in sorted(rows, key=lambda key: key[0])],
    )


def treebanks(view: Selection) -> InventorySpec:
    rows = []
    for code, tokenizers in shown_tokenizers(view).items():
        printed = paper.find("treebanks", language=code)
        own = [_treebank_name(view, name) for name in view.grid.catalog.languages[code].treebanks]
        names = printed["treebanks"].split(";") if view.source == "published" else own
        words = (
            printed["words"]
            if printed
            and (view.source == "published" or sorted(own) == sorted(printed["counted"].split(";")))
            else None
        )
        metrics = layout.TOKENIZER_METRICS.format(language=code, tokenizer=tokenizers[-1])
        rows.append(
            InventoryRow(
                text=[code, ", ".join(names)],
                printed=[_number(words)],
                files=_measured(view, metrics),
            )
        )
    return InventorySpec(
        **view.fields("The treebanks on which tokenizers are measured, and their words in train and dev."),
        measure="words",
        headings=["Language", "Treebanks"],
        rows=rows,
    )


def datasets(view: Selection) -> InventorySpec:
    rows: dict[tuple[str, str, str], InventoryRow] = {}
    for cell in sorted(view.cells(), key=lambda cell: list(TASKS).index(cell.task)):
        block = paper.TREEBANK_TASKS.get(cell.task, cell.task)
        name = view.grid.catalog.languages[cell.language].datasets[cell.task]
        if (block, cell.language, name) in rows:
            continue
        papers = view.source == "published" or "task data" not in setups.departures(view.grid, cell)
        printed = paper.dataset(cell.language, cell.task) if papers else {}
        rows[block, cell.language, name] = InventoryRow(
            text=[block.upper(), cell.language, printed.get("dataset", name), printed.get("reference", "")],
            printed=[_number(printed.get(split)) for split in SPLITS],
            files=_measured(view, layout.dataset_report(cell.language, cell.task)),
        )
    return InventorySpec(
        **view.fields("The examples in each split of the task data. UD serves both udp and pos."),
        measure="examples",
        headings=["Task", "Language", "Dataset", "Reference"],
        rows=list(rows.values()),
    )


def _measured(view: Selection, *files: str) -> list[str]:
    return [] if view.source == "published" else list(files)


def _number(text: str | None) -> float | None:
    return float(text) if text else None


def _model_name(view: Selection, language: str, model: str) -> str:
    hub_id = view.hub_id(language, model)
    return paper.model(hub_id).get("hub_id") or hub_id or view.grid.catalog.models[model].label or model


def _treebank_name(view: Selection, dataset: str) -> str:
    folder = view.grid.catalog.sources[view.grid.catalog.datasets[dataset].source].folder or ""
    return found[1] if (found := re.search(r"UD_\w+-(\w+)$", folder)) else dataset

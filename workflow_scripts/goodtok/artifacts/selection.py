"""The part of the grid that an artifact shows, and how its models look."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from goodtok import paper
from goodtok.artifacts.specs import OWN_COUNT, CorpusSize, Series, Source
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.study.grid import Cell, Grid
from goodtok.study.old_faults import fault_notice
from goodtok.study.rows import RELEASED
from goodtok.study.variations import budget_notice

# For rows without a colour: from Paul Tol's schemes for colour-blind readers. Markers differ too.
SPARE_COLOURS = ("#332288", "#999933", "#44aa99", "#aa4499", "#117733", "#cc6677", "#661100", "#ddcc77")
MARKERS = "o^v<>sDPX*ph"


@dataclass(frozen=True)
class Selection:
    grid: Grid
    source: Source = "measured"
    # Only a figure needs a style, colours and markers, so a change to them remakes no table.
    drawn: bool = False

    def fields(self, caption: str = "") -> dict[str, Any]:
        """What every spec has."""
        faults = fault_notice(self.grid) if self.source != "published" else ""
        notices = (self.grid.config.notice, budget_notice(self.grid.config), faults)
        return {
            "source": self.source,
            "notice": " ".join(n for n in notices if n) or None,
            "caption": caption,
            "style": self.grid.config.figures if self.drawn else None,
        }

    def scores(self, cells: list[Cell], caption: str = "") -> dict[str, Any]:
        nested: dict[str, dict[str, list[str]]] = {}
        for cell in cells:
            nested.setdefault(cell.language, {}).setdefault(cell.model, []).append(cell.task)
        seeds = [] if self.source == "published" else self.grid.config.seeds
        return {**self.fields(caption), "grid": nested, "seeds": seeds}

    def labelled(self, cells: list[Cell], caption: str) -> dict[str, Any]:
        return {
            **self.scores(cells, caption),
            "languages": self.language_names(cell.language for cell in cells),
            "models": self.models({cell.model for cell in cells}),
        }

    def languages(self) -> list[str]:
        return [
            code
            for code in self.grid.config.languages
            if self.grid.models(code)
            and (self.source != "published" or paper.find("pretrained_models", language=code))
        ]

    def language_names(self, codes: Iterable[str]) -> dict[str, str]:
        return {code: self.grid.catalog.languages[code].name for code in codes}

    def group(self, name: str) -> list[str]:
        return [model for model, row in self.grid.catalog.models.items() if row.group == name]

    def baselines(self, language: str) -> list[str]:
        printed = {model for _, model, _ in paper.table_cells(2)}
        baselines = printed if self.source == "published" else self.group("baseline")
        return [
            model
            for model in self.grid.models(language)
            if model in baselines and self.grid.gets(model, "task")
        ]

    def cells(self, models: list[str] | None = None, offering: str | None = None) -> list[Cell]:
        """With `offering`, only in the languages that offer a model of that group."""
        languages = [
            code
            for code in self.languages()
            if offering is None or set(self.group(offering)) & set(self.grid.offered_models(code))
        ]
        return [
            cell
            for cell in self.grid.cells()
            if cell.language in languages
            and (models is None or cell.model in models)
            and (self.source != "published" or cell in paper.scores())
        ]

    def models(self, names: set[str]) -> dict[str, Series]:
        """Looks depend on the catalog alone, so a model has the same in every figure and selection."""
        catalog, spare, found = self.grid.catalog, cycle(SPARE_COLOURS), {}
        # A model's seeds and smaller twins share its colour, or the few colours would soon come round.
        colour_of = defaultdict[tuple[str, str], str](spare.__next__)
        for (name, row), marker in zip(catalog.models.items(), cycle(MARKERS)):
            origin = catalog.models[base := row.variation_of or name]
            variation = (row.replicates or row.label or name).removeprefix(origin.label or base)
            of_tokenizer = catalog.tokenizers[row.tokenizer].colour if row.group == "baseline" else None
            colour = row.colour or of_tokenizer or colour_of[origin.smaller_twin_of or base, variation]
            look = {"colour": colour, "marker": marker}
            found[name] = Series(label=row.label or name, pair=row.pair, **(look if self.drawn else {}))
        return {name: series for name, series in found.items() if name in names}

    def tokenizers(self, shown: dict[str, list[str]]) -> dict[str, Series]:
        """A baseline's tokenizer has the baseline's colour."""
        grid, spare, found = self.grid, cycle(reversed(SPARE_COLOURS)), {}
        colours = {name: row.colour or next(spare) for name, row in grid.catalog.tokenizers.items()}
        looks = self.models(set(grid.catalog.models))
        for language, names in shown.items():
            for name in names:
                row = grid.catalog.tokenizers.get(name) or grid.tokenizer(language, name)
                users = [
                    m for m in grid.offered_models(language) if grid.model(language, m).tokenizer == name
                ]
                owners = [m for m in users if m in self.group("baseline") or name not in colours]
                colour = looks[owners[0]].colour if owners else colours[name]
                found[name] = Series(label=row.label or name, colour=colour)
        return found

    def hub_id(self, language: str, model: str) -> str | None:
        """Of a model that is used as it was downloaded."""
        if self.source == "published":
            owner = "multi" if model == paper.MULTILINGUAL else language
            return paper.find("models", language=owner).get("hub_id")
        row = self.grid.model(language, model)
        if row.pretraining or not row.checkpoint:
            return None
        return self.grid.checkpoint(language, row.checkpoint).hub

    def corpus_size(self, language: str, model: str) -> CorpusSize:
        if words := self.grid.catalog.languages[language].pretraining_words.get(model):
            return CorpusSize(words=words, source=OWN_COUNT)
        name = paper.short_name(self.hub_id(language, model))
        row = paper.find("corpus_sizes", language=language, checkpoint=name)
        if not row:
            return CorpusSize(remark="no count is known")
        words = int(row["words"]) if row["words"] else None
        return CorpusSize(
            words=words, estimate=row["estimate"] == "yes", remark=row["remark"], source=row["source"]
        )


def training_fields(selection: Selection, caption: str) -> dict[str, Any]:
    fields = selection.labelled(selection.cells(), caption)
    for language in selection.languages():
        if any(selection.grid.evaluated_models(language, name) for name in MODEL_EVALUATIONS):
            fields["grid"].setdefault(language, {})
    fields["languages"] = selection.language_names(fields["grid"])
    pretrained = {language: selection.grid.pretrained_models(language) for language in fields["grid"]}
    names = {*fields["models"], *(name for names in pretrained.values() for name in names)}
    return {**fields, "pretrained": pretrained, "models": selection.models(names)}


def measurable(selection: Selection) -> list[str]:
    return [code for code in selection.languages() if selection.grid.catalog.languages[code].treebanks]


def treebank_names(selection: Selection, code: str) -> list[str]:
    """As UD calls them, or as the config does if they are not from UD."""
    catalog, names = selection.grid.catalog, []
    for dataset in catalog.languages[code].treebanks:
        folder = catalog.sources[catalog.datasets[dataset].source].folder or ""
        names.append(found[1] if (found := re.search(r"UD_\w+-(\w+)$", folder)) else dataset)
    return names


def other_treebanks(selection: Selection) -> dict[str, list[str]]:
    """By language, the study's treebanks where the paper measured on others."""
    own = {code: treebank_names(selection, code) for code in measurable(selection)}
    return {
        code: names
        for code, names in own.items()
        if (printed := paper.find("treebanks", language=code))
        and sorted(names) != sorted(printed["counted"].split(";"))
    }


def shown_tokenizers(selection: Selection) -> dict[str, list[str]]:
    return {code: _shown_in(selection, code) for code in measurable(selection)}


def _shown_in(selection: Selection, code: str) -> list[str]:
    """Those of the selected baselines and the study's own or, where no baseline is selected, all."""
    of_baselines = [selection.grid.model(code, name).tokenizer for name in selection.baselines(code)]
    if not of_baselines:
        return selection.grid.tokenizers(code)
    return list(dict.fromkeys(own_tokenizers(selection, code) + of_baselines))


def own_tokenizers(selection: Selection, code: str) -> list[str]:
    """The selected ones that no baseline stands for, and that the paper did not have."""
    grid, found = selection.grid, []
    baselines = [
        grid.model(code, name) for name in grid.offered_models(code) if name in selection.group("baseline")
    ]
    for name in grid.tokenizers(code) if selection.source != "published" else ():
        row = grid.tokenizer(code, name)
        covered = name.startswith(RELEASED) or any(
            name == model.tokenizer or (row.checkpoint and row.checkpoint == model.checkpoint)
            for model in baselines
        )
        papers = name in grid.catalog.languages[code].tokenizers and paper.find("treebanks", language=code)
        if not (covered or papers or (row.prune and not row.size)):
            found.append(name)
    return found

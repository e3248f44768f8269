"""What the verdict must know of the models that it compares."""

from typing import Any

from goodtok import paths
from goodtok.artifacts.causal import CausalSpec, causal_fields, rivals
from goodtok.artifacts.extra.differences import DifferencesSpec
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import Spec
from goodtok.config.base import Settings
from goodtok.config.schema import Vary
from goodtok.study.grid import Cell, Grid

BASELINES = "baselines"


class Twin(Settings):
    tokenizer: str
    # Its recipe, if it is pretrained here.
    pretraining: str | None = None
    # Whether `vary.vocabulary_size` reaches it.
    resizable: bool = False
    same_text: bool = False
    # The study's `budget` that it was trained under.
    budget: float = 1
    tuning: str | None = None
    # The settings that its tuning has the last word on.
    tuned: tuple[str, ...] = ()


class VerdictSpec(DifferencesSpec, CausalSpec):
    # Language, then model.
    twins: dict[str, dict[str, Twin]]
    # Where baselines are compared: by language, a pair of twins to select instead.
    offered: dict[str, list[str]]
    # As the config has them. A suggested line must keep these.
    kept_out: list[str]
    pretraining_seeds: list[int]
    vary: Vary = Vary()

    def keeping_vary(self, line: dict[str, Any] | None) -> dict[str, Any] | None:
        """A config has one line for `vary`, so a suggested one must hold the study's other variations."""
        return line | {"vary": self.vary.as_dict() | line["vary"]} if line and "vary" in line else line

    def twin(self, cell: Cell) -> Twin:
        return self.twins[cell.language][cell.model]

    def tokenizer_file(self, cell: Cell) -> str:
        folder = paths.TOKENIZER.format(language=cell.language, tokenizer=self.twin(cell).tokenizer)
        return f"{folder}/tokenizer_config.json"

    def encoder_record(self, cell: Cell) -> str:
        return f"{paths.ENCODER.format(**cell._asdict())}/provenance.json"

    def files(self) -> list[str]:
        pretrained = [cell for cell in self.cells() if self.twin(cell).pretraining]
        found = [
            *super().files(),
            *self.run_files("provenance.json"),
            *map(self.tokenizer_file, self.cells()),
            *map(self.encoder_record, pretrained),
            *(paths.OVERLAP.format(**cell._asdict()) for cell in pretrained),
            *self.bits_files(),
            *self.record_files(),
            *(model.pruned_from for _, model in self.causal_models() if model.pruned_from),
        ]
        return list(dict.fromkeys(found))

    def shows_something(self) -> bool:
        return bool(self.grid or self.causal)

    def caveats(self) -> list[str]:
        """Broken runs are named beside each finding."""
        return Spec.caveats(self)


def describe(selection: Selection) -> VerdictSpec:
    grid, cells = selection.grid, selection.grid.compared_cells()
    fields = selection.labelled(cells, "Which tokenizer is better, how surely, and with what caveats.")
    offered = {}
    if not grid.paired_cells():
        offered = {language: _first_pair(grid, language) for language in fields["grid"]}
        fields["models"] = {name: row.changed({"pair": BASELINES}) for name, row in fields["models"].items()}
    twins = {
        language: {model: _twin(grid, language, model) for model in models}
        for language, models in fields["grid"].items()
    }
    causal = causal_fields(grid)
    causal["causal"] = {code: models for code, models in causal["causal"].items() if rivals(models)}
    return VerdictSpec(
        **fields,
        **causal,
        twins=twins,
        offered=offered,
        vary=grid.config.vary,
        kept_out=grid.config.keep_out_of_corpus or [],
        pretraining_seeds=grid.config.vary.pretraining_seed,
    )


def _first_pair(grid: Grid, language: str) -> list[str]:
    pairs = {name: pair for name in grid.offered_models(language) if (pair := grid.catalog.models[name].pair)}
    return [name for name in pairs if pairs[name] == next(iter(pairs.values()))]


def _twin(grid: Grid, language: str, model: str) -> Twin:
    row, rows = grid.model(language, model), grid.catalog.models
    recipe = grid.recipe_of(language, model) if row.pretraining else None
    return Twin(
        tokenizer=row.tokenizer,
        pretraining=row.pretraining,
        resizable=bool(recipe and (row.architecture or recipe.new_embeddings) and row.group != "baseline"),
        same_text=bool(row.same_text_as),
        budget=row.budget / rows[row.variation_of or model].budget,
        tuning=row.tuning,
        tuned=tuple(grid.config.recipes.finetuning.tunings.get(row.tuning or "", ())),
    )

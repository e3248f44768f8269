"""What each name of the config stands for in a language, whatever is selected."""

from collections.abc import Mapping
from typing import Any, TypeVar

from goodtok.config.catalog import Checkpoint, Corpus, LanguageAdapter, Model, Tokenizer
from goodtok.config.datasets import Dataset
from goodtok.config.design import Design
from goodtok.config.recipes import Finetuning, Pretraining
from goodtok.config.schema import Config
from goodtok.errors import InputError, unknown
from goodtok.tasks import kind_of, task_of
from goodtok.training.objectives import MASKED, OBJECTIVES, Objective

Row = TypeVar("Row")
Named = TypeVar("Named", Model, Tokenizer)

# With a model's name, this names its released checkpoint and that checkpoint's tokenizer.
RELEASED = "released-"


def look_up(rows: Mapping[str, Row], name: str, kind: str, where: str) -> Row:
    if name not in rows:
        raise InputError(f"{where}: {unknown(kind, name, rows)}")
    return rows[name]


class Rows:
    def __init__(self, config: Config) -> None:
        self.config, self.catalog = config, config.catalog
        self._objectives = {name: own for own in OBJECTIVES.values() for name in _models_of(own, config)}

    def objective(self, model: str) -> Objective:
        return self._objectives.get(model, MASKED)

    def objective_served_by(self, tokenizer: str) -> Objective:
        if tokenizer not in self.catalog.tokenizers:
            for objective in OBJECTIVES.values():
                if objective.tokenizer_ending and tokenizer.endswith(objective.tokenizer_ending):
                    return objective
        return MASKED

    def model(self, language: str, name: str) -> Model:
        row = self.catalog.models[name]
        if language in row.released:
            own = dict.fromkeys(("checkpoint", "tokenizer"), RELEASED + name)
            row = row.model_copy(
                update=own | dict.fromkeys(("parent", "architecture", "pretraining", "same_text_as"))
            )
        return _with_ending(row, self.objective(name).tokenizer_ending, "tokenizer", "same_text_as")

    def lineage(self, language: str, model: str) -> dict[str, Model]:
        """The row itself, then its parent, and so on."""
        rows = {model: self.model(language, model)}
        while parent := rows[model].parent:
            if parent in rows:
                raise InputError(f"catalog.models.{model}.parent: {' -> '.join([*rows, parent])} is a circle")
            rows[parent], model = self.model(language, parent), parent
        return rows

    def tokenizer(self, language: str, name: str) -> Tokenizer:
        objective = self.objective_served_by(name)
        if ending := objective.tokenizer_ending:
            row = self.tokenizer(language, name.removesuffix(ending))
            if row.train and not self.catalog.languages[language].made_with:
                row = row.model_copy(update={"train": objective.tokenizer_form.with_defaults(row.train)})
            return _with_ending(row, ending, *row.bases)
        if model := self._released_model(name):
            return Tokenizer(label=model.label, checkpoint=name)
        row = self._row_for(language, name, "tokenizers", self.catalog.tokenizers)
        if row.otherwise and not self._has(language, "checkpoints", row.checkpoint):
            row = self.catalog.tokenizers[row.otherwise]
        if not row.resize:
            return row
        base = self.tokenizer(language, row.resize)
        if base.train:
            return Tokenizer(train=base.train.model_copy(update={"size": row.size}))
        if base.extend:
            return Tokenizer(extend=base.extend, size=row.size, for_sources=base.for_sources)
        kept: dict[str, Any] = {"keep_first": base.keep_first, "keep_for": base.keep_for}
        return Tokenizer(prune=base.prune or row.resize, size=row.size, **kept)

    def tokenizer_rows(self, language: str, name: str) -> list[Tokenizer]:
        """The row itself, then the one that it is made from or takes its size from, and so on."""
        rows = {name: self.tokenizer(language, name)}
        while rows[name].bases:
            ((key, base),) = rows[name].bases.items()
            if base in rows:
                raise InputError(f"catalog.tokenizers.{name}.{key}: {' -> '.join([*rows, base])} is a circle")
            rows[base], name = self.tokenizer(language, base), base
        return list(rows.values())

    def checkpoint(self, language: str, name: str) -> Checkpoint:
        if (model := self._released_model(name)) and language in model.released:
            return model.released[language]
        return self._row_for(language, name, "checkpoints", self.catalog.checkpoints)

    def checkpoint_key(self, language: str, name: str) -> str:
        """Where that checkpoint stands in the config."""
        if self._released_model(name):
            return f"catalog.models.{name.removeprefix(RELEASED)}.released.{language}"
        return f"catalog.checkpoints.{self.catalog.languages[language].checkpoints.get(name, name)}"

    def adapter(self, language: str, name: str) -> LanguageAdapter:
        return self._row_for(language, name, "adapters", self.catalog.adapters)

    def corpus(self, language: str) -> Corpus:
        name, where = self.catalog.languages[language].corpus, f"catalog.languages.{language}.corpus"
        if name is None:
            raise InputError(f"{where}: required, since a selected model or tokenizer learns from text")
        return look_up(self.catalog.corpora, name, "corpus", where)

    def design(self, language: str) -> Design:
        if not self.config.design:
            raise InputError(f"design: required, since a tokenizer of {language} is a finalist")
        return self.config.design

    def dataset(self, language: str, task: str) -> Dataset:
        row = self.catalog.datasets[self.catalog.languages[language].datasets[task]]
        return row.completed(task_of(task).reported_split, task_of(task).answers_questions)

    def pretraining(self, language: str, recipe: str) -> Pretraining:
        overrides = self.catalog.languages[language].recipes.pretraining.get(recipe, {})
        return self.config.recipes.pretraining[recipe].changed(
            overrides,
            f"catalog.languages.{language}.recipes.pretraining.{recipe}",
        )

    def recipe_of(self, language: str, model: str) -> Pretraining:
        row = self.catalog.models[model]
        recipe = self.pretraining(language, str(row.pretraining))
        recipe = recipe.changed(row.changes, f"catalog.models.{model}.changes").scaled(row.budget)
        return recipe.model_copy(update={"seed": recipe.seed + row.seed_offset})

    def stated_finetuning(self, language: str, task: str, tuning: str | None = None) -> Finetuning:
        """The default recipe, changed by the task, then by the language, then by a model's tuning."""
        recipes = self.config.recipes.finetuning
        own, names = self.catalog.languages[language].recipes.finetuning, (kind_of(task), task)
        layers = {
            **{f"recipes.finetuning.tasks.{name}": recipes.tasks.get(name) for name in names},
            **{f"catalog.languages.{language}.recipes.finetuning.{name}": own.get(name) for name in names},
            f"recipes.finetuning.tunings.{tuning}": recipes.tunings.get(tuning or ""),
        }
        recipe = recipes.default
        for where, overrides in layers.items():
            if overrides:
                recipe = recipe.changed(overrides, where)
        # Another task's settings would retrain this one for nothing.
        others = task_of(task).foreign_settings
        return Finetuning.parse({key: value for key, value in recipe.as_dict().items() if key not in others})

    def _has(self, language: str, section: str, name: str | None) -> bool:
        own, shared = getattr(self.catalog.languages[language], section), getattr(self.catalog, section)
        return name is None or name in own or name in shared or name.startswith(RELEASED)

    def _row_for(self, language: str, name: str, section: str, rows: Mapping[str, Row]) -> Row:
        """The row that a name stands for in a language."""
        name = getattr(self.catalog.languages[language], section).get(name, name)
        if name not in rows:
            raise InputError(
                f"catalog.languages.{language}.{section}: a selected model needs {name!r}. Say which row of"
                f" catalog.{section} that is, as in {{{name}: ROW}}, or leave the model out"
            )
        return rows[name]

    def _released_model(self, name: str) -> Model | None:
        return self.catalog.models.get(name.removeprefix(RELEASED)) if name.startswith(RELEASED) else None


def _models_of(objective: Objective, config: Config) -> set[str]:
    """Those with a recipe of this objective, and those without one that share weights with them."""
    rows = config.catalog.models
    recipes = {
        name for name, recipe in config.recipes.pretraining.items() if recipe.objective == objective.name
    }
    found = {name for name, row in rows.items() if row.pretraining in recipes}
    links = [{name, row.parent} for name, row in rows.items() if row.parent in rows]
    while new := {n for link in links if link & found for n in link - found if n and not rows[n].pretraining}:
        found |= new
    return found


def _with_ending(row: Named, ending: str, *keys: str) -> Named:
    """The row with that form of the tokenizer under each key."""
    if not ending:
        return row
    return row.model_copy(update={key: name + ending for key in keys if (name := getattr(row, key))})

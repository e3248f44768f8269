"""The grid of languages, models, tasks and seeds, and what each name means in a language."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from goodtok.config.catalog import Checkpoint, Corpus, LanguageAdapter, Model, Tokenizer
from goodtok.config.datasets import Dataset
from goodtok.config.recipes import ANSWER_CHARACTERS, Equal, Finetuning, Pretraining
from goodtok.config.schema import Config
from goodtok.corpus.cuts import CUT_BYTES, fitting_bytes
from goodtok.errors import InputError, unknown
from goodtok.study.protocol import Protocol
from goodtok.tasks import TASKS
from goodtok.training.objectives import OBJECTIVES, Objective

Row = TypeVar("Row")
Named = TypeVar("Named", Model, Tokenizer)

# With a model's name, this names its released checkpoint and that checkpoint's tokenizer.
RELEASED = "released-"
# After a tokenizer's name, this names the one that causal models get from the same row.
CAUSAL = ".causal"


class Cell(NamedTuple):
    language: str
    model: str
    task: str


def look_up(rows: Mapping[str, Row], name: str, kind: str, where: str) -> Row:
    if name not in rows:
        raise InputError(f"{where}: {unknown(kind, name, rows)}")
    return rows[name]


def causal_rows(config: Config) -> set[str]:
    """The models with a causal recipe, and those without a recipe that share weights with one of them."""
    rows, recipes = config.catalog.models, config.recipes.pretraining
    found = {
        name
        for name, row in rows.items()
        if row.pretraining in recipes and recipes[str(row.pretraining)].is_causal
    }
    links = [{name, row.parent} for name, row in rows.items() if row.parent in rows]
    while new := {n for link in links if link & found for n in link - found if n and not rows[n].pretraining}:
        found |= new
    return found


class Grid:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.catalog = config.catalog
        self.causal = causal_rows(config)
        self.protocol = Protocol(config)
        self._offered: dict[str, list[str]] = {}

    def objective(self, model: str) -> Objective:
        return OBJECTIVES["causal" if model in self.causal else "masked"]

    def objective_served_by(self, tokenizer: str) -> Objective:
        return OBJECTIVES["causal" if self.serves_causal(tokenizer) else "masked"]

    def evaluated_models(self, language: str, evaluation: str) -> list[str]:
        """The selected models that get this evaluation, and those that they start from."""
        used = {name for model in self.models(language) for name in self.lineage(language, model)}
        names = (name for name in self.catalog.models if name in used)
        return [name for name in names if evaluation in self.objective(name).evaluations]

    def text_views(self, language: str) -> list[str]:
        """Those of `Objective.text` that a selected model or tokenizer learns from."""
        needed = {"sentences": self.needs_sentences(language), "documents": self.causal_models(language)}
        return [view for view, is_needed in needed.items() if is_needed]

    def offered_models(self, language: str) -> list[str]:
        """In catalog order, which is the order of rows in the tables."""
        if language not in self._offered:
            listed = self.catalog.languages[language].models
            self._offered[language] = [
                name
                for name in self.catalog.models
                if (self._has_parts(language, name) if listed is None else name in listed)
            ]
        return self._offered[language]

    def _has_parts(self, language: str, model: str) -> bool:
        """A new language may have no monolingual checkpoint and no language adapter."""
        *_, root = self.lineage(language, model).values()
        adapter = self.catalog.models[model].language_adapter
        return self._has(language, "checkpoints", root.checkpoint) and self._has(
            language, "adapters", adapter
        )

    def _has(self, language: str, section: str, name: str | None) -> bool:
        own, shared = getattr(self.catalog.languages[language], section), getattr(self.catalog, section)
        return name is None or name in own or name in shared or name.startswith(RELEASED)

    def models(self, language: str) -> list[str]:
        return [name for name in self.offered_models(language) if name in self.config.models]

    def tasks(self, language: str, model: str) -> list[str]:
        allowed = [] if model in self.causal else self.catalog.models[model].tasks
        return [
            task
            for task in TASKS
            if task in self.config.tasks
            and task in self.catalog.languages[language].datasets
            and (allowed is None or task in allowed)
        ]

    def cells(self) -> list[Cell]:
        return [
            Cell(language, model, task)
            for language in self.config.languages
            for model in self.models(language)
            for task in self.tasks(language, model)
        ]

    def paired_cells(self) -> list[Cell]:
        """Those that have a twin in the selection."""
        return self._cells_with_rivals(lambda row: row.pair)

    def compared_cells(self) -> list[Cell]:
        """Those of the verdict: the twins or, in a selection without any, the baselines."""
        return self.paired_cells() or self._cells_with_rivals(lambda row: row.group == "baseline")

    def _cells_with_rivals(self, league: Callable[[Model], object]) -> list[Cell]:
        """Those that share their language, task and league with another. A model may be in no league."""
        leagues = {cell: league(self.catalog.models[cell.model]) for cell in self.cells()}
        members = Counter((cell.language, cell.task, own) for cell, own in leagues.items())
        return [cell for cell, own in leagues.items() if own and members[cell.language, cell.task, own] > 1]

    def kept_out(self, language: str) -> list[str]:
        """The tasks whose dev and test examples are taken out of the language's corpus."""
        datasets, named = self.catalog.languages[language].datasets, self.config.keep_out_of_corpus
        if named is not None:
            return [task for task in TASKS if task in named and task in datasets]
        if self.protocol.sentences(language) or not self.catalog.languages[language].corpus:
            return []
        # The user's own data counts even if unselected, so that a selection does not change the corpus.
        # Tasks that share a row have the same sentences, and the last of them asks least of its files.
        by_row = {datasets[task]: task for task in TASKS if task in datasets}
        selected = {datasets.get(task) for task in self.config.tasks}
        return [
            task
            for name, task in by_row.items()
            if self.catalog.datasets[name].train
            and (name in selected or not self.protocol.splits(language, task))
        ]

    def tokenizers(self, language: str) -> list[str]:
        return list(dict.fromkeys(self.model(language, name).tokenizer for name in self.models(language)))

    def model(self, language: str, name: str) -> Model:
        row = self.catalog.models[name]
        if language in row.released:
            own = dict.fromkeys(("checkpoint", "tokenizer"), RELEASED + name)
            row = row.model_copy(
                update=own | dict.fromkeys(("parent", "architecture", "pretraining", "same_text_as"))
            )
        return _for_causal(row, "tokenizer", "same_text_as") if name in self.causal else row

    def causal_models(self, language: str) -> list[str]:
        """Those that are scored in bits per byte: the selected ones, and those that they start from."""
        used = {name for model in self.models(language) for name in self.lineage(language, model)}
        return [name for name in self.catalog.models if name in used and name in self.causal]

    def equal_budget(self, language: str, model: str) -> tuple[Equal, str]:
        """What its pretraining gets as much of as that of another tokenizer, and that tokenizer."""
        row = self.model(language, model)
        if row.same_text_as:
            return "text", row.same_text_as
        if not (model in self.causal and row.pair and row.pretraining):
            return "steps", row.tokenizer
        twins = (self.model(language, name) for name in (*self.offered_models(language), model))
        first = next(twin for twin in twins if twin.pair == row.pair and twin.pretraining)
        return row.equal or "compute", first.tokenizer

    def scored_texts(self, language: str) -> list[str]:
        return list(dict.fromkeys([language, *self.catalog.languages[language].also_scored_on]))

    def cut_bytes(self, language: str) -> int:
        """Unselected models count too, so that a selection changes no score."""
        names = [*self.offered_models(language), *self.causal_models(language)]
        trained = (name for name in names if name in self.causal and self.catalog.models[name].pretraining)
        fitting = (fitting_bytes(self.recipe_of(language, name).phases[-1].length) for name in trained)
        return self.catalog.languages[language].cut_bytes or min(fitting, default=CUT_BYTES)

    def lineage(self, language: str, model: str) -> dict[str, Model]:
        """The row itself, then its parent, and so on."""
        rows = {model: self.model(language, model)}
        while parent := rows[model].parent:
            if parent in rows:
                raise InputError(f"catalog.models.{model}.parent: {' -> '.join([*rows, parent])} is a circle")
            rows[parent], model = self.model(language, parent), parent
        return rows

    def pretrained_models(self, language: str) -> list[str]:
        """The rows that the selection trains, parents included."""
        lineages = (self.lineage(language, model) for model in self.models(language))
        return list({name: row for rows in lineages for name, row in rows.items() if row.pretraining})

    def tokenizer_rows(self, language: str, name: str) -> list[Tokenizer]:
        """The row itself, then the one that it is made from or takes its size from, and so on."""
        rows = {name: self.tokenizer(language, name)}
        while rows[name].bases:
            ((key, base),) = rows[name].bases.items()
            if base in rows:
                raise InputError(f"catalog.tokenizers.{name}.{key}: {' -> '.join([*rows, base])} is a circle")
            rows[base], name = self.tokenizer(language, base), base
        return list(rows.values())

    def needs_corpus(self, language: str) -> bool:
        return self.needs_sentences(language) or bool(self.causal_models(language))

    def needs_sentences(self, language: str) -> bool:
        masked = [name for name in self.tokenizers(language) if not self.serves_causal(name)]
        learnt = any(self.tokenizer(language, name).checkpoint is None for name in masked)
        return learnt or bool(set(self.pretrained_models(language)) - self.causal)

    def serves_causal(self, tokenizer: str) -> bool:
        return tokenizer.endswith(CAUSAL) and tokenizer not in self.catalog.tokenizers

    def has_reference_vocabulary(self, language: str) -> bool:
        """Table 5 compares with it even if that model is not selected, provided that it is a download."""
        name = self.config.analysis.reference
        if name not in self.offered_models(language):
            return False
        return name in self.config.models or bool(
            self.tokenizer(language, self.model(language, name).tokenizer).checkpoint
        )

    def checkpoint(self, language: str, name: str) -> Checkpoint:
        if (model := self._released_model(name)) and language in model.released:
            return model.released[language]
        return self._row_for(language, name, "checkpoints", self.catalog.checkpoints)

    def checkpoint_key(self, language: str, name: str) -> str:
        """Where that checkpoint stands in the config."""
        if self._released_model(name):
            return f"catalog.models.{name.removeprefix(RELEASED)}.released.{language}"
        return f"catalog.checkpoints.{self.catalog.languages[language].checkpoints.get(name, name)}"

    def tokenizer(self, language: str, name: str) -> Tokenizer:
        if self.serves_causal(name):
            row = self.tokenizer(language, name.removesuffix(CAUSAL))
            if row.train and not self.catalog.languages[language].made_with:
                row = row.model_copy(update={"train": row.train.for_causal()})
            return _for_causal(row, *row.bases)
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
            return Tokenizer(extend=base.extend, size=row.size)
        return Tokenizer(prune=base.prune or row.resize, keep_first=base.keep_first, size=row.size)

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

    def adapter(self, language: str, name: str) -> LanguageAdapter:
        return self._row_for(language, name, "adapters", self.catalog.adapters)

    def corpus(self, language: str) -> Corpus:
        name, where = self.catalog.languages[language].corpus, f"catalog.languages.{language}.corpus"
        if name is None:
            raise InputError(f"{where}: required, since a selected model or tokenizer learns from text")
        return look_up(self.catalog.corpora, name, "corpus", where)

    def dataset(self, language: str, task: str) -> Dataset:
        row = self.catalog.datasets[self.catalog.languages[language].datasets[task]]
        return row.completed(TASKS[task].reported_split, TASKS[task].answers_questions)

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

    def finetuning(self, cell: Cell) -> Finetuning:
        """Outside the paper's study, answers are limited in characters, unless the user has set a limit."""
        language, model, task = cell
        recipe = self.stated_finetuning(language, task, self.catalog.models[model].tuning)
        is_open = TASKS[task].answers_questions and task in self.catalog.languages[language].datasets
        if not is_open or {"answer_length", "answer_characters"} & recipe.as_dict().keys():
            return recipe
        if self.protocol.answers(language, task, self.stated_finetuning(language, task)):
            return recipe
        return recipe.changed({"answer_characters": ANSWER_CHARACTERS})

    def stated_finetuning(self, language: str, task: str, tuning: str | None = None) -> Finetuning:
        """The default recipe, changed by the task, then by the language, then by a model's tuning."""
        recipes = self.config.recipes.finetuning
        layers = {
            f"recipes.finetuning.tasks.{task}": recipes.tasks.get(task),
            f"catalog.languages.{language}.recipes.finetuning.{task}": (
                self.catalog.languages[language].recipes.finetuning.get(task)
            ),
            f"recipes.finetuning.tunings.{tuning}": recipes.tunings.get(tuning or ""),
        }
        recipe = recipes.default
        for where, overrides in layers.items():
            if overrides:
                recipe = recipe.changed(overrides, where)
        # Another task's settings would retrain this one for nothing.
        others = TASKS[task].foreign_settings
        return Finetuning.parse({key: value for key, value in recipe.as_dict().items() if key not in others})


def _for_causal(row: Named, *keys: str) -> Named:
    """The row with the causal form of the tokenizer under each key."""
    return row.model_copy(update={key: name + CAUSAL for key in keys if (name := getattr(row, key))})

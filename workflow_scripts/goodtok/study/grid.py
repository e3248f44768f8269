"""The grid of languages, models, tasks and seeds that a study selects."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from goodtok.config.catalog import Model, Tokenizer
from goodtok.config.recipes import ANSWER_CHARACTERS, Equal, Finetuning
from goodtok.config.schema import Config
from goodtok.corpus.cuts import CUT_BYTES, fitting_bytes
from goodtok.evaluations import EVALUATIONS
from goodtok.study.protocol import Protocol
from goodtok.study.rows import Rows
from goodtok.tasks import covered, in_table_order, task_of
from goodtok.training.objectives import OBJECTIVES


class Cell(NamedTuple):
    language: str
    model: str
    task: str


class Grid(Rows):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.protocol = Protocol(config)
        self.offered_models = cache(self._offered_models)

    def gets(self, model: str, evaluation: str) -> bool:
        return EVALUATIONS[evaluation].applies_to(self.objective(model))

    def evaluated_models(self, language: str, evaluation: str) -> list[str]:
        """The selected models that get this evaluation, and those that they start from."""
        used = {name for model in self.models(language) for name in self.lineage(language, model)}
        return [name for name in self.catalog.models if name in used and self.gets(name, evaluation)]

    def generating_models(self, language: str) -> list[str]:
        """Those of an adaptation, whose speed and answers its verdict shows."""
        return self.evaluated_models(language, "bits") if self.config.adaptation else []

    def text_views(self, language: str) -> list[str]:
        """Those of `Objective.text` that a selected model or tokenizer learns from."""
        models = [*self.pretrained_models(language), *self.evaluated_models(language, "bits")]
        learnt = [name for name in self.tokenizers(language) if not self.tokenizer(language, name).checkpoint]
        readers = [*map(self.objective, models), *map(self.objective_served_by, learnt)]
        return list(dict.fromkeys(one.text for one in OBJECTIVES.values() if one in readers))

    def _offered_models(self, language: str) -> list[str]:
        """In catalog order, which is the order of rows in the tables."""
        listed = self.catalog.languages[language].models
        if listed is None:
            return [name for name in self.catalog.models if self._has_parts(language, name)]
        return [name for name in self.catalog.models if name in listed]

    def _has_parts(self, language: str, model: str) -> bool:
        """A new language may have no monolingual checkpoint and no language adapter."""
        *_, root = self.lineage(language, model).values()
        adapter = self.catalog.models[model].language_adapter
        has_checkpoint = self._has(language, "checkpoints", root.checkpoint)
        return has_checkpoint and self._has(language, "adapters", adapter)

    def models(self, language: str) -> list[str]:
        return [name for name in self._selected(language) if not self._is_counted(name)]

    def counted_models(self, language: str) -> list[str]:
        """The selected twins that are only counted. Their smaller twins are left out altogether."""
        counted = filter(self._is_counted, self._selected(language))
        return [name for name in counted if not self.catalog.models[name].smaller_twin_of]

    def _selected(self, language: str) -> list[str]:
        return [name for name in self.offered_models(language) if name in self.config.models]

    def _is_counted(self, model: str) -> bool:
        origin = self.catalog.models[model].variation_of or model
        return (self.catalog.models[origin].smaller_twin_of or origin) in self.config.counted_only

    def tasks(self, language: str, model: str) -> list[str]:
        allowed = self.catalog.models[model].tasks if self.gets(model, "task") else []
        selected = covered(self.catalog.languages[language].datasets, self.config.tasks)
        return selected if allowed is None else covered(selected, allowed)

    def cells(self) -> list[Cell]:
        return [
            Cell(language, model, task)
            for language in self.config.languages
            for model in self.models(language)
            for task in self.tasks(language, model)
        ]

    def paired_cells(self) -> list[Cell]:
        """Those that share their `pair` with another in the selection."""
        return self._cells_sharing(lambda row: row.pair)

    def compared_cells(self) -> list[Cell]:
        """Those of the verdict: the paired ones or, in a selection without any, the baselines."""
        return self.paired_cells() or self._cells_sharing(lambda row: row.group == "baseline")

    def _cells_sharing(self, key: Callable[[Model], object]) -> list[Cell]:
        """Those that share their language, task and key with another. A model may have no key."""
        keys = {cell: key(self.catalog.models[cell.model]) for cell in self.cells()}
        members = Counter((cell.language, cell.task, own) for cell, own in keys.items())
        return [cell for cell, own in keys.items() if own and members[cell.language, cell.task, own] > 1]

    def kept_out(self, language: str) -> list[str]:
        """The tasks whose dev and test examples are taken out of the language's corpus."""
        datasets, named = self.catalog.languages[language].datasets, self.config.keep_out_of_corpus
        if named is not None:
            return covered(datasets, named)
        if self.protocol.sentences(language) or not self.catalog.languages[language].corpus:
            return []
        # The user's own data counts even if unselected, so that a selection does not change the corpus.
        # Tasks that share a row have the same sentences, and the last of them asks least of its files.
        by_row = {datasets[task]: task for task in in_table_order(datasets)}
        selected = {datasets[task] for task in covered(datasets, self.config.tasks)}
        return [
            task
            for name, task in by_row.items()
            if self.catalog.datasets[name].train
            and (name in selected or not self.protocol.splits(language, task))
        ]

    def kept_for(self, language: str, tokenizer: Tokenizer) -> list[str]:
        """Those of its `keep_for` that the language has."""
        return covered(self.catalog.languages[language].datasets, tokenizer.keep_for)

    def sentence_sample(self, language: str) -> int | None:
        """The bytes of the corpus that masked models get. The paper's, and those of release 0.1, had all."""
        has_all = self.protocol.sentences(language) or self.catalog.languages[language].made_with
        return None if has_all else self.corpus(language).sample_bytes

    def untrained_twin(self, language: str, model: str) -> str | None:
        """The selected row that differs from it only in having no pretraining."""
        own = self.model(language, model)
        rows = ((name, self.model(language, name)) for name in self.models(language))
        same = attrgetter("architecture", "tokenizer", "tuning")
        return next((name for name, row in rows if row.is_untrained and same(row) == same(own)), None)

    def tokenizers(self, language: str) -> list[str]:
        return list(dict.fromkeys(self.model(language, name).tokenizer for name in self.models(language)))

    def equal_budget(self, language: str, model: str) -> tuple[Equal, str]:
        """What its pretraining gets as much of as that of another tokenizer, and that tokenizer."""
        row, default = self.model(language, model), self.objective(model).default_equal
        if self.reads_bytes(language, model) and row.equal in (None, "text"):
            return "text", row.tokenizer
        if row.same_text_as:
            return "text", row.same_text_as
        if default == "steps" or not (row.pair and row.pretraining):
            return "steps", row.tokenizer
        others = (self.model(language, name) for name in (*self.offered_models(language), model))
        first = next(other for other in others if other.pair == row.pair and other.pretraining)
        return row.equal or default, first.tokenizer

    def reads_bytes(self, language: str, model: str) -> bool:
        """Whether its recipe's lengths are in bytes."""
        is_trained = self.model(language, model).pretraining
        return bool(is_trained) and self.recipe_of(language, model).length_in == "bytes"

    def is_for_target(self, language: str, model: str) -> bool:
        """Whether it stands in for the config's `target`. With `equal` set, a model is judged as it is."""
        row = self.model(language, model)
        is_twin = row.architecture and (row.pair or row.smaller_twin_of)
        is_free = not (self.config.vary.equal or row.equal or row.same_text_as)
        return bool(
            is_twin
            and is_free
            and self.reads_bytes(language, model)
            and self.recipe_of(language, model).branches
        )

    def unpruned(self, language: str, tokenizer: str) -> str | None:
        """If it is pruned to all that the text needs: the whole one."""
        row = self.tokenizer(language, tokenizer)
        return None if row.size else row.prune

    def scored_texts(self, language: str) -> list[str]:
        return list(dict.fromkeys([language, *self.catalog.languages[language].also_scored_on]))

    def cut_bytes(self, language: str) -> int:
        """Unselected models count too, so that a selection changes no score."""
        names = [*self.offered_models(language), *self.evaluated_models(language, "bits")]
        trained = (
            name for name in names if self.gets(name, "bits") and self.catalog.models[name].pretraining
        )
        recipes = (self.recipe_of(language, name) for name in trained)
        fitting = (fitting_bytes(one.phases[-1].length, one.length_in == "bytes") for one in recipes)
        return self.catalog.languages[language].cut_bytes or min(fitting, default=CUT_BYTES)

    def pretrained_models(self, language: str) -> list[str]:
        """The rows that the selection trains, parents included."""
        lineages = (self.lineage(language, model) for model in self.models(language))
        return list({name: row for rows in lineages for name, row in rows.items() if row.pretraining})

    def has_reference_vocabulary(self, language: str) -> bool:
        """Table 5 compares with it even if that model is not selected, provided that it is a download."""
        name = self.config.analysis.reference
        if name not in self.offered_models(language):
            return False
        return name in self.config.models or bool(
            self.tokenizer(language, self.model(language, name).tokenizer).checkpoint
        )

    def finetuning(self, cell: Cell) -> Finetuning:
        """Outside the paper's study, answers are limited in characters, unless the user has set a limit."""
        language, model, task = cell
        recipe = self.stated_finetuning(language, task, self.catalog.models[model].tuning)
        is_open = task_of(task).answers_questions and task in self.catalog.languages[language].datasets
        if not is_open or {"answer_length", "answer_characters"} & recipe.as_dict().keys():
            return recipe
        if self.protocol.answers(language, task, self.stated_finetuning(language, task)):
            return recipe
        return recipe.changed({"answer_characters": ANSWER_CHARACTERS})

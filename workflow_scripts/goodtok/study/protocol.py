"""Which parts of a study are the paper's own, and so keep its known flaws. All others are corrected.

paper/protocol.csv holds digests of the paper's rows: people edit config.yaml, so that cannot be the standard.
"""

from functools import cache

from goodtok import paper
from goodtok.config.base import INCIDENTAL, Settings, essential
from goodtok.config.recipes import Finetuning
from goodtok.config.schema import Config
from goodtok.files import json_digest
from goodtok.training.objectives import OBJECTIVES

# What it is, the language that has it, and its digest.
Part = tuple[str, str, str]


class Protocol:
    def __init__(self, config: Config) -> None:
        self.config, self.catalog = config, config.catalog
        self.sentences = cache(self._sentences)

    def stated(self, language: str) -> bool | None:
        """What the language's row says of all its parts. Release 0.1 did everything as the paper did."""
        row = self.catalog.languages[language]
        return True if row.made_with and row.as_in_paper is None else row.as_in_paper

    def _sentences(self, language: str) -> bool:
        """The corpus of masked models, and what their tokenizers learn from.

        All models of a language share it, so one with the paper's recipe decides for the others.
        """
        if (stated := self.stated(language)) is not None:
            return stated
        recipes = self.pretraining_parts(language)
        return _is_papers(self.corpus_part(language)) and (not recipes or any(map(_is_papers, recipes)))

    def splits(self, language: str, task: str) -> bool:
        stated = self.stated(language)
        return _is_papers(self.dataset_part(language, task)) if stated is None else stated

    def answers(self, language: str, task: str, recipe: Finetuning) -> bool:
        """Whether answers are limited in pieces. `recipe` is the one that the language's models share."""
        if (stated := self.stated(language)) is not None:
            return stated
        return self.splits(language, task) and _is_papers(finetuning_part(language, recipe))

    def word_forms(self, language: str) -> bool:
        """Whether only a part of a form with spaces is measured. No training rests on this."""
        stated = self.catalog.languages[language].as_in_paper
        return all(map(_is_papers, self.treebank_parts(language))) if stated is None else stated

    def corpus_part(self, language: str) -> Part:
        row = self.catalog.corpora.get(self.catalog.languages[language].corpus or "")
        return _part("corpus", language, row, ignored=("sample_bytes", "documents"))

    def dataset_part(self, language: str, task: str) -> Part:
        row = self.catalog.datasets[self.catalog.languages[language].datasets[task]]
        return _part("dataset", language, row)

    def treebank_parts(self, language: str) -> list[Part]:
        names = self.catalog.languages[language].treebanks
        return [_part("dataset", language, self.catalog.datasets[name]) for name in names]

    def pretraining_parts(self, language: str) -> list[Part]:
        """Of the selected models that are pretrained here on sentences. A budget only shortens a recipe."""
        own, recipes, parts = self.catalog.languages[language], self.config.recipes, []
        for name in self.config.models:
            row = self.catalog.models[name]
            origin = self.catalog.models[row.variation_of or name]
            is_offered = own.models is None or name in own.models
            recipe = recipes.pretraining.get(row.pretraining or "")
            is_trained = is_offered and language not in row.released
            if recipe and is_trained and OBJECTIVES[recipe.objective].text == "sentences":
                changes = own.recipes.pretraining.get(str(row.pretraining), {}) | origin.changes
                rows = recipe.changed(changes), recipes.architectures.get(row.architecture or "")
                parts.append(_part("pretraining", language, *rows, ignored=("evaluate_every", "seed")))
        return parts


def finetuning_part(language: str, recipe: Finetuning) -> Part:
    return _part("finetuning", language, recipe)


def _part(kind: str, language: str, *rows: Settings | None, ignored: tuple[str, ...] = ()) -> Part:
    return kind, language, json_digest([row and essential(row, *INCIDENTAL, *ignored) for row in rows])[:12]


def _is_papers(part: Part) -> bool:
    return part in papers_digests("protocol")


@cache
def papers_digests(table: str) -> set[tuple[str, ...]]:
    return {tuple(row.values()) for row in paper.rows(table)}

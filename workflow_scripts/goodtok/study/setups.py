"""Digests of all that the config says about a training job.

A finished job records its own, which tells whether an edit has outdated it. paper/setups.csv holds the
paper's: people edit config.yaml, so that file cannot be the standard.
"""

from pathlib import Path
from typing import Any

from goodtok import paper
from goodtok.config.base import INCIDENTAL, essential
from goodtok.config.catalog import Tokenizer, TokenizerTraining
from goodtok.files import json_digest
from goodtok.screening.special import special_tokens
from goodtok.study.grid import Cell, Grid
from goodtok.study.protocol import papers_digests
from goodtok.tasks import task_of

# The digests of the paper and of release 0.1 stand for steps with the paper's flaws. This marks the others.
CORRECTED = "corrected protocol"


def of_run(grid: Grid, cell: Cell, ignored: tuple[str, ...] = ()) -> dict[str, str]:
    scorer = grid.catalog.languages[cell.language].qa_scorer if task_of(cell.task).answers_questions else None
    data = [essential(grid.dataset(cell.language, cell.task), *ignored), scorer]
    return {
        "task data": _digest(data if grid.protocol.splits(cell.language, cell.task) else [*data, CORRECTED]),
        "fine-tuning recipe": _digest(essential(grid.finetuning(cell), *ignored)),
        **of_encoder(grid, cell.language, cell.model, ignored),
        "language adapter": _digest(_adapter(grid, cell.language, cell.model)),
    }


def of_encoder(grid: Grid, language: str, model: str, ignored: tuple[str, ...] = ()) -> dict[str, str]:
    def checkpoint(name: str) -> object:
        row = grid.checkpoint(language, name)
        # Not the whole path, which changes when a study is moved.
        return essential(row, "local", *ignored), Path(row.local or "").name

    found: list[object] = []
    for name, row in grid.lineage(language, model).items():
        tokenizers = grid.tokenizer_rows(language, row.tokenizer)
        found += [checkpoint(t.checkpoint) if t.checkpoint else of_tokenizer(t) for t in tokenizers]
        if tokenizers[-1].finalist:
            design = grid.design(language)
            found += [
                essential(design, "chat_template", "rivals"),
                special_tokens(design),
                grid.config.target,
            ]
        if row.checkpoint:
            found.append(checkpoint(row.checkpoint))
        if row.architecture:
            found.append(grid.config.recipes.architectures[row.architecture].as_dict())
        if row.pretraining:
            found.append(essential(grid.recipe_of(language, name), "evaluate_every", *ignored))
        equal, reference = grid.equal_budget(language, name)
        if equal != "steps" and reference != row.tokenizer:
            found += [reference] if equal == "text" else [equal, reference]
        if row.pretraining or not tokenizers[0].checkpoint:
            corpus = grid.corpus(language)
            named = corpus.model_copy(update={"dump": Path(corpus.dump).name})
            reads_sentences = grid.objective(name).text == "sentences"
            unread = ["documents"] if reads_sentences else []
            unread += ["sample_bytes"] if reads_sentences and not grid.sentence_sample(language) else []
            found.append(essential(named, "extraction", *unread, *ignored))
            # The paper's digests, and those of finished models, stand for WikiExtractor's text.
            found += [] if corpus.text or corpus.extraction == "wikiextractor" else ["corrected"]
            is_older = bool(grid.catalog.languages[language].made_with)
            has_flaws = grid.protocol.sentences(language) if reads_sentences else is_older
            found += [] if has_flaws else [CORRECTED]
            # Release 0.1 counted these for documents too, although those keep everything.
            tasks = grid.kept_out(language) if is_older or reads_sentences else []
            tasks += (task for one in tokenizers for task in grid.kept_for(language, one))
            found += [essential(grid.dataset(language, task), *ignored) for task in tasks]
    return {"model": _digest(found)}


def of_tokenizer(row: Tokenizer) -> dict[str, Any]:
    return essential(row, "prune") | ({"train": of_training(row.train)} if row.train else {})


def of_training(training: TokenizerTraining) -> dict[str, Any]:
    """The digests of finished models that do not name their pattern stand for GPT-2's."""
    return essential(training, "cut_at_marks") | ({"cut_at_marks": False} if training.keeps_marks else {})


def departures(grid: Grid, cell: Cell) -> list[str]:
    """The parts that are not the paper's."""
    return [part for part, *rest in comparable(grid, cell) if (part, *rest) not in papers_digests("setups")]


def comparable(grid: Grid, cell: Cell) -> list[tuple[str, str, str]]:
    """Rows of paper/setups.csv: each part, whose it is, and its digest."""
    language, model, task = cell
    owners = {
        "task data": task,
        "fine-tuning recipe": f"{task}/{grid.catalog.models[model].tuning or 'full'}",
    }
    digests = of_run(grid, cell, INCIDENTAL).items()
    return [(part, f"{language}/{owners.get(part, model)}", digest) for part, digest in digests]


def learns_from_another_dump(grid: Grid, language: str, model: str) -> bool:
    if not any(row.pretraining for row in grid.lineage(language, model).values()):
        return False
    return paper.DUMP not in Path(grid.corpus(language).file or grid.corpus(language).dump).name


def _adapter(grid: Grid, language: str, model: str) -> str | None:
    name = grid.catalog.models[model].language_adapter
    return grid.adapter(language, name).file if name else None


def _digest(settings: object) -> str:
    return json_digest(settings)[:12]

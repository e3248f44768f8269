"""How large a study's models and data are: read where the files are at hand, and guessed elsewhere."""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from goodtok import paper, paths
from goodtok.config.recipes import Architecture, Finetuning
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.study.grid import Cell, Grid
from goodtok.study.layout import Layout
from goodtok.tasks import task_of
from goodtok.tasks.convert import as_examples
from goodtok.tasks.dataset import split_rows
from goodtok.tasks.records import Example, Question, Sentence
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.autotune.workload import Workload
from goodtok.training.operations import BERT_BASE

SAMPLE = 200
# Reading all of the paper's datasets and vocabularies takes a minute.
QUICKLY_READ_BYTES = 200_000
# Guesses.
EXAMPLES = {"train": 10_000, "dev": 1_000, "test": 1_000}
ENTRIES, PRUNED_ENTRIES = 32_000, 72_000
# Heaps' law: a text has this many distinct words, times the root of its length.
HEAPS_FACTOR = 40
WIKIPEDIA_WORDS, GROWTH_SINCE_PAPER, WORDS_PER_DUMP_BYTE = 200e6, 2, 0.17
BYTES_PER_TOKEN, STORED_BYTES_PER_TOKEN = 4, 10


class Data(NamedTuple):
    """A dataset as one model sees it. An item is an example or, in qa, a window of one."""

    examples: dict[str, int]
    items_per_example: float
    tokens_per_item: float
    bytes_per_example: float
    is_read: bool


class Sizes:
    def __init__(self, grid: Grid, is_quick: bool = False) -> None:
        self.grid, self.layout, self.is_quick = grid, Layout(grid), is_quick
        for name in ("data", "_sample", "_tokenizer"):
            setattr(self, name, cache(getattr(self, name)))

    def in_mirror(self, path: str) -> Path | None:
        mirror = self.grid.config.mirror
        place = Path(mirror or "", path.removeprefix("resources/"))
        return place if mirror and place.exists() else None

    def place(self, path: str) -> Path:
        return Path(path) if Path(path).exists() else self.in_mirror(path) or Path(path)

    def _may_read(self, files: Iterable[Path]) -> bool:
        return not self.is_quick or (
            all(map(Path.is_file, files := list(files)))
            and sum(file.stat().st_size for file in files) <= QUICKLY_READ_BYTES
        )

    def words(self, language: str) -> float:
        places = map(self.place, self.layout.corpus_files(self.grid.corpus(language)))
        if size := sum(place.stat().st_size for place in places if place.is_file()):
            return size * WORDS_PER_DUMP_BYTE
        printed = paper.find("corpus_sizes", language=language, checkpoint="bert-base-multilingual-cased")
        return int(printed["words"]) * GROWTH_SINCE_PAPER if printed else WIKIPEDIA_WORDS

    def shape(self, language: str, model: str) -> Architecture:
        *_, root = self.grid.lineage(language, model).values()
        shape_of = self.grid.objective(model).shape
        if root.architecture:
            return shape_of(self.grid.config.recipes.architectures[root.architecture])
        checkpoint = self.grid.checkpoint(language, str(root.checkpoint))
        start = self.place(self.layout.checkpoint(checkpoint, "weights"))
        return shape_of(start) if (start / "config.json").exists() else BERT_BASE

    def is_autotuned(self, language: str, model: str) -> bool:
        """As far as the config tells. The speed-ups are written for BERT's layers."""
        return self.grid.objective(model).is_autotuned and not self.shape(language, model).is_modernbert

    def entries(self, language: str, model: str) -> int:
        return self.tokenizer_entries(language, self.grid.model(language, model).tokenizer)

    def tokenizer_entries(self, language: str, name: str) -> int:
        row, tokenizer = self.grid.tokenizer(language, name), self._tokenizer(language, name)
        found = len(tokenizer) if tokenizer else ENTRIES
        if tokenizer and Path(paths.TOKENIZER.format(language=language, tokenizer=name)).exists():
            return found
        if row.extend:
            return row.size or self.tokenizer_entries(language, row.extend) + (row.add or 0)
        if row.prune:
            distinct = round(HEAPS_FACTOR * math.sqrt(self.words(language)))
            return row.size or min(PRUNED_ENTRIES, distinct, found if tokenizer else PRUNED_ENTRIES)
        return row.train.size if row.train else found

    def pretraining(self, language: str, model: str) -> Workload:
        recipe, gpus = self.grid.recipe_of(language, model), self.grid.config.compute.pretraining_gpus
        return Workload.of_pretraining(
            recipe, self.shape(language, model), self.entries(language, model), gpus
        )

    def finetuning(self, cell: Cell) -> Workload:
        shape = self.shape(cell.language, cell.model)
        return Workload.of_finetuning(self.grid.finetuning(cell), shape, task_of(cell.task).typical_tokens)

    def steps(self, cell: Cell) -> int:
        """Of all epochs."""
        data, recipe = self.data(cell), self.grid.finetuning(cell)
        return recipe.epochs * math.ceil(data.examples["train"] * data.items_per_example / recipe.batch)

    def data(self, cell: Cell) -> Data:
        counts, sample = self._sample(cell.language, cell.task)
        recipe = self.grid.finetuning(cell)
        if not sample:
            tokens = task_of(cell.task).typical_tokens
            return Data(counts, 1, min(recipe.length, tokens), tokens * STORED_BYTES_PER_TOKEN, False)
        tokenizer = self._tokenizer(cell.language, self.grid.model(cell.language, cell.model).tokenizer)
        lengths = [length for example in sample for length in item_lengths(example, tokenizer, recipe)]
        size = fmean(len(example.model_dump_json().encode()) for example in sample)
        return Data(counts, len(lengths) / len(sample), fmean(lengths), size, True)

    def _sample(self, language: str, task: str) -> tuple[dict[str, int], list[Example]]:
        """The size of each split, and some training examples."""
        row, kind = self.grid.dataset(language, task), task_of(task)
        folder, sample = Path(paths.DATASET.format(language=language, task=task)), []
        counts = {
            split: row.expected.get(split) or guess
            for split, guess in EXAMPLES.items()
            if split != "test" or split in row.parts or row.split
        }
        # A fault in the data is for the job that converts it to report.
        with suppress(InputError, OSError):
            source = self.layout.source(row.source)
            files = self.layout.dataset_files(self.grid.catalog.languages[language].datasets[task])
            if all(self.place(file).exists() for file in files) and self._may_read(map(self.place, files)):
                is_fetched = all(Path(file).exists() for file in files)
                found = Path(source) if is_fetched else self.in_mirror(source) or Path(source)
                rows = split_rows(kind, row, found, Counter(), self.grid.protocol.splits(language, task))
                counts = {split: len(own) for split, own in rows.items()}
                sample = as_examples(kind, rows["train"][:: math.ceil(counts["train"] / SAMPLE) or 1], source)
            elif (folder / "train.jsonl").exists():
                splits = read_json(folder / "report.json")["splits"]
                counts = {split: own["written"] for split, own in splits.items()}
                stride = 1 if self.is_quick else math.ceil(counts["train"] / SAMPLE) or 1
                with (folder / "train.jsonl").open("rb") as file:
                    lines = islice(file, 0, SAMPLE * stride, stride)
                    sample = list(map(kind.record.model_validate_json, lines))
        return {split: min(count, row.sample.get(split) or count) for split, count in counts.items()}, sample

    def _tokenizer(self, language: str, name: str) -> Tokenizer | None:
        """Before it is made, the checkpoint's that it comes from."""
        places = [Path(paths.TOKENIZER.format(language=language, tokenizer=name))]
        if origin := self.grid.tokenizer_rows(language, name)[-1].checkpoint:
            places.append(
                self.place(self.layout.checkpoint(self.grid.checkpoint(language, origin), "tokenizer"))
            )
        for place in filter(Path.exists, places):
            names = paths.tokenizer_files([file.name for file in place.glob("*")])
            if not self._may_read([place / name for name in names] or [place]):
                break
            with suppress(InputError):
                return load_tokenizer(place)
        return None


def item_lengths(example: Example, tokenizer: Tokenizer | None, recipe: Finetuning) -> list[int]:
    """The tokens of each place that an example takes in a batch."""
    if tokenizer:
        lengths = list(map(len, tokenizer.encode(example.content)))
    else:
        lengths = [math.ceil(len(text.encode()) / BYTES_PER_TOKEN) for text in example.content]
    if not isinstance(example, Question):
        return [sum(lengths) + 2 if isinstance(example, Sentence) else min(sum(lengths) + 2, recipe.length)]
    asked, context = min(lengths[0], recipe.question_length, recipe.length // 2) + 3, lengths[1]
    room = recipe.length - asked
    step = min(recipe.stride, room)
    return [asked + min(room, context - start) for start in range(0, max(context - room, 0) + step, step)]

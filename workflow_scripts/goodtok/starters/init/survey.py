"""What `init` must know of the text, the treebank and the tokenizers, before it chooses a size."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from goodtok.config.base import ID_PATTERN
from goodtok.config.catalog import TokenizerTraining
from goodtok.config.datasets import Dataset
from goodtok.errors import InputError
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.sources.named import tokenizer_path
from goodtok.starters.twins import HEAPS_EXPONENT, checkpoint_row, distinct_labels, quiet_up_to, sample_of
from goodtok.study.entries import files_by_split
from goodtok.tasks import TASKS, Task
from goodtok.tasks.convert import as_examples
from goodtok.tasks.dataset import split_rows
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.families import train_tokenizer
from goodtok.tokenizer.fit import warn_of_losses
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.prune import needed_entries

log = logging.getLogger(__name__)

MIN_BYTES, MIN_SENTENCES = 5000, 50
SURVEYED_BYTES = 3_000_000
OWN_LABEL, MBERT_LABEL = "Own tokenizer", "mBERT's tokenizer"
MBERT = "google-bert/bert-base-multilingual-cased"
# Where mBERT's cannot be fetched yet: its entries in use, and its tokens for each of the own tokenizer's.
GUESSED_ENTRIES, GUESSED_TOKENS = 12_000, 1.4


class Request(NamedTuple):
    texts: list[Path]
    treebank: Path
    # Each one's label, and its path or its name on the hub. Without any, the rival is mBERT's.
    rivals: list[tuple[str, str]]
    trains_own: bool
    minutes: float
    code: str | None
    name: str | None
    encoding: str
    field: str | None


class Text(NamedTuple):
    size: int
    longest_document: int
    sample: list[str]


class Treebank(NamedTuple):
    code: str
    # The tagged sentences of each split, as the study will have them.
    splits: dict[str, list[Any]]
    has_trees: bool

    def words(self, split: str) -> list[str]:
        return [word for sentence in self.splits[split] for word in sentence.words]


class Contender(NamedTuple):
    label: str
    # Its row of catalog.checkpoints. The own tokenizer has none, and mBERT's is there already.
    checkpoint: dict[str, str] | None
    entries: int
    # In the text, and in the treebank's train split.
    tokens_per_byte: float
    fertility: float
    # Of its ids for that split.
    cuts: int | None = None


def survey_text(request: Request) -> Text:
    """It reads all the files, so that a fault in them shows now."""
    refuse_unused_field(request.texts, request.encoding, request.field)

    def documents() -> Iterator[str]:
        return (
            text for path in request.texts for text in read_documents(path, request.encoding, request.field)
        )

    size = longest = 0
    for length in (len(document.encode()) for document in documents()):
        size, longest = size + length, max(longest, length)
    if size < MIN_BYTES:
        raise InputError(f"--text holds {size:,} bytes of text; pretraining needs at least {MIN_BYTES:,}")
    return Text(size, longest, sample_of(documents(), SURVEYED_BYTES / size))


def survey_treebank(request: Request) -> Treebank:
    place = request.treebank
    files = files_by_split(place) if place.is_dir() else {"train": [str(place)]}
    names = {split: [Path(file).name for file in own] for split, own in files.items()}
    dataset = Dataset.parse({"source": "treebank", "read": {"format": "conllu"}, **names})
    dataset = dataset.completed("test", by_context=False)

    def read(task: Task) -> dict[str, list[Any]]:
        with quiet_up_to(logging.INFO):
            rows = split_rows(task, dataset, place if place.is_dir() else place.parent, Counter())
        count = sum(len(rows[split]) for split in rows.keys() - files.keys() | {"train"})
        if count < MIN_SENTENCES:
            raise InputError(f"{place} holds {count} sentences to train on; give at least {MIN_SENTENCES}")
        return {split: as_examples(task, own, f"{place}: {split}") for split, own in rows.items()}

    splits = read(TASKS["pos"])
    try:
        has_trees = bool(read(TASKS["udp"]))
    except InputError as error:
        log.warning("The study will not parse, because of %s", error)
        has_trees = False
    named = re.match(r"([a-z]{2,3})_\w+-ud-", names["train"][0])
    code = (request.code or (named[1] if named else "xx")).lower()
    if not re.fullmatch(ID_PATTERN, code):
        raise InputError(f"--language {code}: expected a short code such as ta; give the full name as --name")
    return Treebank(code, splits, has_trees)


def survey_tokenizers(request: Request, text: Text, treebank: Treebank) -> list[Contender]:
    """The own one comes first, at the size of the first rival."""
    words, lines = treebank.words("train"), [line for part in text.sample for line in part.splitlines()]
    # A tokenizer needs fewer tokens for the text that it has learnt from.
    unread = lines[: max(1, len(lines) // 10)]
    growth = (text.size / len("".join(text.sample).encode())) ** HEAPS_EXPONENT

    def counted(label: str, row: dict[str, str] | None, tokenizer: Tokenizer) -> Contender:
        pieces = tokenizer.encode_words(words)[0]
        needed = needed_entries(tokenizer, {*tokenizer.emitted_pieces([lines]), *pieces.tolist()})
        tokens = sum(map(len, tokenizer.encode(unread))) / max(1, len("\n".join(unread).encode()))
        entries = min(len(tokenizer), round(growth * len(needed)))
        return Contender(label, row, entries, tokens, len(pieces) / len(words), _cuts(tokenizer, pieces))

    rivals = []
    for label, row, tokenizer in _rivals(request):
        warn_of_losses(label, tokenizer, chain(unread, words))
        rivals.append(counted(label, row, tokenizer))
    if not request.trains_own:
        return _with_distinct_labels(rivals)
    size = rivals[0].entries if rivals else GUESSED_ENTRIES
    own = counted(OWN_LABEL, None, _quietly_trained(lines[len(unread) :] or lines, size))._replace(
        entries=size
    )
    guess = Contender(
        MBERT_LABEL, None, size, GUESSED_TOKENS * own.tokens_per_byte, GUESSED_TOKENS * own.fertility
    )
    return _with_distinct_labels([own, *(rivals or [guess])])


def _rivals(request: Request) -> list[tuple[str, dict[str, str] | None, Tokenizer]]:
    if request.rivals:
        return [
            (label, checkpoint_row(name), load_tokenizer(tokenizer_path(name)))
            for label, name in request.rivals
        ]
    try:
        return [(MBERT_LABEL, None, load_tokenizer(tokenizer_path(MBERT)))]
    except InputError as error:
        # The study may run on another machine, or from a mirror.
        log.warning("The time of mBERT's twins is a guess, since %s", error)
        return []


def _quietly_trained(lines: list[str], size: int) -> Tokenizer:
    """That a sample fills no vocabulary says nothing about the text."""
    with quiet_up_to(logging.WARNING):
        return train_tokenizer([lines], TokenizerTraining(size=size))


def _cuts(tokenizer: Tokenizer, pieces: np.ndarray) -> int:
    return hash(tuple(tokenizer.entries[piece] for piece in pieces.tolist()))


def _with_distinct_labels(contenders: list[Contender]) -> list[Contender]:
    labels = distinct_labels([one.label for one in contenders])
    return [one._replace(label=label) for one, label in zip(contenders, labels, strict=True)]

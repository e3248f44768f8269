"""What a trial must know of its request, its text and its tokenizers, before it chooses a size."""

import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from goodtok.config.recipes import Equal
from goodtok.corpus.cuts import exact_losses
from goodtok.corpus.documents import Division, divide
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.sources.named import tokenizer_path
from goodtok.stats.uncertainty import MIN_ITEMS
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.health import MAX_LOST_EXACTLY
from goodtok.tokenizer.prune import needed_entries
from goodtok.training.objectives import CAUSAL

# Its models are scored on the text itself, so a trial needs no labels.
OBJECTIVE = CAUSAL
MIN_BYTES, HELDOUT_BYTES = 100_000, 200_000
# Tokenizers are judged on this much text.
SURVEYED_BYTES = 4_000_000
# A vocabulary with more entries is pruned.
LARGE = 10_000
# A guess for a tokenizer that is yet to be trained, in a script with spaces and in one without.
CHARACTERS_PER_TOKEN = {True: 3.6, False: 1.5}


class Request(NamedTuple):
    files: list[Path]
    # Each one's label, and its path or its name on the hub.
    tokenizers: list[tuple[str, str]]
    # Of the tokenizers to train.
    sizes: list[int]
    minutes: float
    equal: Equal
    name: str | None
    encoding: str
    field: str | None

    @property
    def digest(self) -> str:
        return json_digest([[str(file.resolve()) for file in self.files], *self[1:]])[:12]


class Contender(NamedTuple):
    label: str
    # Its row of catalog.checkpoints, or the size to train.
    origin: dict[str, Any] | int
    entries: int
    bytes_per_token: float
    is_pruned: bool = False
    # How many contenders before it cut the text as it does.
    repeats: int = 0


def survey_text(request: Request, files: list[Path]) -> tuple[Division, list[str]]:
    """Its division, and a sample. `files` are the request's, with each dump's text in its place."""
    refuse_unused_field(files, request.encoding, request.field)

    def documents() -> Iterator[str]:
        return (text for file in files for text in read_documents(file, request.encoding, request.field))

    division = divide(documents(), HELDOUT_BYTES)
    if division.total_bytes < MIN_BYTES:
        raise InputError(
            f"too little text: a trial needs at least {MIN_BYTES:,} bytes, and this has"
            f" {division.total_bytes:,}. A few megabytes are best. `goodtok compare` works on any amount"
        )
    if len(division.heldout) < MIN_ITEMS:
        raise InputError(
            f"too few documents: {MIN_ITEMS} different ones are held out, and most of the text must be left"
            f" to train on, so give at least {4 * MIN_ITEMS}. A source or markup file is one document. In a"
            " plain file each line is one, so put each paragraph on a line of its own"
        )
    step = math.ceil(division.total_bytes / SURVEYED_BYTES)
    sample = [text for number, text in enumerate(documents()) if number % step == 0]
    return division, sample


def survey_tokenizers(
    request: Request, text: Division, sample: list[str]
) -> tuple[list[Contender], list[str]]:
    """Those that can take part, and a sentence on each that cannot."""
    contenders, refusals, seen = list[Contender](), [], list[int]()
    size = sum(len(document.encode()) for document in sample)
    for label, name in request.tokenizers:
        tokenizer = load_causal_tokenizer(tokenizer_path(name))
        lost, losses = exact_losses(tokenizer, list(text.heldout.values()))
        if lost > MAX_LOST_EXACTLY:
            refusals.append(
                f"{label} is refused a verdict, because losing text makes its task easier: it loses {losses}."
            )
            continue
        encoded = tokenizer.encode_corpus(sample)
        is_large = len(tokenizer) > LARGE
        entries = (
            needed_entries(tokenizer, set(chain.from_iterable(encoded))) if is_large else tokenizer.entries
        )
        origin = {"local": str(Path(name).resolve())} if Path(name).exists() else {"hub": name}
        repeats = seen.count(cuts := hash(tuple(chain.from_iterable(encoded))))
        seen.append(cuts)
        contenders.append(
            Contender(label, origin, len(entries), size / sum(map(len, encoded)), is_large, repeats)
        )
    characters, spaces = sum(map(len, sample)), sum(document.count(" ") for document in sample)
    guess = CHARACTERS_PER_TOKEN[spaces > characters / 15] * size / characters
    contenders += [Contender(f"Own BPE ({entries:,})", entries, entries, guess) for entries in request.sizes]
    if len(contenders) < 2:
        advice = "A trial needs two tokenizers to compare. Add one with -t, or with --train 4000."
        raise InputError(" ".join([*refusals, advice]))
    return list(_with_distinct_labels(contenders)), refusals


def _with_distinct_labels(contenders: list[Contender]) -> Iterator[Contender]:
    for place, contender in enumerate(contenders):
        earlier = sum(other.label == contender.label for other in contenders[:place])
        yield contender._replace(label=f"{contender.label} ({earlier + 1})") if earlier else contender

"""Tokenizers side by side on one text. docs/commands.md defines each metric."""

import heapq
import logging
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from goodtok.errors import InputError
from goodtok.formats.articles import BATCH_CHARACTERS
from goodtok.formats.text import has_suffix, read_documents
from goodtok.parallel import shards
from goodtok.stats.resampling import Ratio, ratio_of_sums
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.fit import UNSPACED_SCRIPTS
from goodtok.tokenizer.measure import count_pieces, first_parts, remarks_on, treebank_words, warnings_on
from goodtok.tokenizer.pipeline import METASPACE
from goodtok.tokenizer.wordlist import WordList

log = logging.getLogger(__name__)

MAX_CHARACTERS = 100_000_000
RENYI_ORDER = 2.5
# A run of letters, marks, digits and joiners, or any other single character.
WORD = regex.compile(r"\w+|\S")
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")


class Text(NamedTuple):
    lines: list[str]
    words: WordList


def read_lines(files: Iterable[Path], encoding: str, field: str | None) -> list[list[str]]:
    """Each file's documents."""
    found, room = [], MAX_CHARACTERS
    for file in files:
        found.append(list[str]())
        for line in read_documents(file, encoding, field):
            found[-1].append(line)
            if (room := room - len(line)) < 0:
                raise InputError(
                    f"{file}: the limit is {MAX_CHARACTERS:,} characters in all; a sample is enough"
                )
    return found


def read_text(files: Sequence[Path], encoding: str = "utf-8", field: str | None = None) -> Text:
    lines, sentences = read_lines(files, encoding, field), list[Iterable[list[str]]]()
    for file, own in zip(files, lines, strict=True):
        if not any(character.isalnum() for line in own for character in line):
            raise InputError(f"{file} holds no words")
        if has_suffix(file, ".conllu"):
            sentences.append(treebank_words(file, encoding))
            continue
        sample = "".join(own[:100])[:10_000]
        if sum(line.count("\t") == 9 for line in own[:100]) > len(own[:100]) / 2:
            raise InputError(f"{file} looks like a treebank; give it the ending .conllu")
        if 2 * len(UNSPACED.findall(sample)) > len(sample):
            log.warning(
                "%s has few spaces, so its words are whole phrases; use a treebank for fertility", file
            )
        sentences.append(map(WORD.findall, own))
    return Text(list(chain.from_iterable(lines)), WordList(chain.from_iterable(sentences)))


def compare(
    tokenizer: Tokenizer, text: Text, parallel: list[str] | None = None, worst: int = 5
) -> dict[str, Any]:
    sizes, unknown = count_pieces(tokenizer, text.words)
    words = text.words.sentence_sums(sizes > 0)
    warnings, entries, tokenizer = (
        warnings_on(tokenizer, text.words, unknown),
        len(tokenizer),
        tokenizer.marking_gaps,
    )
    lengths, uses = _encode_lines(tokenizer, text.lines)
    metrics: dict[str, Ratio] = {
        "fertility": ratio_of_sums(text.words.sentence_sums(sizes), words),
        "fertility_as_written": ratio_of_sums(lengths, words),
        "continued": ratio_of_sums(text.words.sentence_sums(sizes > 1), words),
        "unknown": ratio_of_sums(text.words.sentence_sums(unknown), words),
        "bytes_per_token": ratio_of_sums(np.array([len(line.encode()) for line in text.lines]), lengths),
        "vocabulary_use": Ratio(np.count_nonzero(uses[:entries]) / entries),
        "renyi_efficiency": Ratio(renyi_efficiency(uses)),
    }
    if parallel is not None:
        metrics["length_ratio"] = ratio_of_sums(lengths, _encode_lines(tokenizer, parallel)[0])
    return {
        "vocabulary": entries,
        "words": int(words.sum()),
        "metrics": metrics,
        "worst_words": _worst_words(tokenizer, text.words, sizes, worst),
        "remarks": remarks_on(text.words),
        "warnings": warnings,
    }


def renyi_efficiency(uses: np.ndarray) -> float | None:
    """As Zouhar et al. (2023) define it, over the entries that occur."""
    shares = uses[uses > 0] / uses.sum()
    return math.log((shares**RENYI_ORDER).sum(), len(shares)) / (1 - RENYI_ORDER) if len(shares) > 1 else None


def _encode_lines(tokenizer: Tokenizer, lines: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each line's length in pieces, and how often each entry occurs."""
    lengths, uses = list[int](), np.zeros(len(tokenizer), int)
    for batch in shards(lines, len, BATCH_CHARACTERS):
        pieces = tokenizer.encode(batch)
        lengths += map(len, pieces)
        uses += np.bincount(np.fromiter(chain.from_iterable(pieces), int), minlength=len(uses))
    return np.array(lengths), uses


def _worst_words(tokenizer: Tokenizer, text: WordList, sizes: np.ndarray, count: int) -> list[dict[str, Any]]:
    """Only words of letters, or addresses and long numbers would fill the list."""
    words = first_parts(text.words)
    split = (n for n in np.flatnonzero(sizes > 1).tolist() if regex.fullmatch(r"[\p{L}\p{M}]+", words[n]))
    chosen = heapq.nlargest(count, split, key=lambda n: (sizes[n], text.counts[n]))
    return [
        {
            "word": words[n],
            "count": int(text.counts[n]),
            "pieces": [_spelt(tokenizer, piece) for piece in pieces],
        }
        for n, pieces in zip(chosen, tokenizer.encode(words[n] for n in chosen), strict=True)
    ]


def _spelt(tokenizer: Tokenizer, piece: int) -> str:
    return tokenizer.surface(tokenizer.entries[piece]).text.decode(errors="backslashreplace") or METASPACE

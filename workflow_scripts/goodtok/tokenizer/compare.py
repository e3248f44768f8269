"""Tokenizers side by side on one text. docs/compare.md defines each metric."""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from goodtok.errors import InputError
from goodtok.formats.folders import folder_files
from goodtok.formats.text import has_suffix, read_documents, refuse_unused_field
from goodtok.stats.resampling import Ratio, ratio_of_sums
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.fit import UNSPACED_SCRIPTS, warnings_on
from goodtok.tokenizer.health import NOTABLE_LOSS, check_health, in_words, lowest_sizes, unreachable_entries
from goodtok.tokenizer.measure import count_pieces, treebank_words, treebanks_in
from goodtok.tokenizer.parity import Translation, costs, match, seem_translations
from goodtok.tokenizer.pipeline import METASPACE
from goodtok.tokenizer.samples import cuts, sample_sentences
from goodtok.tokenizer.wordlist import WordList

MAX_CHARACTERS = 100_000_000
RENYI_ORDER = 2.5
# A run of letters, marks, digits and joiners, or any other single character.
WORD = regex.compile(r"\w+|\S")
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
# What lies beside the treebanks in a folder of Universal Dependencies.
TREEBANK_PAPERS = regex.compile(
    r"(readme|licen[cs]e|contributing)(\.\w+)?|stats\.xml|eval\.log", regex.IGNORECASE
)
POOLED = (
    "The files have the same sentence ids, and are measured together. If they are translations, name one of"
    " them with --parallel to get each language's cost."
)
MIXED = "{} holds treebanks among other text, so their sentences are split into words as plain text is."
UNSPACED_TEXT = (
    "{} has few spaces, so its words are whole phrases, and no figure per word can be set beside another"
    " language's. Go by the charged tokens, or use a treebank."
)
UNSPACED_TREEBANK = (
    "{} is written without spaces between words. Fertility splits the treebank's words one at a time, as no"
    " running text would be split, so go by fertility as written."
)


class Text(NamedTuple):
    lines: list[str]
    words: WordList
    # What a reader must know about the files.
    remarks: list[str]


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


def _pooled(files: Sequence[Path], lines: list[list[str]], encoding: str) -> Text:
    sentences, remarks = list[Iterable[list[str]]](), []
    for file, own in zip(files, lines, strict=True):
        if not any(character.isalnum() for line in own for character in line):
            raise InputError(f"{file} holds no words")
        if has_suffix(file, ".conllu"):
            sentences.append(treebank_words(file, encoding))
            unspaced = UNSPACED_TREEBANK
        else:
            sentences.append(map(WORD.findall, own))
            unspaced = UNSPACED_TEXT
            if file.is_dir() and treebanks_in(file):
                remarks.append(MIXED.format(file.name))
        sample = "".join(line[:10_000] for line in own[:100])[:10_000]
        if 2 * len(UNSPACED.findall(sample)) > len(sample):
            remarks.append(unspaced.format(file.name))
    return Text(list(chain.from_iterable(lines)), WordList(chain.from_iterable(sentences)), remarks)


def _treebanks_or_itself(path: Path) -> list[Path]:
    """A treebank's folder stands for its CoNLL-U files, without its licence or the copy of each as .txt."""
    if not path.is_dir() or not (treebanks := treebanks_in(path)):
        return [path]
    others = {*folder_files(path)} - {*treebanks, *(file.with_suffix(".txt") for file in treebanks)}
    return treebanks if all(TREEBANK_PAPERS.fullmatch(file.name) for file in others) else [path]


def read_comparison(
    files: Sequence[Path], parallel: Sequence[Path], encoding: str, field: str | None
) -> tuple[Text, list[str] | None, list[Translation]]:
    """The text, and either its translation or several languages, of which the first is the reference."""
    files, parallel = (
        [file for path in side for file in _treebanks_or_itself(path)] for side in (files, parallel)
    )
    refuse_unused_field([*files, *parallel], encoding, field)
    by_file = read_lines(files, encoding, field)
    text = _pooled(files, by_file, encoding)
    if len(files) == 1 and not parallel:
        return text, None, []
    own, others = (
        [Translation.of(file, lines, encoding) for file, lines in zip(paths, read, strict=True)]
        for paths, read in ((files, by_file), (parallel, read_lines(parallel, encoding, field)))
    )
    if not parallel and seem_translations(own):
        text.remarks.append(POOLED)
    translation, languages = match(own, others)
    if languages and len(files) == 1:
        # The text is only the yardstick here, and the languages that are set against it must count too.
        text = _pooled([one.file for one in languages], [one.lines for one in languages], encoding)
    return text, translation, languages


def results_of(
    tokenizer: Tokenizer, text: Text, parallel: list[str] | None, worst: int, languages: Sequence[Translation]
) -> tuple[dict[str, Any], np.ndarray]:
    """One tokenizer's results, and its charged tokens in each document."""
    sizes, unknown = count_pieces(tokenizer, text.words)
    words, entries = text.words.sentence_sums(sizes > 0), len(tokenizer)
    warnings, health = warnings_on(tokenizer, text.words, unknown), check_health(tokenizer, text.lines)
    marking = tokenizer.marking_gaps
    lowest = lowest_sizes(marking, text.words.words, sizes)
    unreachable = unreachable_entries(tokenizer, health.uses)
    metrics: dict[str, Ratio] = {
        "fertility": ratio_of_sums(text.words.sentence_sums(sizes), words),
        "lowest_fertility": ratio_of_sums(text.words.sentence_sums(lowest), words),
        "fertility_as_written": ratio_of_sums(health.tokens, words),
        "continued": ratio_of_sums(text.words.sentence_sums(sizes > 1), words),
        "unknown": ratio_of_sums(text.words.sentence_sums(unknown), words),
        "lost": Ratio(health.lost),
        "restored": Ratio(health.restored),
        "cut_characters": Ratio(health.cut),
        "bytes_per_token": ratio_of_sums(
            np.array([len(line.encode()) for line in text.lines]), health.tokens
        ),
        "vocabulary_use": Ratio(np.count_nonzero(health.uses) / entries),
        "unreachable": Ratio(len(unreachable) / entries),
        "renyi_efficiency": Ratio(renyi_efficiency(health.uses)),
    }
    if parallel is not None:
        translated = check_health(tokenizer, parallel)
        metrics["length_ratio"] = ratio_of_sums(health.charged, translated.charged)
        if translated.lost >= NOTABLE_LOSS:
            loss = in_words(translated.losses)
            warnings.append(f"loses, in the translation, {loss}. Its length ratio is charged for that.")
    found = {
        "vocabulary": entries,
        "words": int(words.sum()),
        **health.totals(),
        "metrics": metrics,
        "worst_words": _worst_words(marking, text.words, sizes, worst),
        "remarks": list(text.remarks),
        "warnings": warnings,
        "losses": in_words(health.losses),
        "changes": health.changes,
        "unreachable_examples": unreachable[:: max(1, len(unreachable) // 3)][:3],
        "samples": [cuts(marking.as_written(), sentence) for sentence in sample_sentences(text.lines)],
    }
    if languages:
        found["languages"] = costs(tokenizer, languages)
    return found, health.charged


def renyi_efficiency(uses: np.ndarray) -> float | None:
    """As Zouhar et al. (2023) define it, over the entries that occur."""
    shares = uses[uses > 0] / uses.sum()
    return math.log((shares**RENYI_ORDER).sum(), len(shares)) / (1 - RENYI_ORDER) if len(shares) > 1 else None


def _worst_words(tokenizer: Tokenizer, text: WordList, sizes: np.ndarray, count: int) -> list[dict[str, Any]]:
    """Only words of letters, or addresses and long numbers would fill the list."""
    words = text.words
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

"""Tokenizers side by side on one text. docs/commands.md defines each metric."""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from goodtok.errors import InputError
from goodtok.formats.text import has_suffix, read_documents
from goodtok.stats.resampling import Ratio, ratio_of_sums
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.counting import encode_lines
from goodtok.tokenizer.fit import UNSPACED_SCRIPTS
from goodtok.tokenizer.health import MAX_LOST, check_health, lowest_sizes, unreachable_entries
from goodtok.tokenizer.measure import count_pieces, treebank_words, warnings_on
from goodtok.tokenizer.parity import Translation, costs, match, seem_translations
from goodtok.tokenizer.pipeline import METASPACE
from goodtok.tokenizer.ranking import judge
from goodtok.tokenizer.samples import cuts, sample_sentences
from goodtok.tokenizer.wordlist import WordList

MAX_CHARACTERS = 100_000_000
RENYI_ORDER = 2.5
# A run of letters, marks, digits and joiners, or any other single character.
WORD = regex.compile(r"\w+|\S")
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
POOLED = (
    "The files have the same sentence ids, and are measured together. If they are translations, name one of"
    " them with --parallel to get each language's cost."
)
UNSPACED_TEXT = (
    "{} has few spaces, so its words are whole phrases, and no figure per word can be set beside another"
    " language's. Go by bytes per token, or use a treebank."
)
UNSPACED_TREEBANK = (
    "{} is written without spaces between words. Fertility splits the treebank's words one at a time, as no"
    " running text would be split, so go by fertility as written."
)


class Text(NamedTuple):
    lines: list[str]
    words: WordList
    # The lines of each file, and what a reader must know about the files.
    by_file: Sequence[list[str]] = ()
    remarks: Sequence[str] = ()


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
    lines, sentences, remarks = read_lines(files, encoding, field), list[Iterable[list[str]]](), []
    for file, own in zip(files, lines, strict=True):
        if not any(character.isalnum() for line in own for character in line):
            raise InputError(f"{file} holds no words")
        sample = "".join(own[:100])[:10_000]
        is_unspaced = 2 * len(UNSPACED.findall(sample)) > len(sample)
        if has_suffix(file, ".conllu"):
            sentences.append(treebank_words(file, encoding))
            remarks += [UNSPACED_TREEBANK.format(file.name)] * is_unspaced
            continue
        if sum(line.count("\t") == 9 for line in own[:100]) > len(own[:100]) / 2:
            raise InputError(f"{file} looks like a treebank; give it the ending .conllu")
        remarks += [UNSPACED_TEXT.format(file.name)] * is_unspaced
        sentences.append(map(WORD.findall, own))
    return Text(list(chain.from_iterable(lines)), WordList(chain.from_iterable(sentences)), lines, remarks)


def read_comparison(
    files: Sequence[Path], parallel: Sequence[Path], encoding: str, field: str | None
) -> tuple[Text, list[str] | None, list[Translation]]:
    """The text, and either its translation or several languages, of which the first is the reference."""
    text = read_text(files, encoding, field)
    if len(files) == 1 and not parallel:
        return text, None, []
    own, others = (
        [Translation.of(file, lines, encoding) for file, lines in zip(paths, read, strict=True)]
        for paths, read in ((files, text.by_file), (parallel, read_lines(parallel, encoding, field)))
    )
    if not parallel and seem_translations(own):
        text = text._replace(remarks=[*text.remarks, POOLED])
    return text, *match(own, others)


def compare_all(
    tokenizers: Iterable[tuple[str, Tokenizer]],
    text: Text,
    parallel: list[str] | None = None,
    languages: Sequence[Translation] = (),
    worst: int = 5,
) -> dict[str, dict[str, Any]]:
    results, lengths = {}, {}
    for name, tokenizer in tokenizers:
        results[name], lengths[name] = found, _ = _measured(tokenizer, text, parallel, worst)
        if languages:
            found["languages"] = costs(tokenizer, languages)
            # Pooling must not hide that one language is lost.
            lost = (f"{own['loses']} in {file}" for file, own in found["languages"].items() if own["loses"])
            found["ruled_out"] = ", and ".join(lost)
    judge(results, lengths)
    return results


def compare(
    tokenizer: Tokenizer, text: Text, parallel: list[str] | None = None, worst: int = 5
) -> dict[str, Any]:
    return _measured(tokenizer, text, parallel, worst)[0]


def _measured(
    tokenizer: Tokenizer, text: Text, parallel: list[str] | None, worst: int
) -> tuple[dict[str, Any], np.ndarray]:
    """With each line's length in pieces."""
    sizes, unknown = count_pieces(tokenizer, text.words)
    words, entries = text.words.sentence_sums(sizes > 0), len(tokenizer)
    warnings, tokenizer = warnings_on(tokenizer, text.words, unknown), tokenizer.marking_gaps
    (lengths, uses), health = encode_lines(tokenizer, text.lines), check_health(tokenizer, text.lines)
    lowest = lowest_sizes(tokenizer, text.words.words, sizes)
    unreachable = unreachable_entries(tokenizer, uses)
    metrics: dict[str, Ratio] = {
        "fertility": ratio_of_sums(text.words.sentence_sums(sizes), words),
        "lowest_fertility": ratio_of_sums(text.words.sentence_sums(lowest), words),
        "fertility_as_written": ratio_of_sums(lengths, words),
        "continued": ratio_of_sums(text.words.sentence_sums(sizes > 1), words),
        "unknown": ratio_of_sums(text.words.sentence_sums(unknown), words),
        "lost": Ratio(health.lost),
        "restored": Ratio(health.restored),
        "cut_characters": Ratio(health.cut),
        "bytes_per_token": ratio_of_sums(np.array([len(line.encode()) for line in text.lines]), lengths),
        "vocabulary_use": Ratio(np.count_nonzero(uses[:entries]) / entries),
        "unreachable": Ratio(len(unreachable) / entries),
        "renyi_efficiency": Ratio(renyi_efficiency(uses)),
    }
    if parallel is not None:
        metrics["length_ratio"] = ratio_of_sums(lengths, encode_lines(tokenizer, parallel)[0])
        if (of_parallel := check_health(tokenizer, parallel)).lost > MAX_LOST:
            loss = of_parallel.losses_in_words()
            warnings = [*warnings, f"loses, in the translation, {loss}. That distorts its length ratio."]
    found = {
        "vocabulary": entries,
        "words": int(words.sum()),
        "metrics": metrics,
        "worst_words": _worst_words(tokenizer, text.words, sizes, worst),
        "remarks": list(text.remarks),
        "warnings": warnings,
        "losses": health.losses_in_words(),
        "changes": health.changes,
        "ruled_out": health.losses_in_words() if health.lost > MAX_LOST else "",
        "unreachable_examples": unreachable[:: max(1, len(unreachable) // 3)][:3],
        "samples": [cuts(tokenizer, sentence) for sentence in sample_sentences(text.lines)],
    }
    return found, lengths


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

"""Tokenizers side by side on one text. docs/compare.md defines each metric."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import regex

from goodtok.config.target import CONTEXT, Target
from goodtok.stats.resampling import Ratio, ratio_of_sums
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.compared_text import Text
from goodtok.tokenizer.fit import warnings_on
from goodtok.tokenizer.health import (
    NOTABLE_LOSS,
    Health,
    check_health,
    health_of,
    in_words,
    lowest_sizes,
    tally,
    unreachable_entries,
)
from goodtok.tokenizer.measure import count_pieces
from goodtok.tokenizer.parity import Translation, costs
from goodtok.tokenizer.pipeline import METASPACE
from goodtok.tokenizer.samples import cuts, sample_sentences
from goodtok.tokenizer.wordlist import WordList

RENYI_ORDER = 2.5
LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def results_of(
    tokenizer: Tokenizer,
    text: Text,
    parallel: list[str] | None,
    worst: int,
    languages: Sequence[Translation],
    target: str | None,
) -> tuple[dict[str, Any], np.ndarray]:
    """One tokenizer's results, and its charged tokens in each document."""
    marking, model = tokenizer.marking_gaps, Target.named(target) if target else None
    # Each waits for the library half of the time, and runs Python in the other half.
    with ThreadPoolExecutor(1) as pool:
        tallied = pool.map(partial(tally, tokenizer), [source.documents for source in text.sources])
        sizes, unknown = count_pieces(tokenizer, text.words)
        lowest, tallies = lowest_sizes(marking, text.words.words, sizes), list(tallied)
    by_word = {
        "words": sizes > 0,
        "fertility": sizes,
        "lowest_fertility": lowest,
        "continued": sizes > 1,
        "unknown": unknown,
    }
    sums = {key: text.words.sentence_sums(values) for key, values in by_word.items()}
    sums["bytes"] = np.concatenate([source.documents.sizes for source in text.sources])
    factors, lengths = [source.factor for source in text.sources], [len(own.tokens) for own in tallies]
    health, of_documents = health_of(tokenizer, tallies, factors), np.repeat(factors, lengths)
    found = _measured({key: of_documents * own for key, own in sums.items()}, health, model)

    unreachable, warnings = (
        unreachable_entries(tokenizer, health.uses),
        warnings_on(tokenizer, text.words, unknown),
    )
    found["metrics"]["unreachable"] = Ratio(len(unreachable) / len(tokenizer))
    if parallel is not None:
        translated = check_health(tokenizer, parallel)
        found["metrics"]["length_ratio"] = ratio_of_sums(health.charged, of_documents * translated.charged)
        if translated.lost >= NOTABLE_LOSS:
            loss = in_words(translated.losses)
            warnings.append(f"loses, in the translation, {loss}. Its length ratio is charged for that.")
    found |= {
        "vocabulary": len(tokenizer),
        "worst_words": _worst_words(marking, text.words, sizes, worst),
        "remarks": list(text.remarks),
        "warnings": warnings,
        "changes": health.changes,
        "unreachable_examples": unreachable[:: max(1, len(unreachable) // 3)][:3],
        "samples": [cuts(marking.as_written(), sentence) for sentence in sample_sentences(text.lines)],
    }
    if model:
        found |= {"target": target, "embedding_weights": model.width * len(tokenizer)}
    if languages:
        found["languages"] = costs(tokenizer, languages, model)
    if len(text.sources) > 1:
        found["sources"] = {}
        for source, own, end in zip(text.sources, tallies, np.cumsum(lengths), strict=True):
            part = {key: values[end - len(own.tokens) : end] for key, values in sums.items()}
            alone = _measured(part, health_of(tokenizer, [own], [1]), model)
            found["sources"][source.label] = {"share": source.share} | alone
    return found, health.charged


def _measured(sums: dict[str, np.ndarray], health: Health, model: Target | None) -> dict[str, Any]:
    """`sums` are of each document."""
    words, size, entries = sums["words"], sums["bytes"], len(health.uses)
    metrics = {
        **{key: ratio_of_sums(sums[key], words) for key in ("fertility", "lowest_fertility")},
        "fertility_as_written": ratio_of_sums(health.tokens, words),
        **{key: ratio_of_sums(sums[key], words) for key in ("continued", "unknown")},
        "lost": Ratio(health.lost),
        "restored": Ratio(health.restored),
        "cut_characters": Ratio(health.cut),
        "bytes_per_token": ratio_of_sums(size, health.tokens),
        "vocabulary_use": Ratio(np.count_nonzero(health.uses) / entries),
        "renyi_efficiency": Ratio(renyi_efficiency(health.uses)),
    }
    if model:
        metrics["operations_per_byte"] = ratio_of_sums(
            model.operations_per_token(entries) * health.charged, size
        )
        metrics["context_bytes"] = ratio_of_sums(CONTEXT * size, health.charged)
    counts = {"words": round(words.sum()), "bytes": round(size.sum()), **health.totals()}
    return counts | {"metrics": metrics, "losses": in_words(health.losses)}


def renyi_efficiency(uses: np.ndarray) -> float | None:
    """As Zouhar et al. (2023) define it, over the entries that occur."""
    shares = uses[uses > 0] / uses.sum()
    return math.log((shares**RENYI_ORDER).sum(), len(shares)) / (1 - RENYI_ORDER) if len(shares) > 1 else None


def _worst_words(tokenizer: Tokenizer, text: WordList, sizes: np.ndarray, count: int) -> list[dict[str, Any]]:
    """Only words of letters, or addresses and long numbers would fill the list."""
    words = text.words
    ranked = np.lexsort((-text.counts, -sizes))[: np.count_nonzero(sizes > 1)]
    chosen = list(islice((n for n in ranked.tolist() if LETTERS.fullmatch(words[n])), count))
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

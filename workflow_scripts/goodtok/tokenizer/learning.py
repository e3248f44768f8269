"""The library's trainers, on counted words, and with the same result every time."""

import itertools
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.tokenizer.counting import (
    BEFORE_SPACE,
    MAX_PART_CHARACTERS,
    Corpus,
    alphabet_of,
    in_parts,
    most_frequent,
    partial_counts,
    written_counts,
)

log = logging.getLogger(__name__)

# BERT turns a longer word into [UNK].
MAX_WORD_CHARACTERS = 100
FEWER_WORDS = "training on the corpus's %s most frequent words, as max_words says"
NO_TEXT = "the corpus holds no text to train a tokenizer on"
WORDS_PER_TEXT = 1000
# The Unigram trainer sums in hash order, so the last digits of its scores differ from run to run.
SCORE_DIGITS = 4
# Characters that it has pruned come back this far apart above the lowest score, also in hash order.
SCORE_STEP = 1e-4


def learn(
    model: Any, trainer: Any, counts: Counter[str], size: int, first: list[str], **options: Any
) -> dict[str, Any]:
    """The model of a tokenizer.json, whose entries begin with `first`."""
    pipeline, separator = _taking_words(model, counts)
    pipeline.train_from_iterator(
        _repeated(counts, separator),
        trainer(vocab_size=size, show_progress=False, special_tokens=first, **options),
    )
    return json.loads(pipeline.to_str())["model"]


def learn_with_parity(
    counts: Sequence[Counter[str]], ratios: Sequence[float], merges: int, first: list[str], **options: Any
) -> dict[str, Any]:
    """Half of the merges serve all sources. Each later one serves the source furthest below its ratio."""
    pipeline, separator = _taking_words(models.BPE(), itertools.chain.from_iterable(counts))
    trainer = trainers.ParityBpeTrainer(
        num_merges=merges, global_merges=merges // 2, show_progress=False, special_tokens=first, **options
    )
    trainer.train_from_iterator(pipeline, [_repeated(own, separator) for own in counts], ratio=list(ratios))
    return json.loads(pipeline.to_str())["model"]


def _taking_words(model: Any, words: Iterable[str]) -> tuple[tokenizers.Tokenizer, str]:
    """A pipeline that splits only at a sign that no word has, and that sign."""
    signs = set("".join(words))
    separator = next(sign for sign in map(chr, itertools.count(ord(" "))) if sign not in signs)
    pipeline = tokenizers.Tokenizer(model)
    pipeline.pre_tokenizer = pre_tokenizers.CharDelimiterSplit(separator)
    return pipeline, separator


def learn_unigram(
    counts: Counter[str], size: int, special: list[str], unknown: str, alphabet: list[str]
) -> dict[str, Any]:
    model = learn(models.Unigram(), trainers.UnigramTrainer, counts, size, special, unk_token=unknown)
    first, learnt = model["vocab"][: len(special)], model["vocab"][len(special) :]
    if size == len(special) + len(alphabet):  # With no room left at all, the trainer overshoots.
        learnt = [row for row in learnt if len(row[0]) == 1]
    lowest = min(score for _, score in learnt)
    highest_revived = lowest + SCORE_STEP * (len(special) + len(alphabet))
    revived = {piece for piece, score in learnt if len(piece) == 1 and score < highest_revived}
    rounded = [[piece, round(lowest if piece in revived else score, SCORE_DIGITS)] for piece, score in learnt]
    return model | {"vocab": first + sorted(rounded, key=lambda row: (-row[1], row[0]))}


def _repeated(counts: Counter[str], separator: str) -> Iterator[str]:
    """The trainer takes text, not counts."""
    for word, times in counts.items():
        for done in range(0, times, WORDS_PER_TEXT):
            yield (word + separator) * min(WORDS_PER_TEXT, times - done)


def spaced_words(
    corpus: Corpus, pipeline: tokenizers.Tokenizer, training: TokenizerTraining
) -> tuple[Counter[str], list[str]]:
    """The words of a pipeline that drops whitespace, as it hands them to its model, and their alphabet."""
    counts, limit = Counter[str](), training.max_words
    for spaced in partial_counts(corpus, limit // 2):
        if len(counts) > 1.5 * limit:
            counts = Counter(dict(counts.most_common(limit + 1)))
        for word, count in _pre_tokens(pipeline, spaced):
            if len(word) <= MAX_WORD_CHARACTERS:
                counts[word] += count
    if len(counts) > limit:
        log.warning(FEWER_WORDS, f"{limit:,}")
        counts = Counter(dict(counts.most_common(limit)))
    alphabet = alphabet_of(counts, training.coverage)
    counts = Counter({word: count for word, count in counts.items() if alphabet.issuperset(word)})
    if not counts:
        raise InputError(NO_TEXT)
    return counts, sorted(alphabet)


def written_words(corpus: Corpus, pipeline: tokenizers.Tokenizer, limit: int) -> Counter[str]:
    """The words of a pipeline that keeps whitespace, whose runs count as words too."""
    counts, is_whole = frequent_words(corpus, pipeline, limit)
    if not counts:
        raise InputError(NO_TEXT)
    if not is_whole:
        log.warning(FEWER_WORDS, f"{len(counts):,}")
    return counts


def frequent_words(
    corpus: Corpus, pipeline: tokenizers.Tokenizer, limit: int, cut: re.Pattern[str] = BEFORE_SPACE
) -> tuple[Counter[str], bool]:
    """And whether those are all. No word of the pipeline may cross a `cut`."""
    counts, is_whole = Counter[str](), True
    for written in written_counts(corpus, limit // 2, cut):
        for word, count in _pre_tokens(pipeline, written):
            for part in in_parts(word) if len(word) > MAX_PART_CHARACTERS else (word,):
                counts[part] = counts.get(part, 0) + count
        found, counts = len(counts), most_frequent(counts, limit)
        is_whole &= len(counts) == found
    return counts, is_whole


def _pre_tokens(pipeline: tokenizers.Tokenizer, texts: Counter[str]) -> Iterator[tuple[str, int]]:
    normalizer, splitter = pipeline.normalizer, pipeline.pre_tokenizer
    for text, count in texts.items():
        for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text) if normalizer else text):
            yield word, count

"""The families' trainings. One gives every smaller size too, without the entries that would fail a gate."""

import bz2
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import tokenizers
from tokenizers import models, trainers

from goodtok.config.catalog import COVERAGE
from goodtok.formats.articles import BATCH_CHARACTERS
from goodtok.parallel import shards
from goodtok.screening.gates import JUNK, MAX_LETTERS, MEMORISED, flaw_of
from goodtok.screening.special import roles_of
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.counting import BEFORE_SPACE, NOWHERE, most_frequent, thinned
from goodtok.tokenizer.families import (
    FALLBACK_BYTES,
    UNKNOWN,
    byte_pipeline,
    character_pipeline,
    known_stretches,
    unigram_model,
)
from goodtok.tokenizer.health import unreachable_entries
from goodtok.tokenizer.learning import frequent_words, learn, learn_with_parity
from goodtok.tokenizer.locality import splits_at_spaces
from goodtok.tokenizer.pipeline import BYTE_OF, Spec, special_token

# The BPE trainer needs about 1.4 kB for each distinct word.
MAX_WORDS = 1_000_000
# The bytes of distinct words that BPE's trainer and the parity-aware one get. Each then needs about 2.5 GB.
BPE_BYTES, PARITY_BYTES = 22_000_000, 8_000_000
# Unigram's is much slower, and so gets only the most frequent words: so many for each entry.
UNIGRAM_WORDS = 4
MAX_ENTRY_BYTES = 3 * MAX_LETTERS + 8
# So many more entries are learnt, in place of those that are left out. If that is too few, it is repeated.
SPARE = (1.15, 1.5, 3)
BYTES = sorted(BYTE_OF)
TO_SIGNS = {byte: sign for sign, byte in BYTE_OF.items()}
COMPRESSED_CHARACTERS = 500_000


class Words:
    """A text's pre-tokens under one pattern, by source."""

    def __init__(self, text: Mapping[str, Sequence[str]], pattern: str) -> None:
        self.text, self.pattern, pipeline = text, pattern, character_pipeline(pattern)
        cut = BEFORE_SPACE if splits_at_spaces(json.loads(pipeline.to_str())["pre_tokenizer"]) else NOWHERE
        self.counts = {
            label: frequent_words(shards(own, len, BATCH_CHARACTERS), pipeline, MAX_WORDS // len(text), cut)[
                0
            ]
            for label, own in text.items()
            if own
        }

    def together(self) -> Counter[str]:
        counts = Counter[str]()
        for own in self.counts.values():
            counts.update(own)
        return counts


class Vocabulary(NamedTuple):
    """Learnt entries, in the order in which a larger size takes them."""

    pipeline: tokenizers.Tokenizer
    special: Sequence[str]
    # With the special tokens, the entries that every size has.
    fixed: int
    learnt: list[str]
    # The model of a tokenizer.json that has these learnt entries.
    model_of: Callable[[Sequence[str]], Spec]
    # The text of each flawed entry, by the smallest size that would have had it.
    left_out: Sequence[tuple[int, bytes]] = ()

    @property
    def size(self) -> int:
        return self.fixed + len(self.learnt)

    def tokenizer(self, size: int) -> CausalTokenizer:
        """Of this size or, if there are too few entries, of them all."""
        added = [special_token(name, number) for number, name in enumerate(self.special)]
        model = self.model_of(self.learnt[: max(0, size - self.fixed)])
        spec = json.loads(self.pipeline.to_str()) | {"model": model, "added_tokens": added}
        return CausalTokenizer(spec, roles_of(self.special))


def train(family: str, words: Words, size: int, special: Sequence[str]) -> Vocabulary:
    """It has at least `size` entries, unless the text runs out of them."""
    for spare in SPARE:
        whole = FAMILIES[family](words, wanted := round(spare * size), special)
        if (sound := _without_flaws(whole)).size >= size or whole.size < wanted - len(special) - 1:
            break
    return sound


def _without_flaws(whole: Vocabulary) -> Vocabulary:
    """What is merged from a flawed entry goes with it. Fused line breaks stay, as a fault of the pattern."""
    tokenizer = whole.tokenizer(whole.size)
    unreachable = set(unreachable_entries(tokenizer, np.zeros(len(tokenizer))))
    special, gone = [name.encode() for name in whole.special], set[str]()
    kept, left_out = list[str](), list[tuple[int, bytes]]()
    parts = {left + right: (left, right) for left, right in reversed(tokenizer.merges)}
    for entry in whole.learnt:
        text = tokenizer.spelling[tokenizer.ids[entry]]
        if flaw_of(text) in (JUNK, MEMORISED):
            left_out.append((whole.fixed + len(kept) + 1, text))
        elif (
            entry not in unreachable
            and gone.isdisjoint(parts.get(entry, ()))
            and not any(map(text.__contains__, special))
        ):
            kept.append(entry)
            continue
        gone.add(entry)
    return whole._replace(learnt=kept, left_out=left_out)


def _bpe(words: Words, size: int, special: Sequence[str]) -> Vocabulary:
    (counts,) = thinned([_in_byte_signs(words.together())], BPE_BYTES)
    model = learn(models.BPE(), trainers.BpeTrainer, counts, size, BYTES, max_token_length=MAX_ENTRY_BYTES)
    return _of_merges(model, words.pattern, special)


def _parity_bpe(words: Words, size: int, special: Sequence[str]) -> Vocabulary:
    """Without translations, a source's compressed size stands for how much it says."""
    starts = ("\n".join(_start_of(words.text[label])).encode() for label in words.counts)
    ratios = [len(text) / len(bz2.compress(text)) for text in starts]
    counts = thinned(list(map(_in_byte_signs, words.counts.values())), PARITY_BYTES)
    model = learn_with_parity(counts, ratios, size - len(BYTES), BYTES, max_token_length=MAX_ENTRY_BYTES)
    return _of_merges(model, words.pattern, special)


def _start_of(documents: Sequence[str]) -> Iterator[str]:
    """Without repeats."""
    room = COMPRESSED_CHARACTERS
    for text in dict.fromkeys(islice(documents, COMPRESSED_CHARACTERS)):
        if room > 0:
            yield text[:room]
        room -= len(text)


def _in_byte_signs(counts: Counter[str]) -> Counter[str]:
    return Counter({word.encode().decode("latin-1").translate(TO_SIGNS): n for word, n in counts.items()})


def _of_merges(model: Spec, pattern: str, special: Sequence[str]) -> Vocabulary:
    def model_of(learnt: Sequence[str]) -> Spec:
        text = {*BYTES, *learnt}
        merges = [[a, b] for a, b in model["merges"] if a + b in text and a in text and b in text]
        return model | {
            "vocab": {entry: n for n, entry in enumerate([*special, *BYTES, *learnt])},
            "merges": merges,
        }

    learnt = [entry for entry in dict.fromkeys(map("".join, model["merges"])) if entry not in special]
    return Vocabulary(byte_pipeline(pattern), special, len(special) + len(BYTES), learnt, model_of)


def _unigram(words: Words, size: int, special: Sequence[str]) -> Vocabulary:
    counts, alphabet = known_stretches(most_frequent(words.together(), UNIGRAM_WORDS * size), COVERAGE)
    model = unigram_model(counts, size, [UNKNOWN], alphabet, FALLBACK_BYTES)
    scores = dict(model["vocab"])
    first = list(
        dict.fromkeys([*special, UNKNOWN, *FALLBACK_BYTES, *(one for one in scores if len(one) == 1)])
    )

    def model_of(learnt: Sequence[str]) -> Spec:
        rows = [[entry, scores.get(entry, 0.0)] for entry in (*first, *learnt)]
        return model | {"vocab": rows, "unk_id": first.index(UNKNOWN)}

    taken = set(first)
    learnt = [entry for entry in scores if entry not in taken]
    return Vocabulary(character_pipeline(words.pattern), special, len(first), learnt, model_of)


BPE, PARITY_BPE, UNIGRAM = "BPE", "Parity-aware BPE", "Unigram"
FAMILIES = {BPE: _bpe, PARITY_BPE: _parity_bpe, UNIGRAM: _unigram}

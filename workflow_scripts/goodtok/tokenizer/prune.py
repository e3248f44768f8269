"""Cut a vocabulary down to the pieces that it emits on a corpus, or to the most frequent of them."""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import numpy as np

from goodtok.config.catalog import COVERAGE
from goodtok.errors import InputError
from goodtok.tokenizer.base import ABSENT, Tokenizer, joined
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.counting import Corpus, alphabet_of, batches_of, partial_counts
from goodtok.tokenizer.pipeline import METASPACE

log = logging.getLogger(__name__)

# Forgetting words bounds the memory. It costs only tokenizing them again.
MAX_REMEMBERED_WORDS = 2_000_000
NO_TEXT = "the corpus holds no text to prune the tokenizer on"


def prune(tokenizer: Tokenizer, corpus: Corpus, keep_first: int = 0) -> Tokenizer:
    """Keep the first entries and the special tokens, then each emitted piece by first appearance."""
    emitted: dict[int, None] = {}
    seen: set[str] = set()
    for lines in batches_of(corpus):
        if isinstance(tokenizer, CausalTokenizer):
            emitted.update(dict.fromkeys(chain.from_iterable(tokenizer.encode_written(lines))))
            continue
        # No piece crosses a space, so a word that was seen before can add nothing.
        fresh = [word for word in dict.fromkeys(" ".join(lines).split(" ")) if word not in seen]
        if len(seen) > MAX_REMEMBERED_WORDS:
            seen.clear()
        seen.update(fresh)
        emitted.update(dict.fromkeys(chain.from_iterable(tokenizer.encode(joined(fresh, " ")))))
    if not emitted:
        raise InputError(NO_TEXT)
    return tokenizer.with_entries(needed_entries(tokenizer, emitted, keep_first))


def needed_entries(tokenizer: Tokenizer, emitted: Iterable[int], keep_first: int = 0) -> list[str]:
    return list(
        _reserved(tokenizer, keep_first) | _irreplaceable(tokenizer) | _with_parts(tokenizer, emitted)
    )


def shrink(tokenizer: Tokenizer, corpus: Corpus, size: int, keep_first: int = 0) -> Tokenizer:
    """Keep the corpus's characters, so that its words stay known, and then the most frequent pieces."""
    counts = _count_pieces(tokenizer, corpus)
    texts = [surface.text.decode(errors="ignore") for surface in tokenizer.surfaces()]
    emitted = [piece for piece in np.argsort(-counts, kind="stable").tolist() if counts[piece]]
    if not emitted:
        raise InputError(NO_TEXT)
    kept = _reserved(tokenizer, keep_first)
    if tokenizer.byte_entries():
        kept |= _irreplaceable(tokenizer)
    else:
        seen: Counter[str] = Counter()
        for piece in set(emitted) - set(tokenizer.special_ids):
            seen[texts[piece]] += int(counts[piece])
        alphabet = {"", *alphabet_of(seen, 1 if isinstance(tokenizer, CausalTokenizer) else COVERAGE)}
        kept |= _with_parts(tokenizer, (piece for piece, text in enumerate(texts) if text in alphabet))
    if len(kept) > size:
        raise InputError(
            f"size {size} is too small: the corpus's characters and reserved entries need {len(kept)}"
        )
    for piece in emitted:
        new = [entry for entry in _with_parts(tokenizer, [piece]) if entry not in kept]
        if len(kept) + len(new) <= size:
            kept.update(dict.fromkeys(new))
    if len(kept) < size:
        log.warning("the corpus uses only %d of the %d entries asked for", len(kept), size)
    return tokenizer.with_entries(list(kept))


def _count_pieces(tokenizer: Tokenizer, corpus: Corpus) -> np.ndarray:
    counts = np.zeros(len(tokenizer))
    if isinstance(tokenizer, CausalTokenizer):
        for documents in batches_of(corpus):
            pieces = np.fromiter(chain.from_iterable(tokenizer.encode_written(documents)), int)
            counts += np.bincount(pieces, minlength=len(tokenizer))
        return counts
    for spaced in partial_counts(corpus, MAX_REMEMBERED_WORDS // 4):
        pieces, sizes = tokenizer.encode_words(list(spaced))
        counts += np.bincount(pieces, np.repeat(list(spaced.values()), sizes), len(tokenizer))
    return counts


def _reserved(tokenizer: Tokenizer, keep_first: int) -> dict[str, None]:
    first = {*range(min(keep_first, len(tokenizer))), *tokenizer.special_ids} - {ABSENT}
    if isinstance(tokenizer, CausalTokenizer):
        first.update(map(tokenizer.ids.__getitem__, tokenizer.added))
    return _with_parts(tokenizer, sorted(first)) | dict.fromkeys(tokenizer.byte_entries())


def _irreplaceable(tokenizer: Tokenizer) -> dict[str, None]:
    """A causal tokenizer's characters that its bytes cannot stand in for. Without them it would lose text."""
    if not isinstance(tokenizer, CausalTokenizer):
        return {}

    def is_irreplaceable(sign: str) -> bool:
        # The bytes of ▁ would come back as that sign, and not as a space.
        return sign == METASPACE or any(f"<0x{byte:02X}>" not in tokenizer.ids for byte in sign.encode())

    signs = {
        entry: entry.removeprefix(tokenizer.prefix).removesuffix(tokenizer.suffix) for entry in tokenizer.ids
    }
    return {entry: None for entry, sign in signs.items() if len(sign) == 1 and is_irreplaceable(sign)}


def _with_parts(tokenizer: Tokenizer, pieces: Iterable[int]) -> dict[str, None]:
    return dict.fromkeys(part for piece in pieces for part in tokenizer.needed_for(tokenizer.entries[piece]))

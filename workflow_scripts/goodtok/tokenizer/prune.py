"""Cut a vocabulary down to the pieces that it emits on a corpus, or to the most frequent of them."""

import logging
from collections import Counter
from collections.abc import Iterable

import numpy as np

from goodtok.errors import InputError
from goodtok.tokenizer.base import ABSENT, Tokenizer
from goodtok.tokenizer.counting import Corpus, alphabet_of

log = logging.getLogger(__name__)

NO_TEXT = "the corpus holds no text to prune the tokenizer on"


def prune(tokenizer: Tokenizer, corpus: Corpus, keep_first: int = 0) -> Tokenizer:
    """Keep the first entries and the special tokens, then each emitted piece by first appearance."""
    emitted = dict.fromkeys(tokenizer.emitted_pieces(corpus))
    if not emitted:
        raise InputError(NO_TEXT)
    return tokenizer.with_entries(needed_entries(tokenizer, emitted, keep_first))


def needed_entries(tokenizer: Tokenizer, emitted: Iterable[int], keep_first: int = 0) -> list[str]:
    irreplaceable = dict.fromkeys(tokenizer.irreplaceable_entries())
    return list(_reserved(tokenizer, keep_first) | irreplaceable | _with_parts(tokenizer, emitted))


def shrink(tokenizer: Tokenizer, corpus: Corpus, size: int, keep_first: int = 0) -> Tokenizer:
    """Keep the corpus's characters, so that its words stay known, and then the most frequent pieces."""
    counts = tokenizer.piece_counts(corpus)
    texts = [surface.text.decode(errors="ignore") for surface in tokenizer.surfaces()]
    emitted = [piece for piece in np.argsort(-counts, kind="stable").tolist() if counts[piece]]
    if not emitted:
        raise InputError(NO_TEXT)
    kept = _reserved(tokenizer, keep_first)
    if tokenizer.byte_entries():
        kept |= dict.fromkeys(tokenizer.irreplaceable_entries())
    else:
        seen: Counter[str] = Counter()
        for piece in set(emitted) - set(tokenizer.special_ids):
            seen[texts[piece]] += int(counts[piece])
        alphabet = {"", *alphabet_of(seen, tokenizer.coverage)}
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


def _reserved(tokenizer: Tokenizer, keep_first: int) -> dict[str, None]:
    first = {*range(min(keep_first, len(tokenizer))), *tokenizer.reserved_ids()} - {ABSENT}
    return _with_parts(tokenizer, sorted(first)) | dict.fromkeys(tokenizer.byte_entries())


def _with_parts(tokenizer: Tokenizer, pieces: Iterable[int]) -> dict[str, None]:
    return dict.fromkeys(part for piece in pieces for part in tokenizer.needed_for(tokenizer.entries[piece]))

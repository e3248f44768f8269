"""Cut a vocabulary down to the pieces that it emits on a corpus."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from goodtok.corpus.articles import line_batches
from goodtok.errors import InputError
from goodtok.tokenizer.wordpiece import WordPiece, joined

# Forgetting words bounds the memory. It costs only tokenizing them again.
MAX_REMEMBERED_WORDS = 2_000_000


def prune(tokenizer: WordPiece, corpus: Iterable[Path], keep_first: int = 0) -> WordPiece:
    """Keep the first entries and the special tokens, then each emitted piece by first appearance."""
    emitted: dict[int, None] = {}
    seen: set[str] = set()
    for lines in line_batches(corpus):
        # No piece crosses a space, so a word that was seen before can add nothing.
        fresh = [word for word in dict.fromkeys(" ".join(lines).split(" ")) if word not in seen]
        if len(seen) > MAX_REMEMBERED_WORDS:
            seen.clear()
        seen.update(fresh)
        emitted.update(dict.fromkeys(chain.from_iterable(tokenizer.encode(joined(fresh, " ")))))
    if not emitted:
        raise InputError("the corpus holds no text to prune the tokenizer on")
    reserved = sorted({*range(min(keep_first, len(tokenizer))), *tokenizer.special_ids})
    return tokenizer.with_entries(
        [tokenizer.entries[piece] for piece in dict.fromkeys([*reserved, *emitted])]
    )

"""Where a document is cut for scoring. That depends on its text alone, and so is the same for all models."""

from collections.abc import Iterator, Sequence

import regex

from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import ExactLosses

# For `goodtok bits`, whatever the model. This always fits GPT-2.
CUT_BYTES = 1000
# Before the spaces in front of a word, since tokenizers join a space to what follows it.
LAST_GAP = regex.compile(r"(?r)(?<=\S) ")
# In text without spaces, a mark stays with its letter.
LAST_LETTER = regex.compile(r"(?r)(?<=[^\u200d])[^\p{M}\u200d]")


def stretches(document: str, limit: int) -> Iterator[str]:
    """Each has at most `limit` bytes, and together they are the document."""
    start = 0
    while start < len(document):
        end = start + len(document[start : start + limit].encode()[:limit].decode(errors="ignore"))
        if end < len(document):
            earliest = (start + end + 1) // 2
            places = (pattern.search(document, earliest, end + 1) for pattern in (LAST_GAP, LAST_LETTER))
            end = next((place.start() for place in places if place), end)
        yield document[start:end]
        start = end


def fitting_bytes(context: int, in_bytes: bool = False) -> int:
    """So many fit under any tokenizer, with the token and the space that may come before them.

    A context in bytes holds that many of average text, so room is left for text that takes more tokens.
    """
    return round(0.7 * context) if in_bytes else context - 2


def encoded_stretches(
    tokenizer: CausalTokenizer, documents: Sequence[str], limit: int, losses: ExactLosses
) -> tuple[list[int], list[list[int]]]:
    """The number of each stretch's document, and its ids. What decoding does not restore joins `losses`."""
    parts = [list(stretches(document, limit)) for document in documents]
    first, later = [own[0] for own in parts], [part for own in parts for part in own[1:]]
    encoded = tokenizer.encode_written(first) + tokenizer.encode_continued(later)
    for text, ids in zip(first + later, encoded, strict=True):
        losses.add(text, tokenizer.decode(ids))
    return [*range(len(parts)), *(number for number, own in enumerate(parts) for _ in own[1:])], encoded


def exact_losses(tokenizer: CausalTokenizer, documents: Sequence[str]) -> tuple[float, str]:
    """The share of the characters that scoring would not see, and the causes in words."""
    encoded_stretches(tokenizer, documents, CUT_BYTES, losses := ExactLosses(tokenizer))
    return losses.found()

"""A few lines of a text, as a tokenizer cuts them."""

from collections.abc import Sequence
from typing import Any

from goodtok.tokenizer.base import Tokenizer

SAMPLES, SAMPLE_CHARACTERS, USUAL_CHARACTERS = 3, 120, 40
# The documents that are looked at, and the lines of each.
SEARCHED_DOCUMENTS, SEARCHED_LINES = 1000, 100


def sample_sentences(documents: Sequence[str]) -> list[str]:
    """Spread over the text, and of a length that reads well."""
    searched = documents[:: 1 + len(documents) // SEARCHED_DOCUMENTS]
    lines = [line for text in searched for line in text.splitlines()[:SEARCHED_LINES] if line.strip()]
    fitting = [line for line in lines if USUAL_CHARACTERS <= len(line) <= SAMPLE_CHARACTERS] or lines
    chosen = fitting[:: max(1, len(fitting) // SAMPLES)][:SAMPLES]
    return list(dict.fromkeys(line[:SAMPLE_CHARACTERS].rstrip() for line in chosen))


def cuts(tokenizer: Tokenizer, sentence: str) -> dict[str, Any]:
    """Tokens that share a character, as its bytes do, make one part. A space goes with the part after it."""
    pieces, offsets = tokenizer.encode_with_offsets(sentence)
    parts: list[dict[str, Any]] = []
    done = waiting = 0
    for piece, (start, end) in zip(pieces, offsets.tolist(), strict=True):
        if start == end or not tokenizer.spelling[piece].strip():
            waiting += 1
            continue
        if start >= done or not parts:
            parts.append({"text": "", "tokens": 0, "unknown": False})
        part = parts[-1]
        part["text"] += sentence[done:end]
        part["tokens"] += 1 + waiting
        part["unknown"] |= piece == tokenizer.unknown
        done, waiting = max(done, end), 0
    return {"text": sentence, "tokens": len(pieces), "parts": parts}

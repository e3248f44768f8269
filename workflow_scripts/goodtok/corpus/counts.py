"""What counting tells of a tokenizer, before any training: its tokens, and the bits of a bigram table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from goodtok.corpus.cuts import encoded_stretches
from goodtok.corpus.shards import HELDOUT_TEXT, open_blocks
from goodtok.files import read_json
from goodtok.formats.text import read_documents
from goodtok.stats.bigrams import bigram_bits
from goodtok.stats.resampling import in_blocks
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import ExactLosses

COUNTS_FORMAT = 1
# Counting this many takes half a gigabyte.
MAX_TOKENS, BLOCK = 20_000_000, 128


def count_shards(
    shards: Path, tokenizer: CausalTokenizer, whole: CausalTokenizer, text_bytes: int, cut_bytes: int
) -> dict[str, Any]:
    """The table learns from `text_bytes`, spread over the shards. `whole` is the tokenizer before pruning."""
    train = read_json(shards / "index.json")["splits"]["train"]
    blocks = open_blocks(shards, "train", min(BLOCK, train["tokens"]))
    wanted = min(text_bytes / train["bytes"] * train["tokens"], MAX_TOKENS)
    rows = int(np.clip(round(wanted / blocks.shape[1]), 1, len(blocks)))
    seen, heldout = blocks[np.arange(rows) * len(blocks) // rows], list(read_documents(shards / HELDOUT_TEXT))
    return {
        "format": COUNTS_FORMAT,
        "entries": len(whole),
        "bigram_bits_per_byte": bigram_score(tokenizer, seen, heldout, cut_bytes),
        "counted_bytes": round(seen.size * train["bytes"] / train["tokens"]),
        "tallies": in_blocks(token_tallies(whole, heldout)).tolist(),
    }


def bigram_score(
    tokenizer: CausalTokenizer, seen: np.ndarray, heldout: Sequence[str], cut_bytes: int
) -> float:
    """In bits per byte, on the stretches that a model is scored on."""
    _, encoded = encoded_stretches(tokenizer, heldout, cut_bytes, ExactLosses(tokenizer))
    return bigram_bits(seen, encoded, len(tokenizer)) / len("".join(heldout).encode())


def token_tallies(tokenizer: CausalTokenizer, documents: Sequence[str]) -> np.ndarray:
    """The tokens and the bytes of each."""
    tokens = map(len, tokenizer.encode_written(documents))
    return np.array([[count, len(text.encode())] for count, text in zip(tokens, documents, strict=True)])

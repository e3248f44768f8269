"""What counting tells of a tokenizer, before any training: its tokens, and the bits of a bigram table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from goodtok.corpus.cuts import encoded_stretches
from goodtok.corpus.documents import HeldOut
from goodtok.corpus.mixture import HELDOUT_FILE, read_heldout
from goodtok.corpus.shards import open_blocks
from goodtok.files import read_json
from goodtok.stats.bigrams import bigram_bits
from goodtok.stats.resampling import by_shares, in_blocks
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import ExactLosses

COUNTS_FORMAT = 1
# For a table that no model's score is set against.
BIGRAM_CUT_BYTES = 128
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
    seen = blocks[np.arange(rows) * len(blocks) // rows]
    return {
        "format": COUNTS_FORMAT,
        "entries": len(whole),
        "counted_bytes": round(seen.size * train["bytes"] / train["tokens"]),
        **count_heldout(tokenizer, whole, seen, read_heldout(shards / HELDOUT_FILE), cut_bytes),
    }


def count_heldout(
    tokenizer: CausalTokenizer,
    whole: CausalTokenizer,
    seen: np.ndarray,
    sources: Sequence[HeldOut],
    cut_bytes: int,
) -> dict[str, Any]:
    """For a mixture, by its shares and for each of its sources."""
    shares = [own.share for own in sources]
    bits = [bigram_score(tokenizer, seen, own.documents, cut_bytes) for own in sources]
    tallies = [in_blocks(token_tallies(whole, own.documents)) for own in sources]
    each = {
        source.label: {"bigram_bits_per_byte": score, "bytes_per_token": own[:, 1].sum() / own[:, 0].sum()}
        for source, score, own in zip(sources, bits, tallies, strict=True)
        if source.label
    }
    found = {
        "bigram_bits_per_byte": float(np.dot(shares, bits)),
        "tallies": by_shares(tallies, shares).tolist(),
    }
    return found | ({"sources": each} if each else {})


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

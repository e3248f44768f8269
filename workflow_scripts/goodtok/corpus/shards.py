"""Token shards: a flat file of ids for each split, which training maps into memory."""

import hashlib
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from goodtok.corpus.cuts import exact_losses
from goodtok.corpus.mixture import read_heldout, write_heldout
from goodtok.errors import InputError
from goodtok.files import atomic_file, check_format, read_json, write_json
from goodtok.formats.articles import line_batches
from goodtok.formats.text import read_documents
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.fit import warn_of_losses
from goodtok.tokenizer.health import MAX_LOST_EXACTLY

SHARD_FORMAT = 1
# mBERT's 119,547 entries do not fit 16 bits.
TOKEN = np.dtype("<u4")


def check_losses(name: Path, tokenizer: Any, heldout: Path) -> None:
    if not tokenizer.is_exact:
        warn_of_losses(name, tokenizer, chain.from_iterable(line_batches([heldout])))
        return
    share, losses = exact_losses(tokenizer, list(read_documents(heldout)))
    if share > MAX_LOST_EXACTLY:
        raise InputError(
            f"{name} loses {losses}. That would make a causal model's task easier, so none is trained"
            " with it. Take its models out of the study, or give them a tokenizer that loses nothing"
        )


def write_shards(tokenizer: Tokenizer, texts: dict[str, Path], folder: Path) -> None:
    splits = {}
    for split, text in texts.items():
        digest, count, size = hashlib.sha256(), 0, 0
        with atomic_file(folder / f"{split}.bin", "wb") as file:
            for lines in line_batches([text]):
                ids = np.fromiter(chain.from_iterable(tokenizer.encode_corpus(lines)), TOKEN)
                file.write(ids.tobytes())
                digest.update(ids.tobytes())
                count, size = count + len(ids), size + len("".join(lines).encode())
        splits[split] = {"tokens": count, "sha256": digest.hexdigest()}
        if tokenizer.is_exact:
            splits[split]["bytes"] = size
    if tokenizer.is_exact:
        write_heldout(read_heldout(texts["heldout"]), folder)
    write_json(
        folder / "index.json", {"format": SHARD_FORMAT, "vocabulary": len(tokenizer), "splits": splits}
    )


def open_blocks(folder: Path, split: str, size: int) -> np.ndarray:
    """The split's stream as [blocks, size], without the tail that fills no block."""
    index, path = read_json(folder / "index.json"), folder / f"{split}.bin"
    check_format(index.get("format"), SHARD_FORMAT, folder)
    tokens = index["splits"][split]["tokens"]
    if path.stat().st_size != tokens * TOKEN.itemsize:
        raise InputError(f"{path} is damaged: it does not hold the {tokens:,} tokens that its index lists")
    if tokens < size:
        raise InputError(f"{path} holds {tokens} tokens, fewer than one block of {size}")
    return np.memmap(path, TOKEN, "r", shape=(tokens // size, size))

"""Bits per byte: how well a causal model predicts a text, whatever its tokenizer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import PreTrainedModel

from goodtok.corpus.cuts import encoded_stretches
from goodtok.corpus.mixture import read_heldout
from goodtok.formats.articles import BATCH_CHARACTERS
from goodtok.models.causal import check_fit, context_of, load_causal_lm
from goodtok.models.memory import CPU, in_passes, unless_out_of_memory
from goodtok.models.next_token import token_losses
from goodtok.parallel import shards
from goodtok.progress import Progress
from goodtok.stats.resampling import by_shares, in_blocks, ratio_of_sums
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import ExactLosses
from goodtok.training.device import place_for_scoring

UNSCORED = -100
# Of one pass, by the kind of device.
MAX_LOGITS = {"cpu": 2**24, "cuda": 2**28}
MAX_TOKENS = {"cpu": 2**11, "cuda": 2**14}


class Window(NamedTuple):
    owner: int
    ids: Sequence[int]
    # Those at its start that are only context.
    known: int


def scoring_model(place: Path | str) -> PreTrainedModel:
    """In full fp32, so that a score does not depend on the device."""
    place_for_scoring((model := load_causal_lm(place)).to)
    return model.eval()


def score_file(
    model: PreTrainedModel, tokenizer: CausalTokenizer, file: Path, cut_bytes: int
) -> dict[str, Any]:
    """A mixture's record is by its shares, and holds that of each of its `sources`."""
    sources = read_heldout(file)
    each = {own.label: score_documents(model, tokenizer, own.documents, cut_bytes) for own in sources}
    if "" in each:
        return each[""]
    records, shares = list(each.values()), [own.share for own in sources]
    tallies = by_shares([np.array(record["tallies"]) for record in records], shares)
    return {
        **dict(zip(("bits_per_byte", "low", "high"), ratio_of_sums(*tallies.T), strict=True)),
        **{
            key: sum(own[key] for own in records)
            for key in ("bytes", "tokens", "documents", "beyond_context")
        },
        "trivial": float(np.dot(shares, [record["trivial"] for record in records])),
        **{key: max(records, key=lambda own: own["lost"])[key] for key in ("cut_bytes", "lost", "losses")},
        "tallies": tallies.tolist(),
        "sources": each,
    }


def score_documents(
    model: PreTrainedModel, tokenizer: CausalTokenizer, documents: Iterable[str], cut_bytes: int
) -> dict[str, Any]:
    """`tallies` holds the bits and the bytes of each document or, if there are many, of neighbouring ones."""
    check_fit(model, tokenizer)
    losses, byte_counts, tallies = ExactLosses(tokenizer), np.zeros(256), []
    tokens = windowed = 0
    for batch in shards(documents, len, BATCH_CHARACTERS):
        owners, encoded = encoded_stretches(tokenizer, batch, cut_bytes, losses)
        bits = np.bincount(owners, _bits_on_any_device(model, tokenizer.bos, encoded))
        tallies.append(np.stack([bits, [len(text.encode()) for text in batch]], axis=1))
        byte_counts += np.bincount(np.frombuffer("".join(batch).encode(), np.uint8), minlength=256)
        tokens += sum(map(len, encoded))
        windowed += sum(len(ids) >= context_of(model) for ids in encoded)
    whole, shares = np.concatenate(tallies), byte_counts[byte_counts > 0] / byte_counts.sum()
    value, low, high = ratio_of_sums(*whole.T)
    return {
        "bits_per_byte": value,
        "bytes": int(byte_counts.sum()),
        "tokens": tokens,
        "documents": len(whole),
        "low": low,
        "high": high,
        "trivial": float(-shares @ np.log2(shares)),
        "cut_bytes": cut_bytes,
        "beyond_context": windowed,
        **dict(zip(("lost", "losses"), losses.found(), strict=True)),
        "tallies": in_blocks(whole).round(3).tolist(),
    }


@torch.no_grad()
def bits_of(model: PreTrainedModel, bos: int, sequences: Sequence[Sequence[int]]) -> np.ndarray:
    """Of each sequence, after the token that opens a document."""
    device, nats = model.device, np.zeros(len(sequences))
    room = min(
        MAX_TOKENS[device.type], MAX_LOGITS[device.type] // model.get_input_embeddings().num_embeddings
    )
    windows = sorted(_windows(sequences, context_of(model) - 1), key=lambda window: -len(window.ids))
    with Progress("window", len(windows)) as progress:
        found = in_passes(partial(_nats_of, model, bos), windows, _padded_within, room)
        for window, value in zip(windows, found, strict=True):
            nats[window.owner] += value
            progress.tick(1)
    return nats / math.log(2)


def _bits_on_any_device(model: PreTrainedModel, bos: int, sequences: Sequence[Sequence[int]]) -> np.ndarray:
    with unless_out_of_memory():
        return bits_of(model, bos, sequences)
    return bits_of(model.to(CPU), bos, sequences)


def _padded_within(windows: list[Window], tokens: int) -> Iterator[list[Window]]:
    done = 0
    while done < len(windows):
        yield (batch := windows[done : done + max(1, tokens // len(windows[done].ids))])
        done += len(batch)


def _nats_of(model: PreTrainedModel, bos: int, batch: list[Window]) -> list[float]:
    # Padding comes last, where no scored token can see it.
    inputs, targets = (np.full((len(batch), len(batch[0].ids)), fill) for fill in (bos, UNSCORED))
    for row, (_, ids, known) in enumerate(batch):
        inputs[row, 1 : len(ids)], targets[row, known : len(ids)] = ids[:-1], ids[known:]
    given, wanted = (torch.from_numpy(ids).to(model.device) for ids in (inputs, targets))
    return token_losses(model, given, wanted).double().sum(1).tolist()


def _windows(sequences: Sequence[Sequence[int]], room: float) -> Iterator[Window]:
    """Where a sequence is too long, each further window is full, and at least half of it is context."""
    for owner, ids in enumerate(sequences):
        size = end = int(min(len(ids), room))
        if ids:
            yield Window(owner, ids[:end], 0)
        while end < len(ids):
            new = min(max(1, size // 2), len(ids) - end)
            end += new
            yield Window(owner, ids[end - size : end], size - new)

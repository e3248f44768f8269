"""What counting and the gates say of one candidate, and the files that hold this for all of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import Field

from goodtok.config.base import Settings
from goodtok.config.target import Target
from goodtok.corpus.counts import BIGRAM_CUT_BYTES, bigram_score
from goodtok.screening.gates import LOSSLESS, UNUSED, faults_of
from goodtok.screening.sample import Sample
from goodtok.stats.resampling import in_blocks
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import tally

SCREENING_FORMAT = 1
# Patterns are compared on a smaller sample, and so only with each other.
Round = Literal["pattern", "final", "rival"]


class OnSource(Settings):
    # With one more for each byte that is lost.
    tokens: int
    bytes: int
    # Unset where text is lost.
    bigram_bits: float | None = None
    # The first two for each held-out document, of finalists and rivals.
    tallies: list[tuple[int, int]] = Field(default_factory=list)


class Counted(Settings):
    label: str
    round: Round
    entries: int
    sources: dict[str, OnSource]
    # These three are by the sources' shares.
    tokens_per_byte: float
    cost: float
    bigram_bits: float | None = None
    unused: float
    # By gate.
    faults: dict[str, str] = Field(default_factory=dict)
    family: str = ""
    pattern: str = ""
    # The junk and the memorised strings that its training had learnt.
    left_out: int = 0


class Source(Settings):
    share: float
    sampled_bytes: int


class Screened(Settings):
    target: str
    sources: dict[str, Source]
    # The label of the pattern that the final round has.
    pattern: str
    candidates: list[Counted]
    # Labels. The first is the choice by counts.
    finalists: list[str]
    # On too little text, and on families that could not be trained.
    notes: list[str]


@dataclass(eq=False)
class Candidate:
    counted: Counted
    # It is made again when it is needed, since all of them together would fill the memory.
    tokenizer: Callable[[], CausalTokenizer]
    # By gate, and of what was left out.
    examples: dict[str, list[str]] = field(default_factory=dict)


def examine(make: Callable[[], CausalTokenizer], sample: Sample, target: Target, **facts: Any) -> Candidate:
    tokenizer = make()
    tallies = [tally(tokenizer, documents) for documents in sample.documents]
    faults, unused = faults_of(tokenizer, tallies)
    if facts["round"] == "pattern":
        faults.pop(UNUSED, None)  # The size is not theirs to choose.
    seen, scored = sample.for_bigrams
    ids = np.fromiter(chain.from_iterable(tokenizer.encode_corpus(seen)), int)[None]
    sources = {}
    for source, documents, own, text in zip(sample.heldout, sample.documents, tallies, scored, strict=True):
        rows = in_blocks(np.stack([own.tokens + own.lost_bytes, documents.sizes], axis=1))
        bits = None if LOSSLESS in faults else bigram_score(tokenizer, ids, text, BIGRAM_CUT_BYTES)
        tokens, size = rows.sum(axis=0).tolist()
        sources[source.label] = OnSource(tokens=tokens, bytes=size, bigram_bits=bits, tallies=rows.tolist())
    weighted = [(source.share, sources[source.label]) for source in sample.heldout]
    tokens_per_byte = sum(share * own.tokens / own.bytes for share, own in weighted)
    counted = Counted(
        **facts,
        entries=len(tokenizer),
        sources=sources,
        tokens_per_byte=tokens_per_byte,
        cost=target.operations_per_token(len(tokenizer)) * tokens_per_byte,
        bigram_bits=None
        if LOSSLESS in faults
        else sum(share * (own.bigram_bits or 0) for share, own in weighted),
        unused=unused,
        faults={gate: fault.sentence for gate, fault in faults.items()},
    )
    return Candidate(counted, make, {gate: fault.examples for gate, fault in faults.items()})

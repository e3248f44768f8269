"""What a trial must know of its request, its text and its tokenizers, before it chooses a size."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np

from goodtok.artifacts.render.markup import Table
from goodtok.config.catalog import TokenizerTraining
from goodtok.config.mixture import Mixing
from goodtok.config.recipes import Equal
from goodtok.config.target import Target
from goodtok.corpus.counts import BIGRAM_CUT_BYTES, count_heldout
from goodtok.corpus.cuts import CUT_BYTES, exact_losses
from goodtok.corpus.documents import Division, divide, shuffle_key
from goodtok.corpus.mixture import Mixture
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.sources.named import tokenizer_path
from goodtok.starters.twins import HEAPS_EXPONENT, checkpoint_row, distinct_labels, sample_of
from goodtok.stats.compute import Counts
from goodtok.stats.uncertainty import MIN_ITEMS
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer
from goodtok.tokenizer.families import train_tokenizer
from goodtok.tokenizer.health import MAX_LOST_EXACTLY
from goodtok.tokenizer.prune import needed_entries
from goodtok.training.objectives import CAUSAL

# Its models are scored on the text itself, so a trial needs no labels.
OBJECTIVE = CAUSAL
FAMILY: Final = "byte-bpe"
MIN_BYTES, HELDOUT_BYTES = 100_000, 200_000
# Tokenizers are first ranked on this much text.
SURVEYED_BYTES, DRAWN_BYTES = 1_500_000, 15_000_000
# A vocabulary with more entries is pruned, wherever it comes from.
LARGE = 5_000
# On the cost that rules a tokenizer out, since the verdict counts again, on more text.
SURVEY_MARGIN = 1.08


class Request(NamedTuple):
    files: list[Path]
    # Each one's label, and its path or its name on the hub.
    tokenizers: list[tuple[str, str]]
    # Of the tokenizers to train.
    sizes: list[int]
    minutes: float
    # Unset, the tokenizers are judged for the target.
    equal: Equal | None
    name: str | None
    encoding: str
    field: str | None
    # Whether those that counting rules out get twins too.
    trains_all: bool = False
    # Unset, the files are pooled.
    mixing: Mixing | None = None

    @property
    def digests(self) -> list[str]:
        """Whatever the flags' order. The second is that of release 0.1, whose trials go on as they began."""
        files = [str(file.resolve()) for file in self.files]
        ordered = self._replace(tokenizers=sorted(self.tokenizers), sizes=sorted(self.sizes))
        older = self._replace(equal=self.equal or "compute")
        mixing = [self.mixing.as_dict()] if self.mixing else []
        return [json_digest([files, *values, *mixing])[:12] for values in (ordered[1:-1], older[1:-2])]


class Finalist(NamedTuple):
    place: int


class Contender(NamedTuple):
    label: str
    # Its row of catalog.checkpoints, the size to train, or its place in a design.
    origin: dict[str, Any] | int | Finalist
    entries: int
    # Those of them that the surveyed text needs.
    needed: int
    bytes_per_token: float
    bigram_bits: float
    # Of its ids for that text.
    cuts: int

    @property
    def is_pruned(self) -> bool:
        return self.entries > LARGE

    def trained_entries(self, text_bytes: float) -> int:
        """About as many as its twins get, if it is pruned on so much text."""
        grown = self.needed * max(1, text_bytes / SURVEYED_BYTES) ** HEAPS_EXPONENT
        return min(self.entries, round(grown)) if self.is_pruned else self.entries

    def cost(self, target: str) -> float:
        return Target.named(target).operations_per_token(self.entries) / self.bytes_per_token


def survey_text(request: Request, files: list[Path]) -> tuple[Division, list[str]]:
    """Its division, and a sample. `files` are the request's, with each dump's text in its place."""
    if request.mixing:
        mixture = Mixture(files, request.mixing, HELDOUT_BYTES, request.encoding, request.field)
        require_enough(mixture.division)
        return mixture.division, surveyed_sample(mixture)
    refuse_unused_field(files, request.encoding, request.field)

    def documents() -> Iterator[str]:
        return (text for file in files for text in read_documents(file, request.encoding, request.field))

    require_enough(division := divide(documents(), HELDOUT_BYTES))
    training = (text for text in documents() if shuffle_key(text) not in division.heldout)
    return division, sample_of(training, SURVEYED_BYTES / division.training_bytes)


def scored_bytes(text: Division) -> int | None:
    """Of each source, if enough whole documents of each would take too long to score."""
    sources = len(text.of_mixture)
    if not sources or text.heldout_bytes <= 1.5 * HELDOUT_BYTES:
        return None
    return max(HELDOUT_BYTES // sources, MIN_ITEMS * CUT_BYTES)


def surveyed_sample(mixture: Mixture) -> list[str]:
    """Parts of more documents, since a few long ones would not have the sources' shares."""
    drawn = (text for label in mixture.shares for text in mixture.training_text(label, DRAWN_BYTES))
    return sample_of(drawn, SURVEYED_BYTES / min(DRAWN_BYTES, mixture.division.training_bytes))


def require_enough(division: Division) -> None:
    if division.total_bytes < MIN_BYTES:
        raise InputError(
            f"too little text: a trial needs at least {MIN_BYTES:,} bytes, and this has"
            f" {division.total_bytes:,}. A few megabytes are best. `goodtok compare` works on any amount"
        )
    if len(division.heldout) < MIN_ITEMS:
        raise InputError(
            f"too few documents: {MIN_ITEMS} different ones are held out, and most of the text must be left"
            f" to train on, so give at least {4 * MIN_ITEMS}. A source or markup file is one document. In a"
            " plain file each line is one, so put each paragraph on a line of its own"
        )


def survey_tokenizers(
    request: Request, text: Division, sample: list[str]
) -> tuple[list[Contender], list[str]]:
    """Those that can take part, in an order of their own, and a sentence on each that cannot."""
    contenders, refusals, heldout = list[Contender](), [], list(text.heldout.values())
    if len(request.tokenizers) + len(request.sizes) >= 2:
        for label, name in sorted(request.tokenizers):
            tokenizer = load_causal_tokenizer(tokenizer_path(name))
            lost, losses = exact_losses(tokenizer, heldout)
            if lost <= MAX_LOST_EXACTLY:
                contenders.append(_counted(label, checkpoint_row(name), tokenizer, sample, text))
                continue
            refusals.append(
                f"{label} is refused a verdict, because losing text makes its task easier: it loses {losses}."
            )
    if len(contenders) + len(request.sizes) < 2:
        advice = "A trial needs two tokenizers to compare. Add one with -t, or with --train 4000."
        raise InputError(" ".join([*refusals, advice]))
    for size in sorted(request.sizes):
        training = TokenizerTraining(size=size, family=FAMILY)
        trained = train_tokenizer([sample], training, OBJECTIVE.tokenizer_form)
        assert isinstance(trained, CausalTokenizer)
        contenders.append(_counted(f"Own BPE ({size:,})", size, trained, sample, text)._replace(entries=size))
    labels = distinct_labels([one.label for one in contenders])
    return [one._replace(label=label) for one, label in zip(contenders, labels, strict=True)], refusals


def _counted(
    label: str,
    origin: dict[str, Any] | int,
    tokenizer: CausalTokenizer,
    sample: list[str],
    text: Division,
) -> Contender:
    ids = np.fromiter(chain.from_iterable(tokenizer.encode_corpus(sample)), np.int64)
    needed = len(needed_entries(tokenizer, np.unique(ids).tolist()))
    counts = count_heldout(tokenizer, tokenizer, ids[None], text.sources, BIGRAM_CUT_BYTES)
    (tokens, size), bits = np.sum(counts["tallies"], axis=0), counts["bigram_bits_per_byte"]
    return Contender(label, origin, len(tokenizer), needed, size / tokens, bits, hash(ids.tobytes()))


def ruled_out(contenders: list[Contender], target: str) -> list[Contender]:
    """Those that lose to another by counts alone. The best keeps a rival, so that its quality is measured."""
    counts = [Counts(one.cost(target), one.bigram_bits) for one in contenders]
    # One that is given twice is there to show what chance does to twins.
    given = Counter(one.cuts for one in contenders)
    beaten = [
        one
        for one, own in zip(contenders, counts, strict=True)
        if given[one.cuts] == 1 and any(other.beats(own, SURVEY_MARGIN) for other in counts)
    ]
    if len(beaten) == len(contenders) - 1:
        beaten.remove(min(beaten, key=lambda one: one.cost(target)))
    return beaten


def first_ranking(contenders: list[Contender], target: str) -> Table:
    cheapest = min(one.cost(target) for one in contenders)
    rows = [
        [
            one.label,
            f"{one.bigram_bits:.3f}",
            f"{one.bytes_per_token:.2f}",
            f"{one.cost(target) / cheapest:.2f}",
        ]
        for one in sorted(contenders, key=lambda one: one.bigram_bits)
    ]
    caption = (
        "A first ranking, from counts in a sample of the text. Bigrams: the bits per byte of a table of token"
        f" pairs. Cost: that of a byte to a {target} model, against the cheapest. Lower is better in both."
    )
    return Table(caption, ["Tokenizer"], ["Bigrams", "Bytes per token", "Cost"], [rows])

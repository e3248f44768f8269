"""A corpus of several sources. Each has its own held-out documents, and is sampled to have its share."""

import json
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from goodtok.config.mixture import Mixing
from goodtok.corpus.cuts import CUT_BYTES, stretches
from goodtok.corpus.documents import KEYS, Division, HeldOut, divide, shuffle_key
from goodtok.corpus.leaks import HeldOutSpans
from goodtok.errors import InputError
from goodtok.files import check_format, numbered_lines, read_json, write_json, write_json_lines
from goodtok.formats.articles import BATCH_CHARACTERS
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.parallel import shards
from goodtok.stats.uncertainty import MIN_ITEMS

log = logging.getLogger(__name__)

# It lies beside the held-out documents, and says whose they are.
SOURCES_FILE, SOURCES_FORMAT, HELDOUT_FILE = "sources.json", 1, "heldout.jsonl"
# A source with too few documents is cut into at least so many passages, within these bounds in bytes.
PASSAGES, SHORTEST_PASSAGE, LONGEST_PASSAGE = 400, 200, 4000
NOTABLE_PASSES = 1.25

Reader = Callable[[], Iterable[str]]


class Mixture:
    """It keeps only the held-out text in memory, and reads a source anew whenever that is needed."""

    def __init__(
        self, files: Sequence[Path], mixing: Mixing, heldout_bytes: int, encoding: str, field: str | None
    ) -> None:
        if len(mixing.labels) != len(files):
            raise InputError(f"the mixture has {len(mixing.labels)} labels for {len(files)} files")
        refuse_unused_field(files, encoding, field)
        self._readers, self.divisions = dict[str, Reader](), dict[str, Division]()
        for label, own in mixing.grouped(files).items():
            read = partial(_documents, own, encoding, field)
            self._add(label, read, max(1, heldout_bytes // len(mixing.sources)))
        self.shares = mixing.shares({label: own.training_bytes for label, own in self.divisions.items()})
        parts = self.divisions.values()
        self.division = Division(
            {key: text for own in parts for key, text in own.heldout.items()},
            sum(own.heldout_bytes for own in parts),
            sum(own.training_bytes for own in parts),
            sum(own.total_bytes for own in parts),
            [
                HeldOut(label, self.shares[label], [*own.heldout.values()], own.training_bytes)
                for label, own in self.divisions.items()
            ],
        )

    def _add(self, label: str, read: Reader, heldout_bytes: int) -> None:
        division = divide(read(), heldout_bytes)
        if len(division.heldout) < MIN_ITEMS:
            length = min(max(SHORTEST_PASSAGE, division.total_bytes // PASSAGES), LONGEST_PASSAGE)
            read = partial(_passages, read, length)
            division = divide(read(), heldout_bytes)
        if not division.training_bytes:
            raise InputError(
                f"{label} has only {division.total_bytes:,} bytes of text, which is too little to hold some"
                " out and train on the rest"
            )
        self._readers[label], self.divisions[label] = read, division

    def training_text(self, label: str, sample_bytes: int | None) -> Iterator[str]:
        """A document's content decides whether it is drawn, so the same text always gives the same sample."""
        own = self.divisions[label]
        passes = _passes(self.division, self.shares[label], own.training_bytes, sample_bytes)
        for done in range(math.ceil(round(passes, 6))):
            share = round(passes - done, 6)
            lowest = 0 if share >= 1 else KEYS * (1 - share * own.training_bytes / own.total_bytes)
            for document in self._readers[label]():
                if (key := shuffle_key(document)) >= lowest and key not in self.division.heldout:
                    yield document


def repeats(division: Division, sample_bytes: int | None) -> list[str]:
    """A sentence on each source that is too small for its weight."""
    return [
        f"{own.label} has {own.training_bytes:,} bytes to train on, so it is repeated {passes:,.1f} times"
        f" to fill its share of {own.share:.0%}. Give more of it, or lower its weight."
        for own in division.of_mixture
        if (passes := _passes(division, own.share, own.training_bytes, sample_bytes)) > NOTABLE_PASSES
    ]


def _passes(whole: Division, share: float, own_bytes: int, sample_bytes: int | None) -> float:
    """Over a source's training text. A sample is never larger than all the sources together."""
    return share * min(sample_bytes or math.inf, whole.training_bytes) / own_bytes


def _documents(files: Sequence[Path], encoding: str, field: str | None) -> Iterator[str]:
    return (document for file in files for document in read_documents(file, encoding, field))


def _passages(read: Reader, length: int) -> Iterator[str]:
    return (passage for document in read() for passage in stretches(document, length) if passage.strip())


def write_mixture(
    mixture: Mixture, output: Path, sample_bytes: int | None, scored_bytes: int | None = None
) -> None:
    sources, spans = mixture.division.sources, HeldOutSpans(mixture.division.heldout.values())

    def training_documents() -> Iterator[dict[str, str]]:
        total = 0
        for label, share, *_ in sources:
            size = 0
            for text in filter(None, map(spans.removed_from, mixture.training_text(label, sample_bytes))):
                size += len(text.encode())
                yield {"text": text, "source": label}
            log.info("%s: %s bytes for training, for a share of %.1f%%", label, f"{size:,}", 100 * share)
            if not size:
                log.warning("No text of %s is in the sample. Raise its weight, or give more of it.", label)
            total += size
        if not total:
            raise InputError("no document is left to train on. Give more text, or more varied text")
        log.info("%s", spans.summary("documents"))

    for warning in repeats(mixture.division, sample_bytes):
        log.warning("%s", warning)
    write_json_lines(output / "train.jsonl", training_documents())
    write_heldout([excerpts(own, scored_bytes) if scored_bytes else own for own in sources], output)


def excerpts(source: HeldOut, scored_bytes: int) -> HeldOut:
    """One from anywhere in each document, since openings are alike, and from enough for an interval."""
    limit, found, size = max(CUT_BYTES, scored_bytes // len(source.documents)), list[str](), 0
    for document in sorted(source.documents, key=shuffle_key):
        if size >= scored_bytes and len(found) >= MIN_ITEMS:
            break
        # The last is only a remainder.
        parts = [part for part in stretches(document, limit) if part.strip()]
        found.append(parts[shuffle_key(document) % max(1, len(parts) - 1)])
        size += len(found[-1].encode())
    return source._replace(documents=found)


def batches_of_sources(files: Sequence[Path], labels: Sequence[str]) -> Iterator[list[str]]:
    """Of the training text that `write_mixture` wrote."""
    rows = (json.loads(line) for file in files for _, line in numbered_lines(file))
    return shards((row["text"] for row in rows if row.get("source") in labels), len, BATCH_CHARACTERS)


def write_heldout(sources: Sequence[HeldOut], folder: Path) -> None:
    write_json_lines(folder / HELDOUT_FILE, ({"text": text} for own in sources for text in own.documents))
    if sources[0].label:
        rows = [{"label": label, "share": share, "documents": len(own)} for label, share, own, _ in sources]
        write_json(folder / SOURCES_FILE, {"format": SOURCES_FORMAT, "sources": rows})


def read_heldout(file: Path) -> list[HeldOut]:
    documents, listing = read_documents(file), file.with_name(SOURCES_FILE)
    if file.name != HELDOUT_FILE or not listing.exists():
        return [HeldOut("", 1, list(documents))]
    listed = read_json(listing)
    check_format(listed.get("format"), SOURCES_FORMAT, listing)
    return [
        HeldOut(row["label"], row["share"], list(islice(documents, row["documents"])))
        for row in listed["sources"]
    ]

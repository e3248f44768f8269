"""The corpus of masked models: its first articles are held out, and the rest is training text."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from goodtok.config.catalog import HELDOUT_BYTES
from goodtok.corpus.documents import shuffle_key
from goodtok.corpus.extract import written_lines
from goodtok.corpus.leaks import HeldOutSpans
from goodtok.errors import InputError
from goodtok.files import atomic_file
from goodtok.formats.articles import size_in_bytes, write_article

log = logging.getLogger(__name__)

KEPT_OUT = "keep_out_of_corpus"
HELD_OUT, FOR_TRAINING, REPEATED = "held out", "for training", "mostly the same as held-out text"


class Segmented(NamedTuple):
    source_bytes: int
    sentences: list[str]
    rejected_by: str | None


def write_splits(
    articles: Iterable[Segmented],
    paragraphs: Path,
    output: Path,
    heldout_bytes: int,
    as_in_paper: bool,
    share: float = 1,
) -> None:
    """The `articles` are this `share` of the paragraphs."""
    counts, size = Counter[str](), round(share * paragraphs.stat().st_size)
    if heldout_bytes == HELDOUT_BYTES and not as_in_paper:
        heldout_bytes = min(heldout_bytes, size // 10)
        fated = _within(articles, heldout_bytes, size // 10)
    else:
        if heldout_bytes == HELDOUT_BYTES and size <= heldout_bytes:
            heldout_bytes = max(1, size // 10)
        elif size > heldout_bytes > size / 2:
            log.warning(
                "%s: over half of it is held out; set the corpus's heldout_bytes to %d",
                paragraphs,
                size // 10,
            )
        fated = _starting_within(articles, heldout_bytes)
    with atomic_file(output / "heldout.txt") as heldout, atomic_file(output / "train.txt") as train:
        for fate, sentences in fated if as_in_paper else _without_leaks(fated):
            counts[fate] += 1
            if fate in (HELD_OUT, FOR_TRAINING):
                write_article(heldout if fate == HELD_OUT else train, sentences)
        summary = ", ".join(f"{count:,} {fate}" for fate, count in sorted(counts.items()))
        if not counts[FOR_TRAINING] and counts[f"dropped by {KEPT_OUT}"]:
            raise InputError(
                f"{paragraphs}: no text is left to train on ({summary}). {KEPT_OUT} takes out each line that"
                " holds a dev or test sentence. Give one sentence on a line, a segmenter, or other text."
            )
        if not counts[FOR_TRAINING] and counts[REPEATED]:
            raise InputError(f"{paragraphs}: no text is left to train on ({summary}). Give more varied text")
        if not counts[HELD_OUT] or not counts[FOR_TRAINING]:
            raise InputError(
                f"{paragraphs}: both held-out and training text are needed, but its {size:,} bytes"
                f" gave these articles: {summary or 'none'}. The first {heldout_bytes:,} bytes are held"
                " out. Set the corpus's heldout_bytes to about a tenth of its size, and check its filter"
            )
    log.info("articles: %s", summary)


# What becomes of an article, and its sentences.
Fated = Iterator[tuple[str, list[str]]]


def _starting_within(articles: Iterable[Segmented], heldout_bytes: int) -> Fated:
    done = 0
    for article in articles:
        fate = HELD_OUT if done < heldout_bytes else FOR_TRAINING
        yield f"dropped by {article.rejected_by}" if article.rejected_by else fate, article.sentences
        done += article.source_bytes


def _within(articles: Iterable[Segmented], wanted: int, most: int) -> Fated:
    """An article that would pass `most` is for training. It is cut instead, if too little is held out yet."""
    done, held = 0, 0
    for article in articles:
        size, fits = size_in_bytes(article.sentences) + 1, done + article.source_bytes <= most
        if article.rejected_by:
            yield f"dropped by {article.rejected_by}", []
        elif fits and done < wanted:
            held += size
            yield HELD_OUT, article.sentences
        elif held > wanted / 2 or (held and done >= wanted):
            yield FOR_TRAINING, article.sentences
        else:
            head, rest = _cut(article.sentences, wanted - held - 2)
            held, done = wanted, wanted
            yield from ((fate, lines) for fate, lines in ((HELD_OUT, head), (FOR_TRAINING, rest)) if lines)
        done += article.source_bytes


def _cut(sentences: list[str], size: int) -> tuple[list[str], list[str]]:
    """At most `size` bytes, and the rest: after a sentence if possible, and else after a word."""
    text = "\n".join(sentences) + "\n"
    head = text.encode()[: max(0, size)].decode(errors="ignore")
    end = next((place for place in map(head.rfind, "\n ") if place > len(head) / 2), len(head))
    return written_lines([text[:end]]), written_lines([text[end:].removeprefix(" ")])


def _without_leaks(fated: Fated) -> Fated:
    """All held-out articles come before the first one for training."""
    heldout, spans, heldout_keys = list[str](), None, set[int]()
    for fate, sentences in fated:
        text = "\n".join(sentences)
        if fate == HELD_OUT:
            heldout += [text, *sentences]
            heldout_keys.add(shuffle_key(text))
        if fate != FOR_TRAINING:
            yield fate, sentences
            continue
        spans = spans or HeldOutSpans(heldout)
        left = "" if shuffle_key(text) in heldout_keys else spans.removed_from(text)
        if left:
            yield fate, sentences if left == text else written_lines([left])
        else:
            yield REPEATED, []
    if spans:
        log.info("%s", spans.summary("articles"))

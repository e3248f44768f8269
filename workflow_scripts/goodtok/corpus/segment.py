"""From paragraphs to sentences, filtered and divided into held-out and training text."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from goodtok.config.catalog import HELDOUT_BYTES, ArticleFilter
from goodtok.corpus.extract import clean_lines
from goodtok.corpus.overlap import Finder
from goodtok.corpus.pieces import WHOLE, Piece, piece_lines
from goodtok.corpus.quality import rejection
from goodtok.corpus.udpipe import load_pipeline, split_sentences
from goodtok.errors import InputError
from goodtok.files import atomic_file, numbered_lines, write_json_lines
from goodtok.formats.articles import as_articles, size_in_bytes, write_article
from goodtok.parallel import ordered_map

log = logging.getLogger(__name__)

KEPT_OUT = "keep_out_of_corpus"


class Segmented(NamedTuple):
    source_bytes: int
    sentences: list[str]
    rejected_by: str | None


def segment_corpus(
    paragraphs: Path,
    model: Path | None,
    output: Path,
    heldout_bytes: int,
    bounds: ArticleFilter | None,
    processes: int,
    without: Sequence[Path] = (),
) -> None:
    """`without` are files of examples, whose sentences are left out."""
    articles = _segmented(paragraphs, WHOLE, model, bounds, processes)
    _write_splits(_cleared(articles, without), paragraphs, output, heldout_bytes)


def segment_piece(
    paragraphs: Path,
    piece: Piece,
    model: Path | None,
    output: Path,
    bounds: ArticleFilter | None,
    processes: int,
) -> None:
    write_json_lines(output, _segmented(paragraphs, piece, model, bounds, processes))


def join_sentences(
    paragraphs: Path, pieces: list[Path], output: Path, heldout_bytes: int, without: Sequence[Path] = ()
) -> None:
    articles = (Segmented(*json.loads(line)) for piece in pieces for _, line in numbered_lines(piece))
    _write_splits(_cleared(articles, without), paragraphs, output, heldout_bytes)


def _cleared(articles: Iterable[Segmented], examples: Sequence[Path]) -> Iterator[Segmented]:
    if not examples:
        yield from articles
        return
    finder, removed = Finder(examples), 0
    for article in articles:
        kept = article.sentences if article.rejected_by else finder.without_examples(article.sentences)
        removed += len(article.sentences) - len(kept)
        is_emptied = not (kept or article.rejected_by)
        yield Segmented(0, [], KEPT_OUT) if is_emptied else article._replace(sentences=kept)
    log.info("%s took out %s lines", KEPT_OUT, f"{removed:,}")


def _segmented(
    paragraphs: Path, piece: Piece, model: Path | None, bounds: ArticleFilter | None, processes: int
) -> Iterator[Segmented]:
    if model:
        load_pipeline(model)
    articles = as_articles(piece_lines(paragraphs, piece))
    return ordered_map(partial(_segment, model, bounds), articles, size_in_bytes, processes)


def _write_splits(articles: Iterable[Segmented], paragraphs: Path, output: Path, heldout_bytes: int) -> None:
    """The articles that start within the first `heldout_bytes` are held out, or else a tenth."""
    counts: Counter[str] = Counter()
    done, size = 0, paragraphs.stat().st_size
    if heldout_bytes == HELDOUT_BYTES and size <= heldout_bytes:
        heldout_bytes = max(1, size // 10)
    elif size > heldout_bytes > size / 2:
        log.warning(
            "%s: over half of it is held out; set the corpus's heldout_bytes to %d", paragraphs, size // 10
        )
    with atomic_file(output / "heldout.txt") as heldout, atomic_file(output / "train.txt") as train:
        for article in articles:
            if article.rejected_by:
                counts[f"dropped by {article.rejected_by}"] += 1
            else:
                is_heldout = done < heldout_bytes
                write_article(heldout if is_heldout else train, article.sentences)
                counts["held out" if is_heldout else "for training"] += 1
            done += article.source_bytes
        summary = ", ".join(f"{count:,} {fate}" for fate, count in sorted(counts.items()))
        if not counts["for training"] and counts[f"dropped by {KEPT_OUT}"]:
            raise InputError(
                f"{paragraphs}: no text is left to train on ({summary}). {KEPT_OUT} takes out each line that"
                " holds a dev or test sentence. Give one sentence on a line, a segmenter, or other text."
            )
        if not counts["held out"] or not counts["for training"]:
            raise InputError(
                f"{paragraphs}: both held-out and training text are needed, but its {done:,} bytes"
                f" gave these articles: {summary or 'none'}. The first {heldout_bytes:,} bytes are held"
                " out. Set the corpus's heldout_bytes to about a tenth of its size, and check its filter"
            )
    log.info("articles: %s", summary)


def _segment(model: Path | None, bounds: ArticleFilter | None, article: list[str]) -> Segmented:
    lines = (
        split_sentences(model, line) if model else [" ".join(line.split())] for line in clean_lines(article)
    )
    sentences = [sentence for line in lines for sentence in line]
    if not sentences:
        return Segmented(size_in_bytes(article) + 1, [], "having no text")
    return Segmented(size_in_bytes(article) + 1, sentences, rejection(sentences, bounds) if bounds else None)

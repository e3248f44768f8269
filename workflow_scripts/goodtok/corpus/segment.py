"""From paragraphs to sentences, filtered and cleared of the tasks' dev and test examples."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from goodtok.config.catalog import ArticleFilter
from goodtok.corpus.chunks import Chunk, chunk_lines
from goodtok.corpus.documents import KEYS, shuffle_key
from goodtok.corpus.extract import clean_lines, written_lines
from goodtok.corpus.overlap import Finder
from goodtok.corpus.quality import rejection
from goodtok.corpus.splits import KEPT_OUT, Segmented
from goodtok.corpus.udpipe import load_pipeline, split_sentences
from goodtok.files import numbered_lines
from goodtok.formats.articles import as_articles, size_in_bytes
from goodtok.parallel import ordered_map

log = logging.getLogger(__name__)


def segment_articles(
    paragraphs: Path,
    chunk: Chunk,
    model: Path | None,
    bounds: ArticleFilter | None,
    processes: int,
    as_in_paper: bool,
    share: float = 1,
) -> Iterator[Segmented]:
    """Only a random `share` of them is kept."""
    if model:
        load_pipeline(model)
    articles = as_articles(chunk_lines(paragraphs, chunk))
    return ordered_map(
        partial(_segment, model, bounds, as_in_paper, share), articles, size_in_bytes, processes
    )


def read_segmented(chunks: list[Path]) -> Iterator[Segmented]:
    return (Segmented(*json.loads(line)) for chunk in chunks for _, line in numbered_lines(chunk))


def without_examples(articles: Iterable[Segmented], examples: Sequence[Path]) -> Iterator[Segmented]:
    """`examples` are files of a dataset, whose sentences are left out."""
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


def _segment(
    model: Path | None, bounds: ArticleFilter | None, as_in_paper: bool, share: float, article: list[str]
) -> Segmented:
    if share < 1 and shuffle_key("".join(article)) >= share * KEYS:
        return Segmented(0, [], "sample_bytes")
    size = size_in_bytes(list(map(str.strip, article)) if as_in_paper else article) + 1
    if model:
        sentences = [sentence for line in clean_lines(article) for sentence in split_sentences(model, line)]
    elif as_in_paper:
        sentences = [" ".join(line.split()) for line in written_lines(article)]
    else:
        sentences = written_lines(article)
    if not sentences:
        return Segmented(size, [], "having no text")
    return Segmented(size, sentences, rejection(sentences, bounds) if bounds else None)

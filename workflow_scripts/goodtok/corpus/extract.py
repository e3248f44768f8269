"""From wikitext to paragraphs, with WikiExtractor."""

import logging
import re
import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape

from wikiextractor.extract import Extractor, clean, compact, ignoreTag

from goodtok.config.catalog import Extraction
from goodtok.corpus.chunks import WHOLE, Chunk
from goodtok.corpus.dump import Page, read_pages
from goodtok.corpus.markup import mend_wikitext, without_leftovers
from goodtok.errors import InputError
from goodtok.parallel import ordered_map

log = logging.getLogger(__name__)

# The study's --ignored_tags, whose content stays in the text, and `a`, which WikiExtractor always adds.
UNWRAPPED_TAGS = (
    "a abbr b big blockquote br center cite em font h1 h2 h3 h4 hiero hr i kbd nowiki p plaintext poem ref s"
    " span strike strong sub sup tt u var"
)
# As the study's --filter_disambig_pages: only the English template names, at the start of a line.
DISAMBIGUATION = re.compile(r"^(\{\{disambig(uation)?(\|[^}]*)?\}\}|__DISAMBIG__)", re.MULTILINE)


def extract_articles(
    dump: Path,
    footnotes: bool = True,
    processes: int = 1,
    extraction: Extraction = "corrected",
    piece: Chunk = WHOLE,
) -> Iterator[list[str]]:
    """Each article as its title and its paragraphs. `piece` is the chunk that --piece names."""
    pages = (page for page in read_pages(dump, piece) if not DISAMBIGUATION.search(page.wikitext))
    convert = partial(paragraphs, footnotes=footnotes, extraction=extraction)
    count = 0
    for lines in ordered_map(convert, pages, lambda page: len(page.wikitext), processes):
        if lines:
            count += 1
            yield lines
    if piece == WHOLE:
        _require_articles(dump, count)
    log.info("extracted %s articles", f"{count:,}")


def join_paragraphs(dump: Path, chunks: list[Path], output: IO[str]) -> None:
    _require_articles(dump, sum(chunk.stat().st_size for chunk in chunks))
    for chunk in chunks:
        with chunk.open(encoding="utf-8") as text:
            shutil.copyfileobj(text, output)


def _require_articles(dump: Path, amount: int) -> None:
    if amount == 0:
        raise InputError(f"{dump} holds no articles")


def paragraphs(page: Page, footnotes: bool = True, extraction: Extraction = "corrected") -> list[str]:
    """Template pages are not loaded, as in the study, so only parser functions such as formatnum expand."""
    extractor = Extractor("", "", "", page.title, [], ignored_tag_patterns=_tag_patterns(footnotes))
    # Extractor.clean_text would take the date from the clock, and the corpus would change from day to day.
    words = {"pagename": page.title, "fullpagename": page.title}
    words |= zip(("currentyear", "currentmonth", "currentday"), page.timestamp[:10].split("-"), strict=False)
    for name, value in words.items():
        extractor.magicWords[name] = value
    corrected = extraction == "corrected"
    wikitext = mend_wikitext(page.wikitext, page.hidden_namespaces) if corrected else page.wikitext
    # WikiExtractor expects the text as it stands in the XML file.
    text = clean(extractor, escape(wikitext, {'"': "&quot;"}), expand_templates=True, html_safe=False)
    lines = compact(text, extractor=extractor)
    return clean_lines([page.title, *(without_leftovers(lines) if corrected else lines)])


def clean_lines(lines: list[str]) -> list[str]:
    return list(map(str.strip, written_lines(lines)))


def written_lines(lines: list[str]) -> list[str]:
    """Break at U+2028 and its kin, which UDPipe would keep inside a word. Drop NULs and empty lines."""
    # An entity such as &#55357; becomes a lone surrogate, which UTF-8 cannot hold.
    text = re.sub("[\0\ud800-\udfff]", "", "\n".join(lines))
    return list(filter(str.strip, text.splitlines()))


@cache
def _tag_patterns(footnotes: bool) -> list[Any]:
    return [ignoreTag(tag) for tag in UNWRAPPED_TAGS.split() if footnotes or tag != "ref"]

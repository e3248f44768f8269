"""The articles of a MediaWiki XML dump.

WikiExtractor's own reader takes a cut-off dump for a short one, so an XML parser reads it here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from goodtok.archives import DECOMPRESSION_ERRORS
from goodtok.corpus.chunks import WHOLE, Chunk
from goodtok.corpus.dump_chunks import xml_of
from goodtok.errors import InputError

# The namespaces of files and of categories.
HIDDEN_KEYS = ("6", "14")


class Page(NamedTuple):
    title: str
    timestamp: str
    wikitext: str
    # What the wiki calls files and categories.
    hidden_namespaces: tuple[str, ...] = ()


def read_pages(path: Path, chunk: Chunk = WHOLE) -> Iterator[Page]:
    """Pages of the main namespace that are not redirects."""
    try:
        root: Any = None
        hidden: tuple[str, ...] = ()
        for event, element in _events(xml_of(path, chunk), may_be_empty=chunk.number > 1):
            root = element if root is None else root
            if element is root and _name(root) != "mediawiki":
                raise InputError(f"{path} is not a Wikipedia dump: its root element is <{_name(root)}>")
            if event == "end" and _name(element) == "namespace" and element.get("key") in HIDDEN_KEYS:
                hidden += (element.text or "",)
            if event == "end" and _name(element) == "page":
                if element.findtext("{*}ns") == "0" and element.find("{*}redirect") is None:
                    yield _page(element, hidden)
                root.clear()
    except (ParseError, *DECOMPRESSION_ERRORS) as error:
        if getattr(error, "errno", None):  # The disk's fault, and not the dump's.
            raise
        is_relative = chunk.number > 1 and isinstance(error, ParseError)
        where = f" (counted within piece {chunk.number})" if is_relative else ""
        raise InputError(f"{path} is truncated, damaged or no Wikipedia dump: {error}{where}") from None


def _events(xml: Iterator[bytes], may_be_empty: bool) -> Iterator[Any]:
    parser: Any = XMLPullParser(("start", "end"))
    for data in xml:
        parser.feed(data)
        yield from parser.read_events()
        may_be_empty = False
    if not may_be_empty:
        parser.close()
        yield from parser.read_events()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _page(element: Element, hidden: tuple[str, ...]) -> Page:
    newest = "{*}revision[last()]/{*}"
    title, timestamp, text = (
        element.findtext(path, "") for path in ("{*}title", f"{newest}timestamp", f"{newest}text")
    )
    return Page(title, timestamp, text, hidden)

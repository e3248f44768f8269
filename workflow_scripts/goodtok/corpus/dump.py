"""The articles of a MediaWiki XML dump.

WikiExtractor's own reader takes a cut-off dump for a short one, so an XML parser reads it here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from smart_open.compression import compression_wrapper

from goodtok.archives import DECOMPRESSION_ERRORS
from goodtok.errors import InputError
from goodtok.progress import Progress

# The namespaces of files and of categories.
HIDDEN_KEYS = ("6", "14")


class Page(NamedTuple):
    title: str
    timestamp: str
    wikitext: str
    # What the wiki calls files and categories.
    hidden_namespaces: tuple[str, ...] = ()


def read_pages(path: Path) -> Iterator[Page]:
    """Pages of the main namespace that are not redirects."""
    with (
        path.open("rb") as raw,
        compression_wrapper(raw, "rb", filename=path.name.lower()) as xml,
        Progress("byte", path.stat().st_size) as progress,
    ):
        try:
            events = iterparse(xml, ("start", "end"))
            _, root = next(events)
            if _name(root) != "mediawiki":
                raise InputError(f"{path} is not a Wikipedia dump: its root element is <{_name(root)}>")
            hidden: tuple[str, ...] = ()
            for event, element in events:
                if event == "end" and _name(element) == "namespace" and element.get("key") in HIDDEN_KEYS:
                    hidden += (element.text or "",)
                if event == "end" and _name(element) == "page":
                    if element.findtext("{*}ns") == "0" and element.find("{*}redirect") is None:
                        yield _page(element, hidden)
                    root.clear()
                    progress.tick(raw.tell() - progress.done)
        except (ParseError, *DECOMPRESSION_ERRORS) as error:
            raise InputError(f"{path} is truncated, damaged or no Wikipedia dump: {error}") from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _page(element: Element, hidden: tuple[str, ...]) -> Page:
    newest = "{*}revision[last()]/{*}"
    title, timestamp, text = (
        element.findtext(path, "") for path in ("{*}title", f"{newest}timestamp", f"{newest}text")
    )
    return Page(title, timestamp, text, hidden)

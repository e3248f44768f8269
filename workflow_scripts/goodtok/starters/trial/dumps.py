"""A trial takes the text of a Wikipedia dump's first articles, and keeps it in the study's folder."""

import filecmp
import logging
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from goodtok.archives import DECOMPRESSION_ERRORS, decompressed
from goodtok.files import write_json_lines

log = logging.getLogger(__name__)

DUMP_BYTES = 50_000_000
# Wikimedia also names the parts of a dump like this: enwiki-pages-articles1.xml-p1p41242.bz2
XML_NAME = re.compile(r"\.xml(-p\d+p\d+)?(\.\w+)?$", re.IGNORECASE)


def is_dump(file: Path) -> bool:
    """Any other XML is a markup file like the rest. The reader reports one that is damaged."""
    if file.is_file() and XML_NAME.search(file.name):
        with (
            suppress(ParseError, ValueError, LookupError, *DECOMPRESSION_ERRORS),
            file.open("rb") as raw,
            closing(decompressed(raw, file.name.lower())) as xml,
        ):
            _, root = next(iterparse(xml, ("start",)))
            return root.tag.rpartition("}")[2] == "mediawiki"
    return False


def extract_start(dump: Path, output: Path) -> None:
    from goodtok.corpus.extract import extract_articles

    def first_articles() -> Iterator[dict[str, str]]:
        size = 0
        for text in map("\n".join, extract_articles(dump)):
            yield {"text": text}
            if (size := size + len(text.encode())) > DUMP_BYTES:
                log.warning("The trial takes the first %d MB of text from %s.", DUMP_BYTES // 10**6, dump)
                return

    write_json_lines(output, first_articles())


def free_place(extracted: Path, folder: Path) -> Path:
    """Under its own name or, if another file has that, with a further number."""
    others = (extracted.with_stem(f"{extracted.stem}-{number}") for number in count(2))
    return next(
        place
        for place in (folder / file.name for file in chain([extracted], others))
        if not os.path.lexists(place) or (place.is_file() and filecmp.cmp(place, extracted, shallow=False))
    )

"""A trial takes a sample of a Wikipedia dump's articles, and keeps their text in the study's folder."""

import filecmp
import logging
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree.ElementTree import ParseError, iterparse

from goodtok.archives import DECOMPRESSION_ERRORS, decompressed
from goodtok.corpus.chunks import Chunk
from goodtok.corpus.dump_chunks import can_be_cut
from goodtok.errors import InputError
from goodtok.files import write_json_lines

log = logging.getLogger(__name__)

DUMP_BYTES, PLACES = 50_000_000, 100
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


def extract_sample(dump: Path, output: Path) -> None:
    """A dump begins with its oldest and longest articles, so text is taken from places all over it."""
    from goodtok.corpus.extract import extract_articles

    stored = dump.stat().st_size
    if stored > DUMP_BYTES and not can_be_cut(dump):
        raise InputError(f"{dump} cannot be entered in the middle, for a sample. Give it as .xml or .xml.bz2")

    def articles() -> Iterator[str]:
        if stored <= DUMP_BYTES / 5 or not can_be_cut(dump):
            yield from map("\n".join, extract_articles(dump))
            return
        log.warning("The trial takes up to %d MB of text from all over %s.", DUMP_BYTES // 10**6, dump)
        for number in range(1, PLACES + 1):
            size = 0
            for text in map("\n".join, extract_articles(dump, piece=Chunk(number, PLACES))):
                yield text
                if (size := size + len(text.encode())) > DUMP_BYTES / PLACES:
                    break

    write_json_lines(output, ({"text": text} for text in articles()))


class Texts(NamedTuple):
    """The user's files, with each dump's text in its place."""

    # Where they can be read now, and where the study has them.
    read: list[Path]
    kept: list[Path]
    # What must be copied into the study's folder, by its name there.
    copies: dict[str, Path]


@contextmanager
def with_dumps_extracted(files: list[Path], folder: Path) -> Iterator[Texts]:
    """Nothing is written to the folder, since the study may yet be refused."""
    with TemporaryDirectory(prefix="goodtok-trial-") as scratch:
        extracted = {
            given: Path(scratch, f"text-{number}.jsonl")
            for number, given in enumerate(files, 1)
            if is_dump(given)
        }
        for dump, articles in extracted.items():
            extract_sample(dump, articles)
        places = {dump: free_place(articles, folder) for dump, articles in extracted.items()}
        read, kept = ([paths.get(given, given) for given in files] for paths in (extracted, places))
        yield Texts(
            read, kept, {place.name: extracted[dump] for dump, place in places.items() if not place.exists()}
        )


def free_place(extracted: Path, folder: Path) -> Path:
    """Under its own name or, if another file has that, with a further number."""
    others = (extracted.with_stem(f"{extracted.stem}-{number}") for number in count(2))
    return next(
        place
        for place in (folder / file.name for file in chain([extracted], others))
        if not os.path.lexists(place) or (place.is_file() and filecmp.cmp(place, extracted, shallow=False))
    )

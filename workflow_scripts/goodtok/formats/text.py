"""A user's own text: the lines of a plain file, records of JSON Lines, or a treebank's sentences."""

import io
import logging
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from smart_open.compression import compression_wrapper

from goodtok.archives import DECOMPRESSION_ERRORS, TAR_ENDINGS
from goodtok.errors import InputError
from goodtok.formats.conllu import read_nodes
from goodtok.formats.fields import parse_json, require_column

log = logging.getLogger(__name__)

# Three times War and Peace.
MAX_LINE_CHARACTERS = 10_000_000
# What a byte that is not in the encoding becomes, so that its line can be named.
UNDECODED = re.compile("[\udc80-\udcff]")


def has_suffix(path: Path, *suffixes: str) -> bool:
    return any(suffix.lower() in suffixes for suffix in path.suffixes[-2:])


def read_documents(path: Path, encoding: str = "utf-8", field: str | None = None) -> Iterator[str]:
    """Those that hold text, as they are written. A file without any is an error."""
    usable = empty = 0
    for text in _texts(path, encoding, field):
        if text.strip():
            usable += 1
            yield text
        else:
            empty += 1
    if not usable:
        raise InputError(f"{path} holds no text")
    if empty:
        log.warning("%s: skipped %d records without text", path, empty)


def _texts(path: Path, encoding: str, field: str | None) -> Iterator[str]:
    if path.name.lower().endswith((".zip", ".parquet", *TAR_ENDINGS)):
        raise InputError(
            f"{path}: text must be plain or JSON Lines, at most compressed with gzip, bzip2 or xz"
        )
    if has_suffix(path, ".conllu"):
        yield from (nodes.text or " ".join(nodes.forms()) for nodes in read_nodes(path, encoding))
        return
    if not has_suffix(path, ".jsonl", ".ndjson", ".json"):
        yield from (line for _, line in _lines(path, encoding))
        return
    for number, line in _lines(path, encoding):
        where, line = f"{path}:{number}", line.strip()
        if not line.startswith("{") or line == "{":
            raise InputError(f"{where}: expected JSON Lines, with one whole object on each line")
        record = parse_json(line, str(path), number)
        text = list(record.values())[require_column(list(record), "text", field, where)]
        if not isinstance(text, str | None):
            raise InputError(f"{where}: the text must be a string, not {type(text).__name__}")
        yield (text or "").encode(errors="ignore").decode()  # JSON can hold lone surrogates.


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The non-blank ones. `cat` leaves a byte-order mark wherever one file follows another."""
    advice = "save it as UTF-8, or state its encoding, such as utf-16 or cp1252"
    with path.open("rb") as raw:
        file = io.TextIOWrapper(
            compression_wrapper(raw, "rb", filename=path.name.lower()), encoding, "surrogateescape"
        )
        try:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path}:{number}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                    )
                # Read as UTF-8, every other character of UTF-16 text is a NUL.
                if UNDECODED.search(line) or 3 * line.count("\0") > len(line):
                    raise InputError(f"{path}:{number}: not {encoding.upper()} text; {advice}")
                if (line := line.lstrip("\ufeff").removesuffix("\n")).strip():
                    yield number, line
        except (UnicodeError, *DECOMPRESSION_ERRORS) as error:
            raise InputError(
                f"{path} is truncated, damaged or not {encoding.upper()} text: {error}"
            ) from None

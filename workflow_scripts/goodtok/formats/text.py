"""A user's own text, as it is written, from any kind of file or from a folder of them."""

import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from goodtok.archives import COMPRESSIONS, content_suffix, decompressed, is_archive, naming_damage
from goodtok.decoding import BYTE_ORDER_MARK, NotText, decoded_lines, not_text, with_line_feeds
from goodtok.errors import InputError
from goodtok.formats.conllu import COLUMNS, parse_nodes
from goodtok.formats.documents import Document, TextReading
from goodtok.formats.fields import UnusedField
from goodtok.formats.folders import folder_files, read_folder
from goodtok.formats.kinds import Kind, is_json, is_json_lines, is_treebank, kind_by_name
from goodtok.formats.records import (
    PARQUET_START,
    columnar_documents,
    json_line_records,
    json_records,
    record_documents,
)
from goodtok.formats.rows import take_sample
from goodtok.formats.tables import Table, find_table, find_text_column, table_documents

log = logging.getLogger(__name__)

# Three times War and Peace. It also bounds a file that is one document.
MAX_LINE_CHARACTERS = 10_000_000
SIGNATURE_CHARACTERS = 12
FORMATS = "plain text, source code, CSV, TSV, JSON, JSON Lines, Parquet, Arrow or CoNLL-U"


class TextLayout(NamedTuple):
    kind: Kind
    is_json_lines: bool = False
    table: Table | None = None
    column: int = 0


def has_suffix(path: Path, *suffixes: str) -> bool:
    return content_suffix(path.name) in suffixes


def read_documents(path: Path, encoding: str = "utf-8", field: str | None = None) -> Iterator[str]:
    """Those that hold text, as they are written. A file or folder without any is an error."""
    read, usable, empty = partial(_file_documents, reading=TextReading(encoding, field)), 0, 0
    for document in read_folder(path, read, field) if path.is_dir() else read(path):
        if document.text and not document.text.isspace():
            usable += 1
            yield document.text
        else:
            empty += 1
    if not usable:
        raise InputError(f"{path} holds no text")
    if empty:
        log.warning("%s: skipped %d records without text", path, empty)


def refuse_unused_field(paths: Sequence[Path], encoding: str, field: str | None) -> None:
    """Plain text and source may stand beside the files that have the field, but some file must have it."""
    if not field or not paths:
        return
    files = (file for path in paths for file in (folder_files(path) if path.is_dir() else [path]))
    if not any(_may_have_fields(file, TextReading(encoding, field, needs_field=True)) for file in files):
        raise _unused_field(", ".join(map(str, paths)), field)


def _unused_field(name: str, field: str) -> UnusedField:
    return UnusedField(
        f"{name}: there is no column or key {field!r}, since this is read as plain text."
        " Name none, or give a table the ending .csv or .tsv"
    )


def _may_have_fields(file: Path, reading: TextReading) -> bool:
    """A pipe cannot be read twice. Other faults are left for the reading itself to name."""
    if not file.is_file():
        return True
    with suppress(InputError), naming_damage(file), file.open("rb") as raw:
        try:
            documents_in(decompressed(raw, file.name), str(file), reading)
        except UnusedField:
            return False
        except NotText:
            return kind_by_name(file.name) is not None or content_suffix(file.name) == ".txt"
    return True


def _file_documents(path: Path, reading: TextReading) -> Iterator[Document]:
    if is_archive(path.name):
        raise InputError(f"{path} is an archive. Unpack it, and give its folder or a file of {FORMATS}")
    with naming_damage(path), path.open("rb") as raw:
        yield from documents_in(decompressed(raw, path.name), str(path), reading)


def documents_in(
    file: IO[bytes], name: str, reading: TextReading, layout: TextLayout | None = None
) -> Iterator[Document]:
    """The file is read once, so it may be a pipe. A record without text gives an empty document."""
    kind = layout.kind if layout else kind_by_name(name)
    if kind == "columnar" or (kind is None and _starts_as_parquet(file)):
        return columnar_documents(file, name, reading.field)
    parts = decoded_lines(file, name, reading.encoding, MAX_LINE_CHARACTERS + 1)
    sample = text_sample(parts, name, reading.encoding)
    layout, parts = layout or guess_text_layout(sample, name, reading, kind), chain(sample, parts)
    lines = _limited(parts, name)
    if layout.table:
        return table_documents(lines, layout.table, layout.column, name, reading)
    if layout.is_json_lines:
        return record_documents(json_line_records(lines, name), reading.field)
    if layout.kind == "json":
        is_object = "".join(sample).lstrip().startswith("{")
        return record_documents(json_records(parts, name), reading.field, may_be_settings=is_object)
    if layout.kind == "whole":
        return _whole(parts, name)
    return _sentences(lines, name) if layout.kind == "conllu" else _lines(lines, name)


def guess_text_layout(sample: list[str], name: str, reading: TextReading, kind: Kind | None) -> TextLayout:
    if kind == "json" or (kind is None and is_json(sample)):
        return TextLayout("json", is_json_lines(sample, name))
    if kind is None and is_treebank(sample, len(COLUMNS) - 1) and not reading.field:
        raise InputError(f"{name} looks like a treebank; give it the ending .conllu")
    is_table = kind == "table" or reading.separator is not None
    if kind in (None, "table") and (table := find_table(sample, reading, is_table)):
        return TextLayout("table", table=table, column=find_text_column(table, name, reading))
    if reading.field and reading.needs_field and kind != "columnar":
        raise _unused_field(name, reading.field)
    return TextLayout(kind or "lines")


def _starts_as_parquet(file: IO[bytes]) -> bool:
    return isinstance(file, io.BufferedReader) and file.peek().startswith(PARQUET_START)


def text_sample(lines: Iterator[str], name: str, encoding: str) -> list[str]:
    """A binary file may happen to decode, but it has NULs in its signature, or many of them."""
    try:
        start = "".join(sample := take_sample(lines))
        if "\0" in start[:SIGNATURE_CHARACTERS] or 10 * start.count("\0") > len(start):
            raise not_text(f"{name}:1", encoding)
    except NotText as error:
        if kind_by_name(name) or content_suffix(name) == ".txt":
            raise
        raise NotText(f"{error}. goodtok reads {FORMATS}, plain or as {', '.join(COMPRESSIONS)}") from None
    return sample


def _limited(lines: Iterable[str], name: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise _too_long(f"{name}:{number}")
        yield line


def _too_long(where: str, advice: str = "") -> InputError:
    return InputError(f"{where}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters{advice}")


def _lines(lines: Iterable[str], name: str) -> Iterator[Document]:
    """The non-blank ones. `cat` leaves a byte-order mark wherever one file follows another."""
    for number, line in enumerate(lines, 1):
        if (line := line.lstrip(BYTE_ORDER_MARK).rstrip("\r\n")) and not line.isspace():
            yield Document(f"{name}:{number}", line)


def _whole(lines: Iterable[str], name: str) -> Iterator[Document]:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > MAX_LINE_CHARACTERS:
            raise _too_long(name, " for one document. With the ending .txt, each line would be one")
    if (text := with_line_feeds("".join(kept))).strip():
        yield Document(name, text)


def _sentences(lines: Iterable[str], name: str) -> Iterator[Document]:
    for nodes in parse_nodes(with_line_feeds("".join(lines)), name):
        yield Document(f"{name}:{nodes.lines[0]}", nodes.text or " ".join(nodes.forms()))

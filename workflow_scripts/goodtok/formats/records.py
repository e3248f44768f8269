"""Records with named fields, as a stream: JSON Lines, a JSON array, Parquet or Arrow."""

import io
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any

from goodtok.decoding import BYTE_ORDER_MARK
from goodtok.errors import InputError
from goodtok.formats.documents import Document, text_of
from goodtok.formats.fields import parse_json, require_text_column
from goodtok.formats.rows import take_sample

# The keys under which an object may hold the list of records.
WRAPPERS = ("data", "rows", "examples")
# Its signature, and the first byte of the page or footer that follows.
PARQUET_START = b"PAR1\x15"
BATCH_ROWS = 256
SPACE = re.compile(r"[ \t\r\n]*")
# A fault this near the end of what has been read may be a word or an escape that is cut off.
CUT_CHARACTERS = 12

# Each value with its place.
Records = Iterator[tuple[str, Any]]


def is_json_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and bool(json.loads(line))
    except ValueError:
        return False


def json_line_records(lines: Iterable[str], name: str) -> Records:
    for number, line in enumerate(lines, 1):
        if line := line.lstrip(BYTE_ORDER_MARK).strip():
            yield f"{name}:{number}", parse_json(line, name, number)


def json_records(lines: Iterator[str], name: str) -> Records:
    """The items of an array, or of one that an object wraps, or objects that follow each other."""
    for number, value in enumerate(_JsonStream(lines, name).records(), 1):
        yield f"{name}: record {number}", value


class _JsonStream:
    """json.load would hold a whole array in memory."""

    def __init__(self, lines: Iterator[str], name: str) -> None:
        self.lines, self.name = lines, name
        self.text, self.place, self.lines_before = "", 0, 0

    def records(self) -> Iterator[Any]:
        while sign := self._next_sign():
            if sign == "[":
                yield from self._items()
                continue
            value = self._value()
            wrapped = map(value.get, WRAPPERS) if isinstance(value, dict) and "text" not in value else ()
            yield from next((inner for inner in wrapped if isinstance(inner, list)), [value])

    def _items(self) -> Iterator[Any]:
        self.place += 1
        while self._next_sign() != "]":
            yield self._value()
            if (sign := self._next_sign()) == ",":
                self.place += 1
            elif sign != "]":
                raise self._fault(self.place, "Expecting ',' or ']'")
        self.place += 1

    def _next_sign(self) -> str:
        while True:
            space = SPACE.match(self.text, self.place)
            self.place = space.end() if space else self.place
            if self.place < len(self.text) or not self._read_on():
                return self.text[self.place : self.place + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, self.place = json.JSONDecoder().raw_decode(self.text, self.place)
                return value
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - CUT_CHARACTERS
                if not (is_cut and self._read_on()):
                    raise self._fault(error.pos, error.msg) from None

    def _read_on(self) -> bool:
        """It doubles what is waiting, so that a long value is not parsed again and again."""
        more, size = [], 0
        while size <= len(self.text) - self.place and (part := "".join(take_sample(self.lines))):
            more.append(part)
            size += len(part)
        if more:
            self.lines_before += self.text.count("\n", 0, self.place)
            self.text, self.place = "".join([self.text[self.place :], *more]), 0
        return bool(more)

    def _fault(self, place: int, problem: str) -> InputError:
        line = self.lines_before + self.text.count("\n", 0, place) + 1
        return InputError(f"{self.name}:{line}: not valid JSON: {problem}")


def columnar_documents(file: IO[bytes], name: str, field: str | None) -> Iterator[Document]:
    """Of a Parquet or Arrow file. Only the text and the id are read."""
    import pyarrow
    import pyarrow.parquet

    with ExitStack() as stack:
        # Parquet is read from its end, which a pipe or a compressed stream cannot do.
        if not (file.seekable() and isinstance(getattr(file, "raw", file), io.FileIO | io.BytesIO)):
            shutil.copyfileobj(file, copy := stack.enter_context(TemporaryFile()))
            file = copy
        file.seek(0)
        is_parquet = file.read(len(PARQUET_START)) == PARQUET_START
        file.seek(0)
        try:
            reader = pyarrow.parquet.ParquetFile(file) if is_parquet else pyarrow.ipc.open_stream(file)
            names = (reader.schema_arrow if is_parquet else reader.schema).names
            text = names[require_text_column(names, field, name)]
            kept = list(dict.fromkeys([text, *({"id"} & {*names})]))
            batches = reader.iter_batches(BATCH_ROWS, columns=kept) if is_parquet else reader
            rows = chain.from_iterable(batch.select(kept).to_pylist() for batch in batches)
            for number, row in enumerate(rows, 1):
                where = f"{name}: row {number}"
                yield Document(where, text_of(row[text], text, where), row.get("id"))
        except pyarrow.ArrowException as error:
            raise InputError(f"{name}: not a whole Parquet or Arrow file: {error}") from None


def record_documents(records: Records, field: str | None) -> Iterator[Document]:
    keys, key = None, ""
    for where, record in records:
        if not isinstance(record, dict):
            record = {field or "text": record}
        elif isinstance(record.get("row"), dict):  # The hub's viewer.
            record = record["row"]
        if (found := list(record)) != keys:
            keys, key = found, found[require_text_column(found, field, where)]
        # JSON can hold lone surrogates.
        text = text_of(record[key], key, where).encode(errors="ignore").decode()
        yield Document(where, text, record.get("id"))

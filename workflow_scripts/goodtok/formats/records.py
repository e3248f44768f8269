"""Records with named fields, as a stream: JSON Lines, a JSON array, Parquet or Arrow."""

import io
import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any

from goodtok.decoding import BYTE_ORDER_MARK
from goodtok.errors import InputError
from goodtok.formats.documents import Document, text_of
from goodtok.formats.fields import NoTextColumn, OnlySettings, require_text_column, text_columns
from goodtok.formats.rows import SAMPLE_LINES, take_sample

# The keys under which an object may hold the list of records.
WRAPPERS = ("data", "rows", "examples")
# Its signature, and the first byte of the page or footer that follows.
PARQUET_START = b"PAR1\x15"
ARROW_FILE_START = b"ARROW1"
BATCH_ROWS = 256
SPACE = re.compile(r"[ \t\r\n]*")
# A fault this near the end of what has been read may be a word or an escape that is cut off.
CUT_CHARACTERS = 12

# A value with its place.
Placed = tuple[str, Any]
Records = Iterator[Placed]


def json_line_records(lines: Iterable[str], name: str) -> Records:
    for number, line in enumerate(lines, 1):
        if line := line.lstrip(BYTE_ORDER_MARK).strip():
            try:
                yield f"{name}:{number}", json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(f"{name}:{number}: not valid JSON: {error.msg}") from None


def json_records(lines: Iterator[str], name: str) -> Records:
    """The items of an array, or of one that an object wraps, or objects that follow each other."""
    for number, value in enumerate(_JsonStream(lines, name).records(), 1):
        yield f"{name}: record {number}", value


def _records_in(value: Any) -> Iterable[Any]:
    """An object may wrap its records, or be a table as pandas writes it: by columns, by rows or split."""
    if not isinstance(value, dict) or not value:
        return [value]
    if all(isinstance(inner, dict) and inner for inner in value.values()):
        if all(map(str.isdigit, index := next(iter(value.values())))):
            return ({name: column.get(row) for name, column in value.items()} for row in index)
        if all(map(str.isdigit, value)):
            return value.values()
    wrapped = map(value.get, WRAPPERS) if "text" not in value else ()
    rows = next((inner for inner in wrapped if isinstance(inner, list)), [value])
    if isinstance(value.get("columns"), list) and all(isinstance(row, list) for row in rows):
        return (dict(zip(map(str, value["columns"]), row, strict=False)) for row in rows)
    return rows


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
            yield from _records_in(self._value())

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


def _arrow_batches(file: IO[bytes]) -> Any:
    """Of either of Arrow's formats, the file or the stream."""
    import pyarrow

    is_file = file.read(len(ARROW_FILE_START)) == ARROW_FILE_START
    file.seek(0)
    if not is_file:
        return pyarrow.ipc.open_stream(file)
    reader = pyarrow.ipc.open_file(file)
    batches = map(reader.get_batch, range(reader.num_record_batches))
    return pyarrow.RecordBatchReader.from_batches(reader.schema, batches)


def columnar_documents(file: IO[bytes], name: str, field: str | None) -> Iterator[Document]:
    def text_and_id(names: list[str]) -> list[str]:
        return list(dict.fromkeys([names[require_text_column(names, field, name)], *({"id"} & {*names})]))

    for where, row in columnar_records(file, name, text_and_id):
        text = next(iter(row))
        yield Document(where, text_of(row[text], text, where), row.get("id"))


def columnar_records(file: IO[bytes], name: str, choose: Callable[[list[str]], list[str]] = list) -> Records:
    """Of a Parquet or Arrow file. Only the columns that `choose` picks from all are read."""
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
            reader = pyarrow.parquet.ParquetFile(file) if is_parquet else _arrow_batches(file)
            schema = reader.schema_arrow if is_parquet else reader.schema
            kept = choose(schema.names)
            classes = _class_names(schema, kept)
            batches = reader.iter_batches(BATCH_ROWS, columns=kept) if is_parquet else reader
            rows = chain.from_iterable(batch.select(kept).to_pylist() for batch in batches)
            for number, row in enumerate(rows, 1):
                for column, names in classes.items():
                    row[column] = row[column] and [names.get(value, value) for value in row[column]]
                yield f"{name}: row {number}", row
        except pyarrow.ArrowException as error:
            raise InputError(f"{name}: not a whole Parquet or Arrow file: {error}") from None


def _class_names(schema: Any, columns: list[str]) -> dict[str, dict[int, str]]:
    """Hugging Face datasets store lists of classes as numbers, and their names beside the schema."""
    described, found = json.loads((schema.metadata or {}).get(b"huggingface", "{}")), {}
    for column in columns:
        feature = described.get("info", {}).get("features", {}).get(column, {})
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", {})
        if isinstance(inner, dict) and isinstance(names := inner.get("names"), list):
            found[column] = dict(enumerate(names))
    return found


def viewer_row(record: dict[str, Any], field: str | None) -> dict[str, Any]:
    """The hub's viewer puts each record under `row`."""
    row = record.get("row")
    return (
        row
        if isinstance(row, dict) and ("row_idx" in record or not text_columns([*record], field))
        else record
    )


def record_documents(
    records: Records, field: str | None, may_be_settings: bool = False
) -> Iterator[Document]:
    """Some records may lack the text's key, but fewer than half."""
    keys, key, with_key, without_key = None, "", 0, 0
    fault: NoTextColumn | None = None
    waiting: list[Document] = []
    for where, value in records:
        record = viewer_row(value, field) if isinstance(value, dict) else {field or "text": value}
        try:
            if (found := list(record)) != keys:
                keys, key = found, found[require_text_column(found, field, where)]
        except NoTextColumn as error:
            fault, without_key = fault or error, without_key + 1
            if text_columns(found, field):
                raise
            waiting.append(Document(where, "", record.get("id")))
            if len(waiting) > SAMPLE_LINES + with_key:
                raise fault from None
            continue
        with_key += 1
        yield from waiting
        waiting.clear()
        # JSON can hold lone surrogates.
        text = text_of(record[key], key, where).encode(errors="ignore").decode()
        yield Document(where, text, record.get("id"))
    if fault and without_key >= with_key:
        is_settings = may_be_settings and (with_key, without_key) == (0, 1) and not _holds_records(record)
        raise OnlySettings(str(fault)) if is_settings else fault
    yield from waiting


def _holds_records(record: dict[str, Any]) -> bool:
    return any(isinstance(value, list) and value and isinstance(value[0], dict) for value in record.values())

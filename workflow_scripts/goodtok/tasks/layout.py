"""A task file, and the record of its layout: `guessing` fills that in, and `readers` obey it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from goodtok.archives import Blob
from goodtok.config.datasets import Reading
from goodtok.formats.rows import NO_SEPARATOR, take_sample
from goodtok.formats.text import TextLayout
from goodtok.tasks import Task

# By the keys that a record has, the key of each field. The records of one file may differ.
FieldKeys = dict[tuple[str, ...], dict[str, str]]


@dataclass(frozen=True)
class TaskFile:
    task: Task
    blob: Blob
    reading: Reading
    # Among other files, plain text need not have the column that was asked for.
    is_alone: bool = True

    @property
    def name(self) -> str:
        return self.blob.name

    @cached_property
    def text(self) -> str:
        return self.blob.text(self.reading.encoding)

    @cached_property
    def sample(self) -> list[str]:
        return take_sample(self.blob.lines(self.reading.encoding))


@dataclass(frozen=True)
class FileLayout:
    # One that a user can state, or "fasttext", or "documents" for texts that are to be predicted.
    format: str
    separator: str = NO_SEPARATOR
    quoting: bool = False
    # Whether a space after the separator belongs to it.
    is_spaced: bool = False
    # The examples start below it. 0 without a header.
    header_line: int = 0
    width: int = 0
    # By field, counted from 0.
    columns: dict[str, int] = field(default_factory=dict)
    keys: FieldKeys = field(default_factory=dict)
    is_json_lines: bool = False
    comment_lines: frozenset[int] = frozenset()
    # Where words stand alone, no tag shows that a comma or a hashtag is one.
    has_bare_words: bool = False
    word_prefix: str = ""
    tag_spelling: dict[str, str] = field(default_factory=dict)
    # Of every text.
    label: str | None = None
    documents: TextLayout | None = None

    def in_words(self) -> Iterator[str]:
        yield f"whole texts ({self.documents.kind})" if self.documents else self.format
        if self.separator != NO_SEPARATOR:
            yield f"separator {self.separator!r}"
            yield f"header in line {self.header_line}" if self.header_line else "no header"
        if self.is_spaced:
            yield "a space after each separator"
        if self.quoting:
            yield "quoted cells"
        yield from (f"{name} in column {column + 1}" for name, column in self.columns.items())
        named = (f"{name} in {key!r}" for keys in self.keys.values() for name, key in keys.items())
        yield from dict.fromkeys(named)
        if self.comment_lines:
            yield f"{len(self.comment_lines)} comment lines"
        if self.word_prefix:
            yield f"{self.word_prefix!r} before every word"
        if self.label:
            yield f"the label {self.label!r} throughout"

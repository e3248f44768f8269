"""The one place that guesses a task file's layout. What the user has stated is not guessed."""

import logging
import re
from collections.abc import Callable
from pathlib import PurePath

from goodtok.archives import content_suffix
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS
from goodtok.formats.kinds import KIND_OF_SUFFIX, Kind, is_json, is_treebank, kind_by_name
from goodtok.formats.records import PARQUET_START
from goodtok.formats.text import guess_text_layout, text_sample
from goodtok.tasks.guessing import columns, objects, tables, words
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.readers.texts import FASTTEXT, text_reading

log = logging.getLogger(__name__)

POLARITIES = ("pos", "neg", "positive", "negative")
LISTED_WORDS = re.compile(r"""\[['"]+[^\t\n]+?['"](,? ['"]|\])""")
# The formats that a file's ending shows.
FORMAT_OF_KIND: dict[Kind | None, str] = {"json": "json", "columnar": "parquet", "conllu": "conllu"}
# What the reader of documents calls the formats of task data.
KIND_OF_FORMAT = {name: kind for kind, name in FORMAT_OF_KIND.items()}
KIND_OF_FORMAT |= {"lines": "lines", "files": "whole", "delimited": "table"}


def guess_layout(file: TaskFile) -> FileLayout:
    task = file.task
    name = file.reading.format or (_labelled_format(file) if task.labelled else _unlabelled_format(file))
    if not task.labelled and _holds_texts(file, name):
        layout = _documents_layout(file, KIND_OF_FORMAT.get(name))
    elif name in task.formats:
        layout = DETAILS[name](file, name)
    else:
        raise InputError(f"{file.name}: {task.name} is read from {', '.join(task.formats)}, not from {name}")
    # A dataset may have a file for each of its examples.
    level = logging.DEBUG if name == "files" else logging.INFO
    log.log(level, "%s: read as %s", file.name, ", ".join(layout.in_words()))
    return layout


def _labelled_format(file: TaskFile) -> str:
    task = file.task
    if "lines" in task.formats and _label(file) and not _format_by_name(file):
        return "files" if PurePath(file.name).parent.name.lower() in POLARITIES else "lines"
    if found := _evident_format(file):
        return found
    if task.answers_questions and kind_by_name(file.name) == "table":
        return "records"
    takes_both = task.uses_treebank and "columns" in task.formats
    return "columns" if takes_both and not is_treebank(file.sample) else task.formats[0]


def _unlabelled_format(file: TaskFile) -> str:
    found = _evident_format(file)
    if file.task.answers_questions:
        return found or ("records" if content_suffix(file.name) == ".csv" else "lines")
    if found:
        return "documents" if found == "records" and not words.has_word_lists(file) else found
    if not file.task.labels_words:
        return "delimited" if FASTTEXT.match(file.text.lstrip()) else "documents"
    return "columns" if kind_by_name(file.name) != "whole" and words.has_token_lines(file) else "documents"


def _evident_format(file: TaskFile) -> str | None:
    """The one that the file's name or its first lines show."""
    found = _format_by_name(file) or ("parquet" if file.blob.data.startswith(PARQUET_START) else None)
    if found == "json" or (not found and is_json(file.sample)):
        return "squad" if file.task.answers_questions else "json"
    if found:
        return found
    if file.task.answers_questions:
        return "records" if tables.records_separator(file) else None
    is_listed = file.task.labels_words and LISTED_WORDS.search("".join(file.sample[: HEADER_ROWS + 1]))
    is_table = kind_by_name(file.name) == "table"
    return "records" if is_listed and (is_table or tables.records_separator(file)) else None


def _format_by_name(file: TaskFile) -> str | None:
    """Any ending counts, as in train.conllu.txt."""
    kinds = map(KIND_OF_SUFFIX.get, reversed(PurePath(file.name.lower()).suffixes))
    return next(filter(None, map(FORMAT_OF_KIND.get, kinds)), None)


def _holds_texts(file: TaskFile, name: str) -> bool:
    """Words and questions come from the readers of task data, and texts from that of every command."""
    if file.task.answers_questions or name not in KIND_OF_FORMAT:
        return name in ("lines", "documents")
    if name == "delimited":
        return not FASTTEXT.match(file.text.lstrip())
    if not file.task.labels_words or name in ("lines", "files"):
        return True
    return name != "conllu" and not objects.lists_words(file, name)


def _documents_layout(file: TaskFile, kind: Kind | None) -> FileLayout:
    encoding = file.reading.encoding
    sample = [] if kind == "columnar" else text_sample(file.blob.lines(encoding), file.name, encoding)
    found = guess_text_layout(sample, file.name, text_reading(file), kind or kind_by_name(file.name))
    if not (table := found.table):
        return FileLayout("documents", documents=found)
    header_line = table.rows[0].number if table.has_header else 0
    return FileLayout(
        "documents", table.separator, header_line=header_line, columns={"text": found.column}, documents=found
    )


def _label(file: TaskFile) -> str | None:
    """The stated one, or that in a name such as reviews.pos, books/negative or train/pos/12.txt."""
    path = PurePath(file.name.lower())
    in_name = (word for word in (path.suffix[1:], path.stem, path.parent.name) if word in POLARITIES)
    return file.reading.label or next(in_name, None)


def _with_one_label(file: TaskFile, name: str) -> FileLayout:
    if (label := _label(file)) is None:
        raise InputError(f"{file.name}: neither the file nor its name gives a label; state one")
    return FileLayout(name, label=label)


# By format, what fills in the rest of the layout.
DETAILS: dict[str, Callable[[TaskFile, str], FileLayout]] = {
    "conllu": lambda _, name: FileLayout(name),
    "columns": columns.columns_layout,
    "delimited": tables.delimited_layout,
    "records": tables.records_layout,
    **dict.fromkeys(("lines", "files"), _with_one_label),
    **dict.fromkeys(("json", "parquet", "squad"), objects.objects_layout),
}

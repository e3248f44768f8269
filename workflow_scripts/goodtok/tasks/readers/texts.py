"""Whole texts: one on each line or in each file, or the documents that are to be predicted."""

import io
import logging
import re

from goodtok.errors import InputError
from goodtok.formats.documents import TextReading
from goodtok.formats.text import documents_in
from goodtok.tasks import Task
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.records import Row, Rows
from goodtok.tokenizer.fit import WORD_OR_SIGN

log = logging.getLogger(__name__)

FASTTEXT = re.compile(r"__label__([^\s,;]+) (?!\s*__label__)(.*)")


def read_lines(file: TaskFile, layout: FileLayout) -> Rows:
    lines = file.text.removesuffix("\n").split("\n")
    blank = [number for number, line in enumerate(lines, 1) if not line.strip()]
    if blank and not file.reading.keep_blank_lines:
        log.warning("%s:%d: skipped a blank line (%d in all)", file.name, blank[0], len(blank))
    for number, line in enumerate(lines, 1):
        if line.strip() or file.reading.keep_blank_lines:
            yield Row(f"{file.name}:{number}", {"text": line.rstrip(), "label": layout.label})


def read_whole_file(file: TaskFile, layout: FileLayout) -> Rows:
    yield Row(file.name, {"text": file.text.strip(), "label": layout.label})


def read_fasttext(file: TaskFile, layout: FileLayout) -> Rows:
    for number, line in enumerate(file.text.split("\n"), 1):
        where = f"{file.name}:{number}"
        if found := FASTTEXT.match(line.lstrip()):
            yield Row(where, {"text": found[2].strip(), "label": found[1]})
        elif line.strip():
            raise InputError(f"{where}: expected one __label__ and then a text, as on the first line")


def read_documents(file: TaskFile, layout: FileLayout) -> Rows:
    data = io.BytesIO(file.blob.data)
    for where, text, own_id in documents_in(data, file.name, text_reading(file), layout.documents):
        fields = text_row(file.task, text, where).fields
        yield Row(where, fields if own_id is None else fields | {"id": own_id})


def text_reading(file: TaskFile) -> TextReading:
    stated = file.reading
    return TextReading(
        stated.encoding, stated.text_column, stated.separator, stated.header, stated.quoting, file.is_alone
    )


def text_row(task: Task, line: str, where: str) -> Row:
    if task.answers_questions:
        question, _, context = line.partition("\t")
        if not context.strip():
            raise InputError(f"{where}: expected a question, a tab, and the paragraph that answers it")
        return Row(where, {"question": question.strip(), "context": context.strip()})
    if task.labels_words:
        return Row(where, {"words": WORD_OR_SIGN.findall(line)})
    return Row(where, {"text": line})

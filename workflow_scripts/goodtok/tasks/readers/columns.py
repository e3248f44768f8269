"""A token on each line with its tag, and a blank line between sentences."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from goodtok.errors import InputError
from goodtok.formats.rows import Line
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.records import ENTITY_TAG, EntitySentence, Row, Rows

# FiNER's <HEADLINE> and its kin, without a tag, and CoNLL's document start, with one.
BOUNDARY = re.compile(r"<[A-Z]+>[\s,;]*$|-DOCSTART-|(\"\"|[\s,;])*$")
# What would be an empty row or a comment, were it not among words without tags.
BARE_WORD = re.compile(r"(\s*[,;]|#\S*)\s*")


def read_columns(file: TaskFile, layout: FileLayout) -> Rows:
    task = file.task
    for place, sentence in enumerate(token_sentences(file, layout)):
        word, tag = layout.columns["words"], layout.columns["tags"]
        words = [token.cells[word].removeprefix(layout.word_prefix) for token in sentence]
        tags = [layout.tag_spelling.get(value := token.cells[tag].strip(), value) for token in sentence]
        for token, form, value in zip(sentence, words, tags, strict=True):
            if not form:
                raise InputError(f"{file.name}:{token.number}: the token in column {word + 1} is empty")
            if task.labelled and (
                not value or (task.record is EntitySentence and not ENTITY_TAG.fullmatch(value))
            ):
                fault = f"{file.name}:{token.number}: {value!r} in column {tag + 1} is not a {task.name} tag"
                if place == 0 and token is sentence[0] and not layout.header_line:
                    fault += "; if this is a header, state that with header"
                raise InputError(fault)
        yield Row(f"{file.name}:{sentence[0].number}", {"words": words, "tags": tags})


def token_sentences(file: TaskFile, layout: FileLayout) -> Iterator[list[Line]]:
    def is_boundary(entry: tuple[int, str]) -> bool:
        return bool(BOUNDARY.match(entry[1])) and not is_bare_word(entry[1], layout)

    lines = (
        (number, line)
        for number, line in enumerate(file.text.split("\n"), 1)
        if number > layout.header_line and number not in layout.comment_lines
    )
    sentences = (
        [Line(number, split_line(line, layout.separator)) for number, line in run]
        for is_between, run in groupby(lines, is_boundary)
        if not is_between
    )
    column = layout.columns.get("sentence")
    return sentences if column is None else iter(_by_number(chain.from_iterable(sentences), column))


def is_bare_word(line: str, layout: FileLayout) -> bool:
    return layout.has_bare_words and bool(BARE_WORD.fullmatch(line))


def split_line(line: str, separator: str) -> list[str]:
    """One line of token columns, without empty cells at its end. A lone " is a token."""
    if separator == " ":
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    line = line.rstrip(f" {separator}")
    if '"' not in line:
        return line.split(separator)
    # Between tabs, only a quoted quotation mark or comma, or a line quoted throughout, is taken as quoting.
    if separator == "\t":
        quoted = bool({'""""', '","'} & {*line.split("\t")}) or line[0] == line[-1] == '"'
    else:
        cell = f'(?:"(?:[^"]|"")*"|[^"{re.escape(separator)}]*)'
        quoted = bool(re.fullmatch(f"{cell}(?:{re.escape(separator)}{cell})*", line))
    return next(csv.reader([line], delimiter=separator)) if quoted else line.split(separator)


def _by_number(tokens: Iterable[Line], column: int) -> list[list[Line]]:
    """A column names the sentence on each of its lines, or only on the first."""
    sentences, current = list[list[Line]](), None
    for token in tokens:
        if len(token.cells) == column:
            token.cells.append("")
        name = "".join(token.cells[column : column + 1]).strip()
        if not sentences or name not in ("", current):
            sentences.append([])
            current = name
        sentences[-1].append(token)
    return sentences

"""Of a file with a token on each line: its comments, its header, and the columns of its words and tags."""

import logging
import re
from collections import Counter
from dataclasses import replace
from itertools import chain, islice
from statistics import mode

from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS, column_name, find_column
from goodtok.formats.rows import Line
from goodtok.formats.tables import most
from goodtok.tasks import Task
from goodtok.tasks.guessing.tables import header_among, usual_separator
from goodtok.tasks.labels import prefixed_spelling
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.readers.columns import is_bare_word, split_line, token_sentences
from goodtok.tasks.records import ENTITY_TAG, UPOS, EntitySentence

log = logging.getLogger(__name__)

METADATA = re.compile(r"# [\w. ]+ = ")
# WikiAnn writes its language before every token.
LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*:(?=.)")
# CoNLL-2003 has a column of syntactic chunks, which look like entities.
CHUNKS = {"NP", "VP", "PP"}


def columns_layout(file: TaskFile, name: str) -> FileLayout:
    task, reading, layout = file.task, file.reading, _line_layout(file, name)
    if not (top := list(islice(chain.from_iterable(token_sentences(file, layout)), HEADER_ROWS))):
        return layout
    named = next((line for line in top if _is_header(line.cells, reading, task)), None)
    word, tag = (
        find_column((named or top[0]).cells, field, wanted) if named or wanted else None
        for field, wanted in (("words", reading.text_column), (task.tag_field, reading.label_column))
    )
    if header := header_among(top, named, file):
        layout = replace(layout, header_line=header.number)
        if (column := find_column(header.cells, "sentence")) is not None:
            layout = replace(layout, columns={"sentence": column})
    if not (tokens := list(chain.from_iterable(token_sentences(file, layout)))):
        return layout
    width = _common_width(tokens, file)
    if tag is None:
        tag = _entity_column(tokens, width) if task.record is EntitySentence else _pos_column(tokens, width)
    if word is None:
        numbered = width > 1 + task.labelled and all(token.cells[0].isdigit() for token in tokens)
        word = 1 if numbered or (tag == 0 and width > 1) else 0
    if not (0 <= word < width and 0 <= tag < width):
        raise InputError(f"{file.name} has columns 1 to {width} only")
    values = Counter(token.cells[tag].strip() for token in tokens)
    spelling = prefixed_spelling(values) if task.record is EntitySentence and task.labelled else {}
    if spelling and not any(value.startswith("B") for value in spelling.values()):
        log.warning("%s: its tags mark no beginnings, so neighbours of one type make one entity", file.name)
    prefix = _common_prefix([token.cells[word] for token in tokens])
    columns = {"words": word, "tags": tag} | layout.columns
    return replace(layout, columns=columns, word_prefix=prefix, tag_spelling=spelling)


def _line_layout(file: TaskFile, name: str) -> FileLayout:
    lines, comment = file.text.split("\n"), file.reading.comment
    uncommented = [line for line in lines if not line.startswith("#")]
    separator = file.reading.separator or usual_separator(uncommented, "\t;,") or " "
    may_be_bare = separator == " " and not file.task.labelled
    is_bare = may_be_bare and most(len(line.split()) == 1 for line in lines if line.strip())
    layout = FileLayout(name, separator, has_bare_words=is_bare)
    comments = (
        number
        for number, line in enumerate(lines, 1)
        if (line.startswith(comment) if comment else _is_comment(line, layout, file.task))
    )
    return replace(layout, comment_lines=frozenset(comments))


def _common_width(tokens: list[Line], file: TaskFile) -> int:
    usual = mode(len(token.cells) for token in tokens)
    width = max(usual, 1 + file.task.labelled)
    if odd := next((token for token in tokens if len(token.cells) != width), None):
        raise InputError(
            f"{file.name}:{odd.number}: expected a token and its tag in {width} columns,"
            f" found {len(odd.cells)}"
        )
    return width


def _is_header(cells: list[str], reading: Reading, task: Task) -> bool:
    stated = {"words": reading.text_column, task.tag_field: reading.label_column}
    names = {field: column_name(wanted) for field, wanted in stated.items()}
    # Without a column of tags, a header must still be told from the word "token".
    names = names if task.labelled or find_column(cells, "sentence") is None else {"words": names["words"]}
    return all(find_column(cells, field, name) is not None for field, name in names.items())


def _is_comment(line: str, layout: FileLayout, task: Task) -> bool:
    """The number sign is also a token, and then it has a tag."""
    if not line.startswith(("#", '"#')) or is_bare_word(line, layout):
        return False
    cells = split_line(line, layout.separator)
    if task.record is EntitySentence and not any(map(ENTITY_TAG.fullmatch, cells)) and _is_long_remark(cells):
        return True
    return (
        len(cells) == 1
        or METADATA.match(line) is not None
        or (layout.separator == " " and not ENTITY_TAG.fullmatch(cells[-1]) and len(cells) > 2)
    )


def _is_long_remark(cells: list[str]) -> bool:
    """GermEval gives each sentence's address and date in cells of their own, and KLUE its id and text."""
    return cells[0].startswith(("# ", "## ")) or (cells[0] == "#" and ("://" in cells[-1] or len(cells) > 2))


def _entity_column(tokens: list[Line], width: int) -> int:
    """The first column of entity tags, which in nested annotation is the outer one."""
    for column in (*range(1, width), 0):
        values = Counter(token.cells[column].strip() for token in tokens)
        tags = sum(count for value, count in values.items() if ENTITY_TAG.fullmatch(value))
        if 2 * tags > len(tokens) and not CHUNKS & {value[2:] for value in values}:
            return column
    return width - 1


def _pos_column(tokens: list[Line], width: int) -> int:
    """The column of UPOS tags, or else the last that holds neither chunks nor entities, nor only blanks."""
    universal, others = {*UPOS.split()}, []
    for column in (*range(1, width), 0):
        values = [token.cells[column].strip() for token in tokens]
        if 2 * sum(value.upper() in universal for value in values) > len(values):
            return column
        if column and not all(value in ("_", "-") or ENTITY_TAG.fullmatch(value) for value in values):
            others.append(column)
    return others[-1] if others else width - 1


def _common_prefix(words: list[str]) -> str:
    found = LANGUAGE_PREFIX.match(words[0]) if len(words) > 1 else None
    return found[0] if found and all(word.startswith(found[0]) for word in words) else ""

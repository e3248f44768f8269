"""A token on each line with its tag, and a blank line between sentences."""

import logging
import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from goodtok.archives import Blob
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS, find_column
from goodtok.tasks import Task
from goodtok.tasks.labels import prefixed_spelling
from goodtok.tasks.readers.cells import split_line
from goodtok.tasks.records import ENTITY_TAG, UPOS, EntitySentence, Row, Rows

log = logging.getLogger(__name__)

# FiNER's <HEADLINE> and its kin, without a tag, and CoNLL's document start, with one.
BOUNDARY = re.compile(r"<[A-Z]+>[\s,;]*$|-DOCSTART-|(\"\"|[\s,;])*$")
METADATA = re.compile(r"# [\w. ]+ = ")
# WikiAnn writes its language before every token.
LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*:(?=.)")
# CoNLL-2003 has a column of syntactic chunks, which look like entities.
CHUNKS = {"NP", "VP", "PP"}


class Token(NamedTuple):
    line: int
    cells: list[str]


def read_columns(blob: Blob, reading: Reading, task: Task) -> Rows:
    sentences = _sentences(blob, reading, task)
    if not sentences:
        return
    first = [token for sentence in sentences[:HEADER_ROWS] for token in sentence][:HEADER_ROWS]
    header = next((token for token in first if _is_header(token.cells, reading, task)), None)
    named = header is not None
    header = header or (first[0] if reading.header else None)
    word, tag = (
        find_column((header or first[0]).cells, field, wanted) if named or wanted else None
        for field, wanted in (("words", reading.text_column), (task.tag_field, reading.label_column))
    )
    if header:
        if header is not first[0]:
            log.warning("%s: skipped what stands above the header in line %d", blob.name, header.line)
        sentences = [kept for tokens in sentences if (kept := [t for t in tokens if t.line > header.line])]
        if (column := find_column(header.cells, "sentence")) is not None:
            sentences = _by_number([token for sentence in sentences for token in sentence], column)
    tokens = [token for sentence in sentences for token in sentence]
    width = Counter(len(token.cells) for token in tokens).most_common(1)[0][0] if tokens else 2
    for token in tokens:
        if len(token.cells) != width or width < 1 + task.labelled:
            raise InputError(
                f"{blob.name}:{token.line}: expected a token and its tag in {max(width, 1 + task.labelled)}"
                f" columns, found {len(token.cells)}"
            )
    if tag is None:
        tag = _entity_column(tokens, width) if task.record is EntitySentence else _pos_column(tokens, width)
    if word is None:
        numbered = width > 1 + task.labelled and all(token.cells[0].isdigit() for token in tokens)
        word = 1 if numbered or (tag == 0 and width > 1) else 0
    if not (0 <= word < width and 0 <= tag < width):
        raise InputError(f"{blob.name} has columns 1 to {width} only")
    prefix = _common_prefix([token.cells[word] for token in tokens])
    values = Counter(token.cells[tag].strip() for token in tokens)
    spelling = prefixed_spelling(values) if task.record is EntitySentence and task.labelled else {}
    if spelling and not any(value.startswith("B") for value in spelling.values()):
        log.warning("%s: its tags mark no beginnings, so neighbours of one type make one entity", blob.name)
    for sentence in sentences:
        words = [token.cells[word].removeprefix(prefix) for token in sentence]
        tags = [spelling.get(value := token.cells[tag].strip(), value) for token in sentence]
        for token, form, value in zip(sentence, words, tags, strict=True):
            if not form:
                raise InputError(f"{blob.name}:{token.line}: the token in column {word + 1} is empty")
            if task.labelled and (
                not value or (task.record is EntitySentence and not ENTITY_TAG.fullmatch(value))
            ):
                raise InputError(
                    f"{blob.name}:{token.line}: {value!r} in column {tag + 1} is not a {task.name} tag"
                    + "; if this is a header, state that with header" * (token is first[0])
                )
        yield Row(f"{blob.name}:{sentence[0].line}", {"words": words, "tags": tags})


def _is_header(cells: list[str], reading: Reading, task: Task) -> bool:
    stated = {"words": reading.text_column, task.tag_field: reading.label_column}
    names = {field: None if (wanted or "").isdigit() else wanted for field, wanted in stated.items()}
    # Without a column of tags, a header must still be told from the word "token".
    names = names if task.labelled or find_column(cells, "sentence") is None else {"words": names["words"]}
    return all(find_column(cells, field, name) is not None for field, name in names.items())


def _by_number(tokens: list[Token], column: int) -> list[list[Token]]:
    """A column names the sentence on each of its lines, or only on the first."""
    sentences, current = list[list[Token]](), None
    for token in tokens:
        if len(token.cells) == column:
            token.cells.append("")
        name = "".join(token.cells[column : column + 1]).strip()
        if not sentences or name not in ("", current):
            sentences.append([])
            current = name
        sentences[-1].append(token)
    return sentences


def _sentences(blob: Blob, reading: Reading, task: Task) -> list[list[Token]]:
    lines = blob.text(reading.encoding).split("\n")
    separator = reading.separator or _separator([line for line in lines if line.strip()])
    widths = [] if task.labelled else [len(line.split()) for line in lines]
    # Where words stand alone, no tag shows that a comma or a hashtag is one.
    is_bare = separator == " " and 2 * widths.count(1) > sum(map(bool, widths))

    def is_word(line: str) -> bool:
        return is_bare and (line.strip() in (",", ";") or re.fullmatch(r"#\S*\s*", line) is not None)

    if reading.comment:
        kept = [(n, line) for n, line in enumerate(lines, 1) if not line.startswith(reading.comment)]
    else:
        kept = [
            (n, line)
            for n, line in enumerate(lines, 1)
            if is_word(line) or not _is_comment(line, separator, task)
        ]
    if len(kept) < len(lines):
        log.info("%s: skipped %d comment lines", blob.name, len(lines) - len(kept))
    return [
        [Token(number, split_line(line, separator)) for number, line in run]
        for is_boundary, run in groupby(
            kept, key=lambda entry: not is_word(entry[1]) and bool(BOUNDARY.match(entry[1]))
        )
        if not is_boundary
    ]


def _separator(lines: list[str]) -> str:
    """The first that most lines of tokens hold."""
    lines = [line for line in lines if not line.startswith("#")]
    return next((mark for mark in "\t;," if 2 * sum(mark in line for line in lines) > len(lines)), " ")


def _is_comment(line: str, separator: str, task: Task) -> bool:
    """The number sign is also a token, and then it has a tag."""
    if not line.startswith(("#", '"#')):
        return False
    cells = split_line(line, separator)
    if task.record is EntitySentence and not any(map(ENTITY_TAG.fullmatch, cells)) and _is_long_remark(cells):
        return True
    return (
        len(cells) == 1
        or METADATA.match(line) is not None
        or (separator == " " and not ENTITY_TAG.fullmatch(cells[-1]) and len(cells) > 2)
    )


def _is_long_remark(cells: list[str]) -> bool:
    """GermEval gives each sentence's address and date in cells of their own, and KLUE its id and text."""
    return cells[0].startswith(("# ", "## ")) or (cells[0] == "#" and ("://" in cells[-1] or len(cells) > 2))


def _entity_column(tokens: list[Token], width: int) -> int:
    """The first column of entity tags, which in nested annotation is the outer one."""
    for column in (*range(1, width), 0):
        values = Counter(token.cells[column].strip() for token in tokens)
        tags = sum(count for value, count in values.items() if ENTITY_TAG.fullmatch(value))
        if 2 * tags > len(tokens) and not CHUNKS & {value[2:] for value in values}:
            return column
    return width - 1


def _pos_column(tokens: list[Token], width: int) -> int:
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

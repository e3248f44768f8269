"""Whether a file without labels gives words, or whole sentences that are still to be split."""

from collections.abc import Iterable

import regex

from goodtok.formats.conllu import COLUMNS
from goodtok.formats.fields import HEADER_ROWS, column_name, find_column, text_columns
from goodtok.formats.kinds import is_treebank, kind_by_name
from goodtok.formats.rows import quoted_rows, trimmed
from goodtok.formats.tables import KEY, most
from goodtok.tasks.guessing.tables import records_separator, usual_separator
from goodtok.tasks.layout import TaskFile
from goodtok.tasks.readers.columns import split_line
from goodtok.tasks.records import ENTITY_TAG, UPOS

# The mean length of a line up to which it may be a token.
TOKEN_CHARACTERS = 12
# Several words, a word with a full stop, or more of a script without spaces than a word usually has.
SENTENCE = regex.compile(
    r"\S\s+\S|[\p{L}\p{M}][.!?。！？।؟]$|[\p{Han}\p{Hiragana}\p{Katakana}]{5}"
    r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{13}"
)
WORD_LIST = regex.compile(r"""\s*\[\s*['"\]]""")


def has_word_lists(file: TaskFile) -> bool:
    """Whether a table's column of words has a list of strings in its cells."""
    if (separator := records_separator(file)) is None:
        return False
    rows = [row.cells for row in quoted_rows(file.sample, separator, "", strict=False)]
    for place, cells in enumerate(rows[:HEADER_ROWS]):
        if (column := find_column(cells, "words", file.reading.text_column)) is not None:
            return most(map(WORD_LIST.match, _column(rows[place + 1 :], column)))
    return False


def has_token_lines(file: TaskFile) -> bool:
    """Whether a line holds a word, perhaps with its number and tags. A column of sentences rules that out."""
    sample = [line.rstrip("\r\n") for line in file.sample]
    lines = [line for line in sample if line.strip(" \t,;") and not line.startswith("#")]
    if not lines:
        return False
    rows, wanted = _cells(lines, file), file.reading.text_column
    if is_treebank(lines, len(COLUMNS) - 1) and not wanted and not _holds_sentences(rows, 1):
        return True
    if any(_holds_sentences(rows, column) for column in _possible_texts(rows, wanted)):
        return False
    has_sentence_ends = any(not line.strip(" \t,;") for line in sample[sample.index(lines[0]) : -1])
    by_name = column_name(wanted)
    for place, cells in enumerate(rows[:HEADER_ROWS]):
        if len(cells) < 2:
            continue
        words, numbers = find_column(cells, "words"), find_column(cells, "sentence")
        # Beside a column of words, one called "sentence" only numbers them.
        texts = {*text_columns(cells, by_name)} - {words, None if by_name or words is None else numbers}
        if texts and (place == 0 or by_name or words is not None):
            is_divided = has_sentence_ends or numbers not in (None, *texts)
            return is_divided and (bool(by_name) or _ends_in_capitals(rows) or _ends_in_tags(rows))
        if words is not None:
            return not most(map(str.isdigit, _column(rows[place + 1 :], words)))
    if by_name:
        return False
    return _ends_in_tags(rows) or _are_words(rows, has_sentence_ends)


def _cells(lines: list[str], file: TaskFile) -> list[list[str]]:
    marks = file.reading.separator or ("\t;," if kind_by_name(file.name) == "table" else "\t")
    if (separator := usual_separator(lines, marks)) is None:
        # Only tags show that spaces or commas separate columns.
        parts = [regex.split(r"[\s,;]+", line.strip(" \t,;")) for line in lines]
        return parts if _ends_in_tags(parts) else [[line.strip()] for line in lines]
    return [trimmed([cell.strip() for cell in split_line(line, separator)]) or [""] for line in lines]


def _column(rows: Iterable[list[str]], column: int) -> list[str]:
    return [cells[column] for cells in rows if 0 <= column < len(cells) and cells[column]]


def _possible_texts(rows: list[list[str]], wanted: str | None) -> list[int]:
    """The column that was asked for, or else all."""
    if not wanted:
        return list(range(max(map(len, rows[:HEADER_ROWS]))))
    return next(filter(None, (text_columns(cells, wanted) for cells in rows[:HEADER_ROWS])), [])


def _holds_sentences(rows: list[list[str]], column: int) -> bool:
    """The first row may be a header. A column such as "Sentence: 1" only numbers them."""
    cells = _column(rows[1:] or rows, column)
    return most(SENTENCE.search(cell) and not regex.fullmatch(r"(?i)sent\w*\W+\d+", cell) for cell in cells)


def _ends_in_tags(rows: list[list[str]]) -> bool:
    return most(
        len(cells) > 1 and (ENTITY_TAG.fullmatch(cells[-1]) or cells[-1] in UPOS.split()) for cells in rows
    )


def _ends_in_capitals(rows: list[list[str]]) -> bool:
    """As the tags of other sets do, such as NN."""
    return most(cells[-1].isupper() for cells in rows)


def _are_words(rows: list[list[str]], has_sentence_ends: bool) -> bool:
    """Without a header or known tags, blank lines or a column like tags must show it."""
    rows = [cells[1:] if cells[0].isdigit() and len(cells) > 1 else cells for cells in rows]
    words = [cells[0] for cells in rows]
    if sum(map(len, words)) > TOKEN_CHARACTERS * len(words) or most(map(KEY.fullmatch, words)):
        return False
    if most(len(cells) == 1 for cells in rows):
        return has_sentence_ends and not any(" " in word for word in words)
    return has_sentence_ends or _ends_in_capitals(rows)

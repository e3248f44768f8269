"""The examples to predict, from a file or from Python. Their labels are not read, and may be absent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import regex

from goodtok.archives import Blob, read_blobs
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.formats.fields import HEADER_ROWS
from goodtok.tasks import Task
from goodtok.tasks.convert import FORMAT_OF_SUFFIX, as_examples, read_rows
from goodtok.tasks.readers.delimited import FASTTEXT
from goodtok.tasks.readers.objects import named_rows
from goodtok.tasks.records import ENTITY_TAG, UPOS, Example, LabelledText, Row, Sentence
from goodtok.tokenizer.fit import WORD_OR_SIGN

# The mean length of a line up to which one without spaces is a token, and no sentence of Chinese.
TOKEN_CHARACTERS = 12
SAMPLED_LINES = 200

Given = str | Sequence[str] | Mapping[str, Any]


def read_unlabelled(task: Task, path: Path, reading: Reading, members: str | None = None) -> list[Example]:
    """A sentence's words may come in columns, whatever the task."""
    formats = (*task.formats, *["conllu", "columns"] * issubclass(task.record, Sentence))
    task, rows = replace(task, labelled=False, formats=formats), []
    for blob in read_blobs(path, members):
        layout = reading.format or _layout(task, blob, reading)
        if layout == "lines":
            lines = enumerate(blob.text(reading.encoding).split("\n"), 1)
            rows += [
                _from_line(task, line, f"{blob.name}:{number}") for number, line in lines if line.strip()
            ]
        elif layout == "delimited" and issubclass(task.record, Sentence):
            texts = read_rows(replace(task, record=LabelledText, formats=(layout,)), blob, reading)
            rows += [_from_line(task, fields["text"], where) for where, fields in texts]
        else:
            rows += read_rows(
                task, blob, reading.changed({"format": layout, "label": "?" if layout == "files" else None})
            )
    return _examples(task, rows, path)


def given_unlabelled(task: Task, items: Iterable[Given]) -> list[Example]:
    """Each is a text, a list of words, or a record's fields."""
    task, rows = replace(task, labelled=False), []
    for number, item in enumerate(items, 1):
        where = f"example {number}"
        if isinstance(item, str):
            rows.append(_from_line(task, item, where))
        else:
            fields = dict(item) if isinstance(item, Mapping) else {"words": list(item)}
            rows += named_rows([(where, fields)], Reading(), task)
    return _examples(task, rows, "the list")


def _examples(task: Task, rows: list[Row], origin: object) -> list[Example]:
    return as_examples(
        task, [Row(where, task.record.labelled(fields, "O")) for where, fields in rows], origin
    )


def _from_line(task: Task, line: str, where: str) -> Row:
    if task.answers_questions:
        question, _, context = line.partition("\t")
        if not context.strip():
            raise InputError(f"{where}: expected a question, a tab, and the paragraph that answers it")
        return Row(where, {"question": question.strip(), "context": context.strip()})
    if issubclass(task.record, Sentence):
        return Row(where, {"words": WORD_OR_SIGN.findall(line)})
    return Row(where, {"text": line.strip()})


def _layout(task: Task, blob: Blob, reading: Reading) -> str | None:
    """None leaves it to the file's name, as for `convert`."""
    suffixes = {*PurePath(blob.name.lower()).suffixes}
    if suffixes & {*FORMAT_OF_SUFFIX}:
        return None
    head = blob.text(reading.encoding).strip().split("\n", SAMPLED_LINES)[:SAMPLED_LINES]
    lines = [line.strip() for line in head if line.strip() and not line.startswith("#")]

    def most(holds: Iterable[object]) -> bool:
        return 2 * sum(map(bool, holds)) > len(lines)

    is_table = bool(suffixes & {".csv", ".tsv"})
    headings = {
        cell.strip('" ').lower() for line in lines[:HEADER_ROWS] for cell in regex.split("[,;\t]", line)
    }
    if task.answers_questions:
        return None if ".csv" in suffixes or (is_table and "context" in headings) else "lines"
    if not issubclass(task.record, Sentence):
        return (
            "delimited"
            if is_table or most("\t" in line or FASTTEXT.match(line) for line in lines)
            else "lines"
        )
    last_cells = [line.split()[-1] for line in lines]
    tagged = most(
        " " in line and (ENTITY_TAG.fullmatch(cell) or cell in UPOS.split())
        for line, cell in zip(lines, last_cells, strict=True)
    )
    bare = lines == last_cells and "" in head and sum(map(len, lines)) <= TOKEN_CHARACTERS * len(lines)
    if is_table and regex.search(r"\[['\"]", "".join(head[:2])):
        return "records"
    named = reading.text_column or (headings & {"text", "sentence"} and not headings & {"word", "token"})
    if is_table and named and any(" " in line for line in lines[1:]):
        return "delimited"
    return "columns" if is_table or tagged or bare or most("\t" in line for line in lines) else "lines"
